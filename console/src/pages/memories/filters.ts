// The list's filters and order, as the page's address holds them and as the API takes them.
import type { MemoryFreshness, MemoryKind, MemoryStatus } from "@/generated/graphql";
import { midnight } from "@/ui/days";

export const STATUSES: MemoryStatus[] = ["VERIFIED", "CLAIMED", "DISPUTED", "FAILED"];
export const KINDS: MemoryKind[] = ["FIX", "ANSWER", "PLAN", "NOTE"];
export const FRESHNESS: MemoryFreshness[] = ["INTACT", "CHANGED", "GONE", "NOT_LANDED", "NO_ANCHORS"];

const NAMES = ["status", "kind", "freshness", "author", "component", "project", "file", "from", "to", "order"] as const;

/** Empty text stands for a filter that is off. */
export type Filters = Record<(typeof NAMES)[number], string>;

export const readFilters = (params: URLSearchParams) =>
  Object.fromEntries(NAMES.map((name) => [name, params.get(name)?.trim() ?? ""])) as Filters;

export const asParams = (filters: Partial<Filters>) =>
  new URLSearchParams(Object.entries(filters).flatMap(([name, text]) => (text.trim() ? [[name, text.trim()]] : [])));

/** A value that an old or mistyped link has, and the API does not, is passed over. */
const oneOf = <Value extends string>(values: Value[], text: string) => values.find((value) => value === text) ?? null;

export const asVariables = (filters: Filters) => ({
  status: oneOf(STATUSES, filters.status),
  kind: oneOf(KINDS, filters.kind),
  freshness: oneOf(FRESHNESS, filters.freshness),
  author: filters.author || null,
  component: filters.component || null,
  project: filters.project || null,
  file: filters.file || null,
  since: midnight(filters.from),
  until: midnight(filters.to, 1),
});
