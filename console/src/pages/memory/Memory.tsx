import { Orbit, SearchX } from "lucide-react";
import { Link, useParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { words } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Badge, MemoryLink, Person, Status, Time } from "@/ui/marks";
import { Callout, Empty, Loaded } from "@/ui/states";
import { Actions } from "./Actions";
import { Confidence, Evidence } from "./Evidence";
import { Lineage, predecessors } from "./Lineage";
import { Facts, History, Lessons } from "./Record";
import "./memory.css";

graphql(`
  fragment WholeMemory on Memory {
    id version kind title problem solution status visibility createdAt expiresAt
    category environment project effortMinutes attempts tokens reuseCount
    author { id name }
    team { name }
    visibleToTeam { name }
    components { name }
    source { kind name url }
    lessons { id kind text }
    ...DeadEnds
    confidence { value factors { text effect } }
    outcomes {
      id worked reverted note environment at
      person { name }
      evidence { ...TestRun }
    }
    supersededBy { ...Relative }
    proposedSuccessors { ...Relative }
    lapsedSuccessors { ...Relative }
    dismissedSuccessors { ...Relative }
    supersedes { ...Relative proposedSuccessors { id } lapsedSuccessors { id } }
    buildsOn { ...Relative }
    history { problem solution reason replacedAt lessons { kind text } }
  }
`);

const MEMORY = graphql(`
  query OneMemory($id: ID!) {
    memory(id: $id) { ...WholeMemory }
  }
`);

export default function Memory() {
  const { id = "" } = useParams();
  const query = useQuery(MEMORY, { id });
  if (query.data?.memory) return <Whole key={id} memory={query.data.memory} />;
  return (
    <Page title="Memory">
      <Loaded query={query}>
        {() => (
          <Empty icon={SearchX} title="There is no such memory">
            It was forgotten, or you may not see it. <Link to="/recall">Search for another</Link>
          </Empty>
        )}
      </Loaded>
    </Page>
  );
}

function Whole({ memory }: { memory: WholeMemoryFragment }) {
  const details = memory.problem.startsWith(memory.title) ? memory.problem.slice(memory.title.length) : memory.problem;
  return (
    <Page
      title={memory.title}
      lead={
        <span className="row">
          <Badge tone="info">{words(memory.kind)}</Badge>
          <Status of={memory.status} />
          <Restricted of={memory} />
          <Person name={memory.author.name} />
          <Time at={memory.createdAt} />
        </span>
      }
      actions={
        <Link className="button" to={`/explorer?node=memory:${memory.id}`}>
          <Orbit /> Open in the explorer
        </Link>
      }
    >
      {memory.supersededBy.map((successor) => (
        <Callout key={successor.id} tone="warn">
          This has been superseded. Use <MemoryLink memory={successor} /> instead.
        </Callout>
      ))}
      {predecessors(memory).proposed.map((old) => (
        <Callout key={old.id} role="status">
          This is only a proposal to replace <MemoryLink memory={old} />, and does not hide that from recall.{" "}
          {old.kind === "PLAN" || old.kind === "NOTE"
            ? `That changes once ${old.author.name} or an admin accepts it.`
            : `That changes once this has as much evidence, or ${old.author.name} or an admin accepts it.`}
        </Callout>
      ))}
      <div className="split">
        <div className="stack">
          <Card>
            {details.trim() && (
              <div className="stack tight">
                <h2>Problem</h2>
                <p className="prose">{details.trim()}</p>
              </div>
            )}
            <div className="stack tight">
              <h2>Solution</h2>
              <p className="prose">{memory.solution}</p>
            </div>
            <Actions memory={memory} />
          </Card>
          <Lessons memory={memory} />
          <Evidence memory={memory} />
          <History memory={memory} />
        </div>
        <div className="stack">
          <Confidence memory={memory} />
          <Lineage memory={memory} />
          <Facts memory={memory} />
        </div>
      </div>
    </Page>
  );
}
