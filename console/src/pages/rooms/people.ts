import { useEffect } from "react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";

const PEOPLE = graphql(`
  query PeopleToInvite($after: String) {
    org {
      people(first: 500, after: $after) {
        nodes { name active }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

/** The names of the org's active people and agents, for suggestions. */
export function usePeople(): string[] {
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = usePages(PEOPLE, {}, ({ org }) => org.people);
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) void fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
  return data?.filter((person) => person.active).map((person) => person.name) ?? [];
}
