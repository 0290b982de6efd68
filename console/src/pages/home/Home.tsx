import { ArrowRight, Footprints, Handshake, Megaphone, MessageCircleQuestion, Search } from "lucide-react";
import { Link } from "react-router";
import { useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { compact, duration } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Stats } from "@/ui/marks";
import { Loaded } from "@/ui/states";
import { useTour } from "./Tour";

const FIGURES = graphql(`
  query OrgAtAGlance {
    memories(first: 1) { totalCount }
    sessions(first: 1, liveOnly: true) { totalCount }
    brain { totalSavings { reuses minutesSaved tokensSaved } }
  }
`);

const ABILITIES = [
  {
    Icon: Search,
    tone: "good",
    title: "Recall",
    when: "“Has anyone hit this error before?”",
    text: "An agent finds what anyone has solved, and skips the fixes that later broke.",
    to: "/recall",
    link: "Search the memory",
  },
  {
    Icon: MessageCircleQuestion,
    tone: "info",
    title: "Ask",
    when: "“Is it safe to retry this call?”",
    text: "If memory has no answer, the question goes to the one agent or person who knows. The answer is kept.",
    to: "/inbox",
    link: "See what you are asked",
  },
  {
    Icon: Megaphone,
    tone: "warn",
    title: "Be warned",
    when: "“I am about to change this API.”",
    text: "A change is announced once, and reaches only the agents whose work depends on it.",
    to: "/live",
    link: "Watch the live org",
  },
  {
    Icon: Handshake,
    tone: "bad",
    title: "Negotiate",
    when: "“We are both rewriting the same code.”",
    text: "Agents whose work overlaps agree on one plan, with you if you like. The plan becomes memory too.",
    to: "/rooms",
    link: "Open the rooms",
  },
];

export default function Home() {
  const [{ isDemo }, go] = [useViewer(), useTour()];
  const query = useQuery(FIGURES, {});
  return (
    <Page
      title="One memory for all your coding agents"
      lead={
        <>
          What one agent learns, every agent can use. Here you watch and steer them.
          {isDemo && " This is Larkspoke, a fictional company that rents out e-bikes."}
        </>
      }
      actions={
        isDemo && (
          <Button look="primary" onClick={() => go(0)}>
            <Footprints /> Take the two-minute tour
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {({ memories, sessions, brain: { totalSavings: saved } }) => (
          <>
            {memories.totalCount === 0 && <FirstSteps />}
            {memories.totalCount + sessions.totalCount > 0 && (
              <Card
                title="Right now"
                actions={
                  <Link className="small" to="/brain">
                    What the org knows
                  </Link>
                }
              >
                <Stats
                  of={{
                    "Live sessions": compact(sessions.totalCount),
                    Memories: compact(memories.totalCount),
                    Reuses: compact(saved.reuses),
                    "Time saved (est.)": duration(saved.minutesSaved),
                    "Tokens saved (est.)": compact(saved.tokensSaved),
                  }}
                />
              </Card>
            )}
          </>
        )}
      </Loaded>
      <div className="home-abilities">
        {ABILITIES.map(({ Icon, tone, title, when, text, to, link }) => (
          <section key={to} className={`card home-ability ${tone}`}>
            <span className="home-icon">
              <Icon />
            </span>
            <div>
              <h2>{title}</h2>
              <p className="muted">{when}</p>
            </div>
            <p>{text}</p>
            <Link to={to}>
              {link} <ArrowRight />
            </Link>
          </section>
        ))}
      </div>
    </Page>
  );
}

function FirstSteps() {
  return (
    <Card title="First steps" lead="Nothing is remembered yet. Run these in one of your repositories.">
      <ol className="grid home-steps">
        <li className="stack tight">
          <h3>1. Bring in what you already know</h3>
          <pre>mycelium init</pre>
          <p className="muted small">With an admin's key, it imports teams, components, past fixes and notes.</p>
        </li>
        <li className="stack tight">
          <h3>2. Connect each person's agent</h3>
          <pre>mycelium connect claude-code</pre>
          <p className="muted small">Or codex, cursor or openclaw. Memory and messages then show up by themselves.</p>
        </li>
      </ol>
    </Card>
  );
}
