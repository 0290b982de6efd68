import { useCallback } from "react";
import { useEveryPage, usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { series } from "./format";

const TEAMS = graphql(`
  query AllTeams($after: String) {
    org {
      teams(first: 500, after: $after) {
        nodes { name }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export const useTeams = () => useEveryPage(usePages(TEAMS, {}, ({ org }) => org.teams, { quiet: true }));

const HUES = 6;
const SHADES = ["var(--surface)", "var(--text)"];

/** Returns a function that gives a team the same colour on every page. After six, hues repeat in other shades. */
export function useTeamColour() {
  const { data: teams } = useTeams();
  return useCallback(
    (name: string) => {
      const place = teams?.findIndex((team) => team.name === name) ?? -1;
      if (place < 0) return "var(--line-strong)";
      const shade = SHADES[(Math.floor(place / HUES) % (SHADES.length + 1)) - 1];
      return shade ? `color-mix(in oklab, ${series(place)} 55%, ${shade})` : series(place);
    },
    [teams],
  );
}
