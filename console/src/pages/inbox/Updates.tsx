import { useQueries } from "@tanstack/react-query";
import { BellOff } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { useAction, useQuery } from "@/api/hooks";
import { request } from "@/api/request";
import { isConsole, useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { InboxUpdateFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, Path, Time } from "@/ui/marks";
import { Empty, Failure, Loaded, Loading } from "@/ui/states";
import { describe, type Update } from "./events";

const WAITING = graphql(`
  query WaitingForMe {
    waiting(first: 500) { ...InboxUpdate }
    viewer {
      person {
        live: sessions(first: 100, liveOnly: true) { nodes { id task } }
        recent: sessions(first: 200, liveOnly: false) { nodes { id task } }
      }
    }
  }
`);

const REACHED = graphql(`
  query ConsoleInbox($sessionId: ID!) {
    inbox(sessionId: $sessionId, first: 200) { nodes { ...InboxUpdate } }
  }
`);

const ACKNOWLEDGE = graphql(`
  mutation MarkAsRead($input: AcknowledgeInput!) {
    acknowledge(input: $input) { receipt { ...Verdict } }
  }
`);

const SESSIONS = 30;
const SHOWN = 20;

/** Loads events from the user's console sessions and those waiting for the user, never from an agent's inbox. */
function useUpdates() {
  const { canWrite } = useViewer();
  const query = useQuery(WAITING, {});
  const person = canWrite ? query.data?.viewer.person : null;
  const own = (sessions?: { nodes: { id: string; task: string }[] }) =>
    sessions?.nodes.filter(isConsole).map((each) => each.id) ?? [];
  const live = own(person?.live);
  const ids = [...new Set([...live, ...own(person?.recent)])].slice(0, SESSIONS);
  const inboxes = useQueries({
    queries: ids.map((sessionId, index) => ({
      queryKey: [REACHED.toString(), { sessionId }],
      queryFn: () => request(REACHED, { sessionId }),
      meta: { once: index >= live.length + 3 },
      refetchInterval: live.includes(sessionId) && 3000,
    })),
  });
  const reached = ids.map((sessionId, index) => ({ sessionId, events: inboxes[index]?.data?.inbox.nodes ?? [] }));
  return { query, inboxes, reached };
}

/** Merges both lists without duplicates. An answer is sent both to the session that asked and to its person. */
function merge(reached: InboxUpdateFragment[], waiting: InboxUpdateFragment[]) {
  const merged = new Map<string, Update & { id: string; at: string; waits: boolean }>();
  for (const event of [...reached, ...waiting]) {
    const update = describe(event);
    const id = JSON.stringify([event.at, update]);
    if (update) merged.set(id, { ...update, id, at: event.at, waits: waiting.includes(event) });
  }
  return [...merged.values()].sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
}

export function Updates() {
  const { query, inboxes, reached } = useUpdates();
  const [limit, setLimit] = useState(SHOWN);
  const updates = merge(
    reached.flatMap((each) => each.events),
    query.data?.waiting ?? [],
  );
  const markRead = useAction(async () => {
    for (const { sessionId, events } of reached) {
      const cursor = events.at(-1)?.cursor;
      if (cursor) await write(ACKNOWLEDGE, { input: { sessionId, cursor } });
    }
  });
  const action = (
    <Button small busy={markRead.isPending} onClick={() => markRead.mutate()}>
      Mark as read
    </Button>
  );

  return (
    <Card title="Updates" actions={updates.some((each) => !each.waits) && action}>
      <Failure error={markRead.error ?? inboxes.find((each) => each.error)?.error ?? null} />
      <Loaded query={query}>
        {() =>
          updates.length ? (
            <ul className="list">
              {updates.slice(0, limit).map(({ id, kind, tone, title, text, to, path, at, waits }) => (
                <li key={id} className="stack tight">
                  <div className="row muted small">
                    <Badge tone={tone}>{kind}</Badge>
                    <span>
                      <Time at={at} />
                      {waits && " · kept for your next agent"}
                    </span>
                  </div>
                  {to ? (
                    <Link className="title-link prose" to={to}>
                      {title}
                    </Link>
                  ) : (
                    <strong className="prose">{title}</strong>
                  )}
                  {text && <p className="prose small">{text}</p>}
                  {path && path.length > 1 && <Path steps={path} />}
                </li>
              ))}
            </ul>
          ) : inboxes.some((each) => each.isPending) ? (
            <Loading />
          ) : (
            <Empty icon={BellOff} title="Nothing new">
              Notices, mentions, answers and turns appear here, unless an agent of yours already has them.
            </Empty>
          )
        }
      </Loaded>
      {updates.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit + SHOWN)}>
          Show more
        </Button>
      )}
    </Card>
  );
}
