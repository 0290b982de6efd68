import { onSwitch } from "@pages/sign-in.js";
import * as tanstack from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { keepCurrent } from "./refreshing";
import { type Document, request, sent, Unreachable } from "./request";
import { removed, type WithInput, type Written, write } from "./write";

export const queries = new tanstack.QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 1 && error instanceof Unreachable,
      // Always send requests: a local server answers even when the browser reports being offline.
      networkMode: "always",
    },
    mutations: { networkMode: "always" },
  },
});

keepCurrent(queries);

onSwitch(() => {
  queries.clear();
  removed.set([]);
  sent.set([]);
});

interface Options {
  /** Leave the result as it is when others change the org. By default, a query is kept current. */
  once?: boolean;
  enabled?: boolean;
  /** Keep showing the previous result while the query loads with new variables. */
  keep?: boolean;
  quiet?: boolean;
}

let places = 0;

/** A number that orders queries by their first rendering, so that a page's own comes before its panels'. */
const usePlace = () => useState(() => places++)[0];

export function useQuery<Result, Variables>(
  document: Document<Result, Variables>,
  variables: NoInfer<Variables>,
  { once, enabled, keep, quiet }: Options = {},
) {
  return tanstack.useQuery({
    queryKey: [document.toString(), variables],
    queryFn: ({ signal }) => request(document, variables, { signal, quiet }),
    placeholderData: keep ? (last) => last : undefined,
    meta: { once, place: usePlace() },
    enabled,
  });
}

interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

/** Runs a paged query that takes `$after`. `data` is the nodes of all pages so far; `<More>` fetches the next. */
export function usePages<Result, Variables extends { after?: string | null }, Node>(
  document: Document<Result, Variables>,
  variables: NoInfer<Variables>,
  pick: (result: Result) => Page<Node> | null | undefined,
  { once, enabled, keep, quiet }: Options = {},
) {
  return tanstack.useInfiniteQuery({
    queryKey: [document.toString(), variables, "pages"],
    queryFn: async ({ pageParam, signal }) => {
      const page = pick(await request(document, { ...variables, after: pageParam }, { signal, quiet }));
      return page ?? { nodes: [], pageInfo: { hasNextPage: false } };
    },
    initialPageParam: null as string | null,
    getNextPageParam: ({ pageInfo }) => (pageInfo.hasNextPage ? pageInfo.endCursor : null),
    select: ({ pages }) => pages.flatMap((page) => page.nodes),
    placeholderData: keep ? (last) => last : undefined,
    meta: { once, place: usePlace() },
    enabled,
  });
}

interface Pages {
  hasNextPage: boolean;
  isFetching: boolean;
  isError: boolean;
  fetchNextPage: () => unknown;
}

/** Keeps fetching pages until the list is complete. */
export function useEveryPage<List extends Pages>(pages: List): List {
  const { hasNextPage, isFetching, isError, fetchNextPage } = pages;
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return pages;
}

/** Wraps a function that writes. The action stays pending until the page's queries have been refetched. */
export function useAction<Result, Input = void>(steps: (input: Input) => Promise<Result>) {
  return tanstack.useMutation({
    mutationFn: steps,
    // An error is shown at once, because the refetch may be about to fail slowly for the same reason.
    onSettled: (_, error) => (error ? void queries.invalidateQueries() : queries.invalidateQueries()),
  });
}

/** Runs one mutation. A rejected receipt becomes the result's `error`, as a `Rejected`. */
export function useMutation<Result extends Written, Variables extends WithInput>(
  document: Document<Result, Variables>,
) {
  return useAction((variables: Variables) => write(document, variables));
}
