import { useEffect, useMemo } from "react";
import { usePages, useQuery } from "@/api/hooks";
import { isConsole } from "@/api/viewer";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment } from "@/generated/graphql";
import { series } from "@/ui/format";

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

interface Pages {
  hasNextPage: boolean;
  isFetching: boolean;
  isError: boolean;
  fetchNextPage: () => unknown;
}

function useEveryPage({ hasNextPage, isFetching, isError, fetchNextPage }: Pages) {
  useEffect(() => {
    if (hasNextPage && !isFetching && !isError) fetchNextPage();
  }, [hasNextPage, isFetching, isError, fetchNextPage]);
}

export const teamsOf = (components: { team: string }[]) => [...new Set(components.map((each) => each.team))].sort();

/** Its data comes once every page has. */
export function useComponents() {
  const pages = usePages(COMPONENTS, {}, (result) => result.org.components);
  useEveryPage(pages);
  const nodes = pages.hasNextPage ? undefined : pages.data;
  const data = useMemo((): Component[] | undefined => {
    const all = nodes?.map(({ name, team, dependencies }) => ({
      name,
      team: team?.name ?? "No team",
      needs: dependencies.nodes.map((each) => each.name),
    }));
    const teams = teamsOf(all ?? []);
    return all?.map((each) => ({ ...each, colour: series(teams.indexOf(each.team)) }));
  }, [nodes]);
  return { data, error: pages.error, refetch: pages.refetch };
}

export function useAgents() {
  const pages = usePages(AGENTS, {}, (result) => result.sessions, { live: true });
  useEveryPage(pages);
  return { data: pages.data?.filter((each) => !isConsole(each)), error: pages.error, refetch: pages.refetch };
}

export function useImpact(component: string | undefined, depth = 0, keep = false) {
  return useQuery(IMPACT, { component: component ?? "", depth }, { enabled: Boolean(component), keep });
}

export const isOn = (agent: AgentAtWorkFragment, component: string) =>
  agent.components.some((each) => each.name === component);
