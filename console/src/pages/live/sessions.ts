import { CONSOLE_TASK } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";

graphql(`
  fragment AgentAtWork on Session {
    id task simulated receivesForPerson person { name } components { name }
    visibility visibleToTeam { name }
  }
`);

const START = graphql(`
  mutation StartErrand($input: StartSessionInput!) {
    startSession(input: $input) {
      receipt { ...Verdict }
      session { id }
    }
  }
`);

const END = graphql(`
  mutation EndErrand($input: EndSessionInput!) {
    endSession(input: $input) { receipt { ...Verdict } }
  }
`);

/** Runs `act` in a new session and ends it at once, so that replies go to the person and not to the session. */
export async function withTemporarySession<Result>(act: (sessionId: string) => Promise<Result>): Promise<Result> {
  const { startSession } = await write(
    START,
    { input: { task: CONSOLE_TASK, receivesForPerson: false } },
    { quiet: true },
  );
  const sessionId = startSession.session?.id as string;
  try {
    return await act(sessionId);
  } finally {
    // Ignore a failure: the session will time out, and the action itself must not appear to have failed.
    await write(END, { input: { sessionId } }, { quiet: true }).catch(() => {});
  }
}
