import { CircleCheck } from "lucide-react";
import { Link } from "react-router";
import { useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { NeedsYouQuery } from "@/generated/graphql";
import { Entry, NotificationEntry } from "@/pages/inbox/Entry";
import { TurnEntry } from "@/pages/inbox/Turns";
import { count, words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Time } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";

const NEEDS = graphql(`
  query NeedsYou($isAdmin: Boolean!) {
    turns: negotiations(awaitingMe: true, first: 5) { totalCount nodes { ...Turn } }
    questions: notifications(kinds: [QUESTION], first: 3) { totalCount nodes { ...Notification } }
    mentions: notifications(kinds: [MENTION], first: 3) { totalCount nodes { ...Notification } }
    notices: notifications(kinds: [NOTICE], first: 3) { totalCount nodes { ...Notification } }
    handoffs: notifications(kinds: [HANDOFF], first: 2) { totalCount nodes { ...Notification } }
    updates: notifications(kinds: [UPDATE], first: 2) { totalCount nodes { ...Notification } }
    collisions(mine: true, first: 2) { totalCount nodes { id kind at summaries } }
    drafts(first: 2) { totalCount nodes { id command error createdAt } }
    flags(first: 2) @include(if: $isAdmin) { totalCount nodes { id reason at person { name } memory { title } } }
  }
`);

type List = { totalCount: number; nodes: unknown[] } | undefined;

const unlisted = (...lists: List[]) =>
  lists.reduce((sum, list) => sum + (list ? list.totalCount - list.nodes.length : 0), 0);

/** The first few of each kind of thing that waits for the user, the most pressing kinds first. */
export function NeedsYou() {
  const query = useQuery(NEEDS, { isAdmin: useViewer().isAdmin });
  return (
    <Card title="Needs you">
      <Loaded query={query}>
        {(needs) =>
          Object.values(needs).some((list) => typeof list === "object" && list.totalCount) ? (
            <Needs {...needs} />
          ) : (
            <Empty icon={CircleCheck} title="Nothing needs you">
              Your turns, questions, mentions, notices, handoffs, drafts and collisions appear here.
            </Empty>
          )
        }
      </Loaded>
    </Card>
  );
}

function Needs({ turns, questions, mentions, notices, handoffs, updates, collisions, drafts, flags }: NeedsYouQuery) {
  const pressing = [questions, mentions, notices, handoffs];
  const rest: [string, number, string, string?][] = [
    ["/inbox", unlisted(turns, ...pressing, updates), "more in your inbox", "more in your inbox"],
    ["/live", unlisted(collisions), "more collision"],
    ["/drafts", unlisted(drafts), "more draft"],
    ["/admin/flags", unlisted(flags), "more flag"],
  ];
  return (
    <>
      <ul className="list">
        {turns.nodes.map((turn) => (
          <TurnEntry key={turn.id} of={turn} />
        ))}
        {pressing.flatMap((list) => list.nodes.map((each) => <NotificationEntry key={each.id} of={each} />))}
        {collisions.nodes.map(({ id, kind, at, summaries }) => (
          <Entry
            key={id}
            kind={words(kind)}
            tone="bad"
            title="Your work collides with other work"
            text={summaries[0]}
            to="/live"
            when={<Time at={at} />}
          />
        ))}
        {flags?.nodes.map(({ id, reason, at, person, memory }) => (
          <Entry
            key={id}
            kind="Flag"
            tone="warn"
            title={`${person.name} flagged ${memory ? `“${memory.title}”` : "a memory"}`}
            text={reason}
            to="/admin/flags"
            when={<Time at={at} />}
          />
        ))}
        {drafts.nodes.map(({ id, command, error, createdAt }) => (
          <Entry
            key={id}
            kind="Draft"
            title={`Say what fixed “${command}”`}
            text={error}
            to="/drafts"
            when={<Time at={createdAt} />}
          />
        ))}
        {updates.nodes.map((each) => (
          <NotificationEntry key={each.id} of={each} />
        ))}
      </ul>
      <div className="row small home-rest">
        {rest.map(
          ([to, more, one, many]) =>
            more > 0 && (
              <Link key={to} to={to}>
                {count(more, one, many)}
              </Link>
            ),
        )}
      </div>
    </>
  );
}
