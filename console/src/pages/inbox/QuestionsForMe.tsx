import { MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { QuestionsForMeQuery } from "@/generated/graphql";
import { isErased } from "@/pages/live/QuestionCard";
import { type Reply, ReplyForm } from "@/pages/live/ReplyForm";
import { Card } from "@/ui/layout";
import { latestSession, Simulated, Time } from "@/ui/marks";
import { questionPath } from "@/ui/paths";
import { Callout, Empty, Loaded, More } from "@/ui/states";

const QUESTIONS = graphql(`
  query QuestionsForMe($after: String) {
    questions(forMe: true, first: 20, after: $after) {
      nodes { id text askedAt askers { ...Actor } routes { reason person { name } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const answerable = ({ questions }: QuestionsForMeQuery) => ({
  ...questions,
  nodes: questions.nodes.filter((question) => !isErased(question)),
});

export function QuestionsForMe() {
  const pages = usePages(QUESTIONS, {}, answerable);
  const [sent, setSent] = useState<Reply>();
  return (
    <Card title="Questions for me">
      {sent && (
        <Callout tone="good" role="status">
          {sent.known ? "Your answer was sent, and saved as a memory." : "They were told that you don't know."}{" "}
          <Link to={questionPath(sent.questionId)}>See the question</Link>
        </Callout>
      )}
      <Loaded query={pages}>
        {(questions) =>
          questions.length ? (
            <ul className="list">
              {questions.map((question) => (
                <Question key={question.id} question={question} onSent={setSent} />
              ))}
            </ul>
          ) : (
            <Empty icon={MessageCircleQuestion} title="No questions for you">
              They come when you own a component, or have solved something similar.
            </Empty>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

const SECOND_PERSON: Record<string, string> = { Is: "are", Has: "have" };

/** Rewrites a routing reason in the second person: "Is on payments" becomes "You are on payments". */
const toYou = (reason: string) => reason.replace(/^\w+/, (verb) => `You ${SECOND_PERSON[verb] ?? verb.toLowerCase()}`);

interface Props {
  question: QuestionsForMeQuery["questions"]["nodes"][number];
  onSent: (reply: Reply) => void;
}

function Question({ question, onSent }: Props) {
  const viewer = useViewer();
  const reason = question.routes.find((route) => route.person.name === viewer.name)?.reason;
  return (
    <li className="stack tight">
      <Link className="title-link prose" to={questionPath(question.id)}>
        {question.text}
      </Link>
      <p className="muted small">
        {question.askers.map((each) => each.name).join(", ")} · <Time at={question.askedAt} />
        {reason && ` · ${toYou(reason)}`}{" "}
        <Simulated session={question.askers.map(latestSession).find((each) => each?.simulated)} />
      </p>
      {viewer.canWrite && <ReplyForm questionId={question.id} onSent={onSent} />}
    </li>
  );
}
