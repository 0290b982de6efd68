import { useEffect, useMemo } from "react";
import { usePages, useQuery } from "@/api/hooks";
import type { LinkedMemoriesFragment } from "@/generated/graphql";
import type { Kind } from "./graph";
import { type Entry, fromEntry, fromMemory, fromOrg } from "./patches";
import { COMPONENT, MEMORY, NEWEST, ORG, PERSON, REUSES, TEAM } from "./queries";

const PAGE = 500;

/** Loads the org's structure and its `wanted` newest memories. If `wanted` is 0, it loads nothing. */
export function useOverview(wanted: number) {
  const enabled = wanted > 0;
  const org = useQuery(ORG, {}, { enabled });
  const newest = usePages(
    NEWEST,
    { first: Math.min(wanted, PAGE) },
    ({ memories }) => ({ nodes: [memories], pageInfo: memories.pageInfo }),
    { enabled },
  );
  const short = enabled && newest.hasNextPage && (newest.data?.length ?? 0) * PAGE < wanted && !newest.error;
  useEffect(() => {
    if (short && !newest.isFetching) newest.fetchNextPage();
  });
  const patches = useMemo(() => {
    const memories = newest.data?.flatMap((page) => page.nodes).slice(0, wanted) ?? [];
    return wanted && org.data ? [...fromOrg(org.data), ...memories.map(fromMemory)] : [];
  }, [org.data, newest.data, wanted]);
  return {
    patches,
    total: newest.data?.[0]?.totalCount,
    loading: short || org.isLoading || newest.isLoading,
    error: enabled ? (org.error ?? newest.error) : null,
    retry: () => Promise.all([org.refetch(), newest.refetch()]),
  };
}

type Opened = Entry & { retiredAt?: string | null; memories: LinkedMemoriesFragment };

const page = (entry?: Opened | null) => entry && { nodes: [entry], pageInfo: entry.memories.pageInfo };

/** Loads the selected node and its neighbours. */
export function useSelection(key: string) {
  const [, prefix, name = ""] = /^(memory|person|component|team):(.+)$/s.exec(key) ?? [];
  const kind = prefix as Kind | undefined;
  const lists = {
    memory: usePages(MEMORY, { id: name }, ({ memory }) => memory && { ...memory.builtOnBy, nodes: [memory] }, {
      enabled: kind === "memory",
    }),
    person: usePages(PERSON, { name }, ({ org }) => page(org.person), { enabled: kind === "person" }),
    component: usePages(COMPONENT, { name }, ({ org }) => page(org.component), { enabled: kind === "component" }),
    team: usePages(TEAM, { name }, ({ org }) => page(org.team), { enabled: kind === "team" }),
  };
  const reuses = usePages(REUSES, { name }, ({ org }) => org.person?.confirmedMemories, { enabled: kind === "person" });
  const memories = kind === "memory" ? lists.memory.data : undefined;
  const entries = kind && kind !== "memory" ? lists[kind].data : undefined;
  const reused = kind === "person" ? reuses.data : undefined;
  const patches = useMemo(
    () =>
      kind &&
      (memories?.map(fromMemory) ?? entries?.map((entry) => fromEntry(kind, entry)))?.concat(
        reused?.map(fromMemory) ?? [],
      ),
    [kind, memories, entries, reused],
  );
  const { isLoading, error, refetch } = lists[kind ?? "memory"];
  return {
    node: patches?.[0]?.nodes[0],
    patches,
    memory: memories?.[0],
    entry: entries?.[0],
    /** The selection's lists that have more pages. */
    unfinished: [kind && lists[kind], kind === "person" && reuses]
      .flatMap((list) => list || [])
      .filter((list) => list.hasNextPage),
    isLoading,
    error,
    refetch,
  };
}

export type Selection = ReturnType<typeof useSelection>;
