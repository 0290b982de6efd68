// Which operations are behind what is on screen, and which of them is the main one.
import type { Query } from "@tanstack/react-query";
import { queries } from "@/api/hooks";
import type { Sent } from "@/api/request";

/** For each query, the number of the navigation after which the page began to use it. */
const usedSince = new WeakMap<Query, number>();
let navigation = 0;

queries.getQueryCache().subscribe(({ type, query }) => {
  if (type === "observerAdded") usedSince.set(query, navigation);
});

export function noteNavigation() {
  navigation++;
}

/**
 * Leaves out the queries of tabs and panels that have closed. Those that the latest navigation brought up come first,
 * in the order of rendering, so a page's own is before its panels'. Writes and other one-off requests come last.
 */
export function operationsOfView(sent: Sent[]): Sent[] {
  const cached = queries.getQueryCache().getAll(); // In the order in which they were first rendered.
  const ranked = sent.flatMap((operation) => {
    const runs = cached.filter((query) => String(query.queryKey[0]).trim() === operation.query);
    if (!runs[0]) return { operation, since: -1, place: 0 };
    const uses = runs.filter((query) => query.isActive()).map((query) => usedSince.get(query) ?? 0);
    return uses.length > 0 ? { operation, since: Math.max(...uses), place: cached.indexOf(runs[0]) } : [];
  });
  return ranked.sort((a, b) => b.since - a.since || a.place - b.place).map(({ operation }) => operation);
}
