import { Footprints } from "lucide-react";
import { Link } from "react-router";
import { useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Feed } from "@/pages/live/Feed";
import { Button } from "@/ui/controls";
import { compact, duration } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Stats } from "@/ui/marks";
import { Loaded } from "@/ui/states";
import { NeedsYou } from "./NeedsYou";
import { useTour } from "./Tour";

const FIGURES = graphql(`
  query OrgAtAGlance {
    memories(first: 1) { totalCount }
    sessions(first: 1, liveOnly: true) { totalCount }
    brain { totalSavings { reuses minutesSaved } }
  }
`);

export default function Home() {
  const [{ isDemo }, go] = [useViewer(), useTour()];
  const query = useQuery(FIGURES, {});
  return (
    <Page
      title="Overview"
      lead={
        <>
          What needs you, and what your colleagues and their agents have done.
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
      {query.data?.memories.totalCount === 0 && <FirstSteps />}
      <div className="split">
        <NeedsYou />
        <div className="stack">
          <Card
            title="Right now"
            actions={
              <Link className="small" to="/brain">
                What the org knows
              </Link>
            }
          >
            <Loaded query={query}>
              {({ memories, sessions, brain: { totalSavings: saved } }) => (
                <Stats
                  of={{
                    "Live sessions": compact(sessions.totalCount),
                    Memories: compact(memories.totalCount),
                    Reuses: compact(saved.reuses),
                    "Time saved (est.)": duration(saved.minutesSaved),
                  }}
                />
              )}
            </Loaded>
          </Card>
          <Feed />
        </div>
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
