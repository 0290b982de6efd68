import { useMemo } from "react";
import { useEveryPage, usePages, useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment } from "@/generated/graphql";
import { useTeamColour } from "@/ui/teams";

const COMPONENTS = graphql(`
  query Components($after: String) {
    org {
      components(first: 100, after: $after) {
        nodes { name team { name } dependencies(first: 150) { nodes { name } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const AGENTS = graphql(`
  query AgentsAtWork($after: String) {
    sessions(first: 500, after: $after) {
      nodes { ...AgentAtWork }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export const IMPACT = graphql(`
  query Impact($component: String!, $depth: Int!) {
    impact(component: $component, depth: $depth, includeSelf: true) {
      component { name }
      chain
      sessions { ...AgentAtWork }
      owners { name }
    }
  }
`);

export interface Component {
  name: string;
  team: string;
  colour: string;
  needs: string[];
}

export const teamsOf = (components: { team: string }[]) => [...new Set(components.map((each) => each.team))].sort();

/** Loads all the org's components. `data` is undefined until the last page has arrived. */
export function useComponents() {
  const pages = useEveryPage(usePages(COMPONENTS, {}, (result) => result.org.components));
  const nodes = pages.hasNextPage ? undefined : pages.data;
  const colourOf = useTeamColour();
  const data = useMemo(
    (): Component[] | undefined =>
      nodes?.map(({ name, team, dependencies }) => ({
        name,
        team: team?.name ?? "No team",
        colour: colourOf(team?.name ?? ""),
        needs: dependencies.nodes.map((each) => each.name),
      })),
    [nodes, colourOf],
  );
  return { data, error: pages.error, refetch: pages.refetch };
}

export function useAgents() {
  const pages = useEveryPage(usePages(AGENTS, {}, (result) => result.sessions));
  return { data: pages.data?.filter((each) => each.receivesForPerson), error: pages.error, refetch: pages.refetch };
}

export function useImpact(component: string | undefined, depth = 0, keep = false) {
  return useQuery(IMPACT, { component: component ?? "", depth }, { enabled: Boolean(component), keep });
}

export const isOn = (agent: AgentAtWorkFragment, component: string) =>
  agent.components.some((each) => each.name === component);
