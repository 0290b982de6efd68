import { createContext, useContext } from "react";
import { graphql } from "@/generated";
import type { ViewerQuery } from "@/generated/graphql";
import { write } from "./write";

export const VIEWER = graphql(`
  query Viewer {
    viewer { role person { id name teams { name } } }
    org { slug }
  }
`);

const DEMO_SLUG = "larkspoke";

export const ViewerContext = createContext<ViewerQuery | null>(null);

export function useViewer() {
  const { viewer, org } = useContext(ViewerContext) as ViewerQuery;
  return {
    id: viewer.person?.id,
    name: viewer.person?.name ?? "",
    teams: viewer.person?.teams.map((team) => team.name) ?? [],
    role: viewer.role,
    isAdmin: viewer.role === "ADMIN",
    canWrite: viewer.role !== "VIEWER",
    org: org.slug,
    isDemo: org.slug === DEMO_SLUG,
  };
}

const START = graphql(`
  mutation OwnSession($input: StartSessionInput!) {
    startSession(input: $input) {
      receipt { ...Verdict }
      session { id }
    }
  }
`);

/** Returns the id of the user's console session, starting one if there is none. */
export async function ownSession(): Promise<string> {
  const { startSession } = await write(START, {
    input: { task: "In the console", runId: "console", client: "console", receivesForPerson: false },
  });
  return startSession.session?.id as string;
}
