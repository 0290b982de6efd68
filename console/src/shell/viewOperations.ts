// Which operations are behind what is on screen, and which of them is the main one.
import type { Query } from "@tanstack/react-query";
import { queries } from "@/api/hooks";
import type { Sent } from "@/api/request";

/** For each query, the number of the navigation after which the page began to use it, and its place in the page. */
const uses = new WeakMap<Query, { since: number; place: number }>();
let navigation = 0;

queries.getQueryCache().subscribe((event) => {
  if (event.type !== "observerAdded" || uses.get(event.query)?.since === navigation) return;
  uses.set(event.query, { since: navigation, place: Number(event.observer.options.meta?.place) });
});

export function noteNavigation() {
  navigation++;
}

/**
 * Leaves out the queries of tabs and panels that have closed. Those that the latest navigation brought up come first,
 * in the order of rendering, so a page's own is before its panels'. Writes and other one-off requests come last.
 */
export function operationsOfView(sent: Sent[]): Sent[] {
  const cached = queries.getQueryCache().getAll();
  const ranked = sent.flatMap((operation) => {
    const runs = cached.filter((query) => String(query.queryKey[0]).trim() === operation.query);
    if (!runs[0]) return { operation, since: -1, place: 0 };
    return runs
      .filter((query) => query.isActive())
      .map((query) => ({ operation, since: 0, place: 0, ...uses.get(query) }));
  });
  ranked.sort((a, b) => b.since - a.since || a.place - b.place);
  return [...new Set(ranked.map(({ operation }) => operation))];
}
