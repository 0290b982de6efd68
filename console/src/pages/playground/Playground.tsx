import { Bot, FlaskConical } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { useViewer } from "@/api/viewer";
import { Page } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { AskFirst } from "./AskFirst";
import { AGENTS } from "./agents";
import { Scratch } from "./Scratch";
import "./playground.css";

export default function Playground() {
  const [params] = useSearchParams();
  const agent = AGENTS.find(({ slug }) => slug === params.get("agent")) ?? AGENTS[0];
  if (!useViewer().isDemo || !agent) {
    return (
      <Page title="Playground">
        <Empty icon={FlaskConical} title="The playground belongs to the demo company">
          Start it with <code>make demo</code>, or <Link to="/recall">search your own org's memory</Link>.
        </Empty>
      </Page>
    );
  }
  return (
    <Page
      title="Playground"
      lead="Six agents are each about to solve a problem that a colleague has already solved. Pick one, and try both ways. Larkspoke and its history are fictional."
    >
      <nav className="playground-agents" aria-label="Agents">
        {AGENTS.map((each) => (
          <Link key={each.slug} className="card" to={`?agent=${each.slug}`} aria-current={each === agent}>
            <strong>
              <Bot /> {each.name}
            </strong>
            <span className="small">“{each.problem}”</span>
          </Link>
        ))}
      </nav>
      <div className="grid" key={agent.slug}>
        <Scratch agent={agent} />
        <AskFirst agent={agent} />
      </div>
    </Page>
  );
}
