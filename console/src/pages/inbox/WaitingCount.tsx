import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import "./inbox.css";

// Turns are counted from the negotiations themselves, so that clearing a notification cannot hide one.
const COUNTS = graphql(`
  query WaitingCount {
    negotiations(awaitingMe: true, first: 0) { totalCount }
    notifications(kinds: [QUESTION, HANDOFF, NOTICE, MENTION, UPDATE], first: 1) { totalCount nodes { at } }
  }
`);

/** A query whose `data` is how many items My inbox has. `newest` is the time of the last notification. */
export function useWaitingCount() {
  const query = useQuery(COUNTS, {}, { quiet: true });
  const { data } = query;
  const newest = data?.notifications.nodes[0]?.at;
  return { ...query, newest, data: data && data.negotiations.totalCount + data.notifications.totalCount };
}

export function WaitingCount() {
  const waiting = useWaitingCount().data;
  if (!waiting) return null;
  return (
    <span className="inbox-count">
      {waiting > 99 ? "99+" : waiting}
      <span className="visually-hidden"> waiting</span>
    </span>
  );
}
