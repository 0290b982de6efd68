// Which operations are behind what is on screen, and which of them is the main one.
import type { Query } from "@tanstack/react-query";
import { queries } from "@/api/hooks";
import type { Sent } from "@/api/request";

/** For each query: in which navigation the page began to use it, and in what order. */
const uses = new WeakMap<Query, { navigation: number; order: number }>();
let [navigation, order] = [0, 0];

queries.getQueryCache().subscribe(({ type, query }) => {
  if (type === "observerAdded") uses.set(query, { navigation, order: order++ });
});

export function noteNavigation() {
  navigation++;
}

/**
 * Leaves out the queries of tabs and panels that have closed. The first is the first query that the latest navigation
 * brought up, however slow its reply. Writes, subscriptions and other one-off requests come last.
 */
export function operationsOfView(sent: Sent[]): Sent[] {
  const cached = queries.getQueryCache().getAll();
  const isRunOf = (query: Query, operation: Sent) => String(query.queryKey[0]).trim() === operation.query;
  const inUse = cached
    .filter((query) => query.isActive())
    .map((query) => ({ query, navigation: 0, order: 0, ...uses.get(query) }))
    .sort((a, b) => b.navigation - a.navigation || a.order - b.order)
    .flatMap(({ query }) => sent.filter((operation) => isRunOf(query, operation)));
  const others = sent.filter((operation) => !cached.some((query) => isRunOf(query, operation)));
  return [...new Set([...inUse, ...others])];
}
