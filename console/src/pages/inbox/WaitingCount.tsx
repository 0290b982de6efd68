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

/** How many items My inbox has, and the time of the last notification. */
export function useWaitingCount() {
  const { data } = useQuery(COUNTS, {}, { quiet: true });
  const newest = data?.notifications.nodes[0]?.at;
  return { newest, waiting: data && data.negotiations.totalCount + data.notifications.totalCount };
}

export function WaitingCount() {
  const { waiting } = useWaitingCount();
  if (!waiting) return null;
  return (
    <span className="inbox-count">
      {waiting > 99 ? "99+" : waiting}
      <span className="visually-hidden"> waiting</span>
    </span>
  );
}
