// Keeps every query on the page current, by one rule, so that no page has to know what could change its data.
import type { Query, QueryClient } from "@tanstack/react-query";
import { slowdown } from "./attention";
import { contact, Unreachable } from "./request";

const TICK_MS = 250;
/** Some changes add nothing to the activity feed, such as an acknowledgement or a flag, so queries are also polled. */
const POLL_MS = 5000;
/** A query rests for a multiple of the time that it took, so that costly pages and a busy server are asked less. */
const REST = { times: 10, leastMs: 400, mostMs: 15_000 };

type Run = { start: number; end: number };

let changedAt = 0;

/** Says that something in the org has changed, so that the page's queries run again as soon as they have rested. */
export function noteChange() {
  changedAt = performance.now();
}

/** When to repeat a run that an outage has failed. Its page may be empty, so it rests only as long as it took. */
const retryAt = ({ start, end }: Run) => end + (end - start) + (contact.get().at > end ? 0 : POLL_MS);

export function keepCurrent(queries: QueryClient) {
  const runs = new WeakMap<Query, Run>();
  queries.getQueryCache().subscribe((event) => {
    if (event.type !== "updated") return;
    const now = performance.now();
    const start = event.action.type === "fetch" ? now : runs.get(event.query)?.start;
    if (start && ["fetch", "success", "error"].includes(event.action.type)) runs.set(event.query, { start, end: now });
  });

  const isDue = (query: Query) => {
    const run = runs.get(query);
    if (!run) return false;
    if (query.state.error instanceof Unreachable) return performance.now() > retryAt(run);
    if (query.meta?.once) return false;
    const rest = Math.min(REST.mostMs, REST.times * (run.end - run.start));
    const least = slowdown() * (changedAt > run.start ? REST.leastMs : POLL_MS);
    return performance.now() - run.end > Math.max(rest, least);
  };
  setInterval(() => {
    if (!document.hidden) void queries.refetchQueries({ type: "active", fetchStatus: "idle", predicate: isDue });
  }, TICK_MS);
}
