import { Orbit, SearchX } from "lucide-react";
import { useState } from "react";
import { Link, useParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { isTransient } from "@/api/request";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { words } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Badge, Expired, Person, Status, Time } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { Actions } from "./Actions";
import { Anchors } from "./Anchors";
import { Arrival } from "./Arrival";
import { Cautions } from "./Cautions";
import { Dialogs, type Open, type Opened } from "./Dialogs";
import { Confidence, Evidence } from "./Evidence";
import { Extensions } from "./Extensions";
import { Flags } from "./Flags";
import { Lineage, useLineage } from "./Lineage";
import { Facts, History, Lessons, RoomLink } from "./Record";
import { Solution } from "./Solution";
import "./memory.css";

graphql(`
  fragment WholeMemory on Memory {
    id version kind title problem solution status visibility createdAt expiresAt expired
    category environment project effortMinutes attempts tokens reuseCount codeIsGone
    author { id name }
    team { name }
    visibleToTeam { name }
    components { name }
    room { name members { person { id name } } }
    source { kind name url issue quotesOutsider }
    anchors { project path symbols deadEnd onDefaultBranch }
    lessons { id kind text }
    ...DeadEnds
    confidence { value factors { text effect } }
    supersededBy { id title expired }
    proposedSuccessors { id }
    lapsedSuccessors { id }
    dismissedSuccessors { ...Relative }
    buildsOn { ...Relative }
    flags(first: 5) { totalCount nodes { id reason at resolution person { name } resolvedBy { name } } }
  }
`);

const MEMORY = graphql(`
  query OneMemory($id: ID!) {
    memory(id: $id) { ...WholeMemory }
  }
`);

export default function Memory() {
  const { id = "" } = useParams();
  return <OneMemory key={id} id={id} />;
}

function OneMemory({ id }: { id: string }) {
  const query = useQuery(MEMORY, { id });
  const memory = query.error && !isTransient(query.error) ? undefined : query.data?.memory;
  // Dialogs are outside the memory's view, so that typing outlasts a colleague's forgetting the memory.
  const [opened, setOpened] = useState<Opened>();
  return (
    <>
      {memory ? (
        <Whole memory={memory} open={(dialog, otherId) => setOpened({ dialog, otherId, memory })} />
      ) : (
        <Page title="Memory">
          <Loaded query={query}>
            {() => (
              <Empty icon={SearchX} title="There is no such memory">
                It was forgotten, or you may not see it. <Link to="/recall">Search for another</Link>
              </Empty>
            )}
          </Loaded>
        </Page>
      )}
      {opened && <Dialogs {...opened} gone={!memory} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function Whole({ memory, open }: { memory: WholeMemoryFragment; open: Open }) {
  const lineage = useLineage(memory.id);
  const details = memory.problem.startsWith(memory.title) ? memory.problem.slice(memory.title.length) : memory.problem;
  return (
    <Page
      title={memory.title}
      lead={
        <span className="row">
          <Badge tone="info">{words(memory.kind)}</Badge>
          <Status of={memory.status} />
          <Expired of={memory} />
          <Restricted of={memory} />
          <Person name={memory.author.name} />
          <Time at={memory.createdAt} />
          <RoomLink memory={memory} />
        </span>
      }
      actions={
        <Link className="button" to={`/explorer?node=memory:${memory.id}`}>
          <Orbit /> Open in the explorer
        </Link>
      }
    >
      <Arrival onLink={(otherId) => open("link", otherId)} />
      <Cautions memory={memory} links={lineage.data ?? []} />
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
              <h2>{memory.kind === "PLAN" ? "What was agreed" : "Solution"}</h2>
              <Solution of={memory} />
            </div>
            <Actions memory={memory} open={open} />
          </Card>
          <Lessons memory={memory} />
          <Anchors memory={memory} />
          <Lineage memory={memory} pages={lineage} />
          <Evidence memory={memory} />
          {memory.version > 1 && <History memory={memory} />}
        </div>
        <div className="stack">
          <Confidence memory={memory} />
          <Flags memory={memory} />
          <Extensions memory={memory} />
          <Facts memory={memory} />
        </div>
      </div>
    </Page>
  );
}
