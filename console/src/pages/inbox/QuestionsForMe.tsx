import { useRef, useState } from "react";
import { Link } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { QuestionForMeFragment } from "@/generated/graphql";
import { Answers } from "@/pages/live/Answers";
import { type Reply, ReplyForm } from "@/pages/live/ReplyForm";
import { useUnsentAnswers } from "@/pages/live/unsentAnswers";
import { latestSession, Simulated, Time } from "@/ui/marks";
import { questionPath } from "@/ui/paths";
import { Callout, Failure } from "@/ui/states";
import { ClearAll, ClearButton, useClear } from "./Clear";
import { Group } from "./Group";

graphql(`
  fragment QuestionForMe on Question {
    id text askedAt askers { ...Actor } routes { reason person { name } } answers { ...GivenAnswer }
  }
`);

const QUESTIONS = graphql(`
  query QuestionsForMe($after: String) {
    notifications(kinds: [QUESTION], first: 20, after: $after) {
      nodes { __typename id at ... on QuestionRouted { question { ...QuestionForMe } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const QUESTION = graphql(`
  query QuestionBeingAnswered($id: ID!) {
    question(id: $id) { ...QuestionForMe }
  }
`);

interface Row {
  id: string;
  askedAt: string;
  /** Missing if the question no longer waits for the user, and is listed only for their unsent answer. */
  waiting?: { id: string; question: QuestionForMeFragment };
}

export function QuestionsForMe() {
  const pages = usePages(QUESTIONS, {}, (result) => result.notifications);
  const [sent, setSent] = useState<Reply>();
  const rows = new Map<string, Row>(Object.entries(useUnsentAnswers()).map(([id, askedAt]) => [id, { id, askedAt }]));
  for (const each of pages.data ?? []) {
    if (each.__typename === "QuestionRouted") rows.set(each.question.id, { ...each.question, waiting: each });
  }
  const actions = <ClearAll verb="Clear" what="questions" kind="QUESTION" shown={pages.data} />;
  return (
    <>
      {sent && (
        <Callout tone="good" role="status">
          {sent.known ? "Your answer was sent, and saved as a memory." : "They were told that you don't know."}{" "}
          <Link to={questionPath(sent.questionId)}>See the question</Link>
        </Callout>
      )}
      <Group title="Questions for me" pages={pages} actions={actions}>
        {[...rows.values()]
          .sort((a, b) => Date.parse(b.askedAt) - Date.parse(a.askedAt))
          .map(({ id, waiting }) => (
            <Question key={id} id={id} waiting={waiting} onSent={setSent} />
          ))}
      </Group>
    </>
  );
}

const SECOND_PERSON: Record<string, string> = { Is: "are", Has: "have" };

/** Rewrites a routing reason in the second person: "Is on payments" becomes "You are on payments". */
const toYou = (reason: string) => reason.replace(/^\w+/, (verb) => `You ${SECOND_PERSON[verb] ?? verb.toLowerCase()}`);

function Question({ id, waiting, onSent }: Omit<Row, "askedAt"> & { onSent: (reply: Reply) => void }) {
  const [viewer, clear] = [useViewer(), useClear()];
  const alone = useQuery(QUESTION, { id }, { enabled: !waiting });
  // The form must not unmount between the question's leaving the list and its loading alone.
  const last = useRef(waiting?.question);
  last.current = waiting?.question ?? alone.data?.question ?? last.current;
  const question = last.current;
  if (!question) return null;
  const reason = question.routes.find((route) => route.person.name === viewer.name)?.reason;
  const dismiss = waiting && <ClearButton clear={clear} id={waiting.id} about={question.text} />;
  return (
    <li className="stack tight">
      <Link className="title-link prose" to={questionPath(id)}>
        {question.text}
      </Link>
      <p className="muted small">
        {question.askers.map((each) => each.name).join(", ")} · <Time at={question.askedAt} />
        {reason && ` · ${toYou(reason)}`}{" "}
        <Simulated session={question.askers.map(latestSession).find((each) => each?.simulated)} />
      </p>
      <Answers of={question.answers} />
      {!waiting && (
        <p className="muted small" role="status">
          This question no longer waits for you. You can still send what you wrote.
        </p>
      )}
      {viewer.canWrite ? (
        <ReplyForm question={question} isAsked={Boolean(waiting)} onSent={onSent}>
          {dismiss}
        </ReplyForm>
      ) : (
        <div>{dismiss}</div>
      )}
      <Failure error={clear.error} />
    </li>
  );
}
