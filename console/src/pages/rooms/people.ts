import { useEveryPage, usePages } from "@/api/hooks";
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
  const { data } = useEveryPage(usePages(PEOPLE, {}, ({ org }) => org.people));
  return data?.filter((person) => person.active).map((person) => person.name) ?? [];
}
