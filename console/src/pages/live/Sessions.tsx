import { Bot } from "lucide-react";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { SessionsQuery } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { Badge, ComponentLinks, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { Agent } from "./Agent";
import { Filters, useChoice } from "./Filters";
import { Leases } from "./Leases";
import { Overlaps } from "./Overlaps";
import { SessionActions } from "./SessionActions";

const SESSIONS = graphql(`
  query Sessions($liveOnly: Boolean!, $mine: Boolean!, $after: String) {
    sessions(liveOnly: $liveOnly, mine: $mine, first: 20, after: $after) {
      nodes { ...AgentAtWork project branch client state startedAt endedAt summary }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const WHOSE = { all: "Everyone's", mine: "Mine" };
const WHEN = { live: "Live", ever: "Past ones too" };

export function Sessions() {
  const [mine, liveOnly] = [useChoice("whose", WHOSE) === "mine", useChoice("when", WHEN) === "live"];
  const pages = usePages(SESSIONS, { liveOnly, mine }, (result) => result.sessions);
  return (
    <>
      <div className="row live-filter-groups">
        <Filters name="whose" label="Whose sessions" choices={WHOSE} />
        <Filters name="when" label="Which sessions" choices={WHEN} />
      </div>
      <div className="split">
        <Card title="Sessions">
          <Loaded query={pages}>
            {(sessions) =>
              sessions.length ? (
                <ul className="list">
                  {sessions.map((session) => (
                    <Session key={session.id} of={session} />
                  ))}
                </ul>
              ) : (
                <Empty icon={Bot} title="No sessions here">
                  A connected agent starts one when it begins a task.
                </Empty>
              )
            }
          </Loaded>
          <More pages={pages} />
        </Card>
        <div className="stack">
          <Overlaps mine={mine} liveOnly={liveOnly} />
          <Leases />
        </div>
      </div>
    </>
  );
}

function Session({ of }: { of: SessionsQuery["sessions"]["nodes"][number] }) {
  const viewer = useViewer();
  const mark = of.endedAt ? (
    <Badge>
      {of.state === "ENDED" ? "Ended" : "Fell silent"} <Time at={of.endedAt} />
    </Badge>
  ) : (
    <Badge tone="good">Live</Badge>
  );
  return (
    <Agent of={of} mark={mark}>
      {of.summary && <p className="prose small">{of.summary}</p>}
      <div className="row muted small">
        <span className="prose">
          {[of.client, of.project, of.branch && `on ${of.branch}`].flatMap((part) => (part ? `${part} · ` : []))}
          started <Time at={of.startedAt} />
        </span>
        <ComponentLinks names={of.components.map((each) => each.name)} />
      </div>
      {viewer.canWrite && of.person.name === viewer.name && of.state !== "ENDED" && <SessionActions {...of} />}
    </Agent>
  );
}
