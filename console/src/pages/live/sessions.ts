import { request, write } from "@/api/request";
import { CONSOLE_TASK } from "@/api/viewer";
import { graphql } from "@/generated";

graphql(`
  fragment AgentAtWork on Session { id task simulated person { name } components { name } }
`);

const START = graphql(`
  mutation StartErrand($task: String!) {
    startSession(input: { task: $task, prompt: "" }) {
      receipt { ...Verdict }
      session { id }
    }
  }
`);

const HELD = graphql(`
  query ErrandInbox($sessionId: ID!) {
    inbox(sessionId: $sessionId, first: 500) { nodes { __typename } }
  }
`);

const END = graphql(`
  mutation EndErrand($sessionId: ID!) {
    endSession(input: { sessionId: $sessionId }) { receipt { ...Verdict } }
  }
`);

/** Acts through a session that ends at once, so that later mail goes to the person's agents again. */
export async function errand<Result>(act: (sessionId: string) => Promise<Result>): Promise<Result> {
  const { startSession } = await write(START, { task: CONSOLE_TASK }, { quiet: true });
  const sessionId = startSession.session?.id as string;
  try {
    return await act(sessionId);
  } finally {
    // If ending fails the session times out, and the act must not look failed.
    await end(sessionId).catch(() => {});
  }
}

/** One that picked up a question stays until it times out: ending it would pass the question on to other people. */
async function end(sessionId: string) {
  const { inbox } = await request(HELD, { sessionId }, { quiet: true });
  if (inbox.nodes.every((event) => event.__typename !== "QuestionRouted")) {
    await write(END, { sessionId }, { quiet: true });
  }
}
