import { createContext, useContext } from "react";
import { graphql } from "@/generated";
import type { ViewerQuery } from "@/generated/graphql";
import { write } from "./request";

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
  mutation OwnSession {
    startSession(input: { task: "In the console", runId: "console", prompt: "" }) {
      receipt { ...Verdict }
      session { id }
    }
  }
`);

/** The id of the session that the person acts through. It starts on first use, so that watching takes no one's mail. */
export async function ownSession(): Promise<string> {
  const { startSession } = await write(START, {});
  return startSession.session?.id as string;
}
