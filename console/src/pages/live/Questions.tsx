import { ArrowLeft, MessageCircleQuestion } from "lucide-react";
import { Link, useParams } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { QuestionState } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { Empty, Loaded, More } from "@/ui/states";
import { Filters, useChoice } from "./Filters";
import { isErased, QuestionCard, STATES } from "./QuestionCard";
import { ReplyForm } from "./ReplyForm";
import { useUnsentAnswers } from "./unsentAnswers";

const QUESTIONS = graphql(`
  query Questions($state: QuestionState, $mine: Boolean!, $forMe: Boolean!, $after: String) {
    questions(state: $state, mine: $mine, forMe: $forMe, first: 10, after: $after) {
      nodes { ...RoutedQuestion }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const QUESTION = graphql(`
  query OneQuestion($id: ID!) {
    question(id: $id) { ...RoutedQuestion routes { person { id owner { id } } } }
  }
`);

const WHOSE = { all: "Everyone's", mine: "Asked by me", forMe: "Waiting for me" };
const IN_STATE: Record<string, string> = {
  all: "All",
  ...Object.fromEntries(Object.entries(STATES).map(([state, [, text]]) => [state, text])),
};

export function Questions() {
  const [whose, chosen] = [useChoice("whose", WHOSE), useChoice("state", IN_STATE)];
  const state = chosen === "all" ? null : (chosen as QuestionState);
  const filters = { state, mine: whose === "mine", forMe: whose === "forMe" };
  const pages = usePages(QUESTIONS, filters, (result) => result.questions);
  return (
    <div className="stack live-column">
      <div className="row live-filter-groups">
        <Filters name="whose" label="Whose questions" choices={WHOSE} />
        <Filters name="state" label="State" choices={IN_STATE} />
      </div>
      <Loaded query={pages}>
        {(questions) =>
          questions.length ? (
            questions.map((question) => <QuestionCard key={question.id} question={question} />)
          ) : (
            <Empty icon={MessageCircleQuestion} title="No questions here">
              When an agent or a person asks one, you see who was asked, why, and who knew.
            </Empty>
          )
        }
      </Loaded>
      <More pages={pages} />
    </div>
  );
}

export function OneQuestion() {
  const { id = "" } = useParams();
  const query = useQuery(QUESTION, { id });
  const viewer = useViewer();
  const shown = query.data?.question;
  const isUnsent = id in useUnsentAnswers();
  const isAnswered = shown?.state === "ANSWERED" || shown?.state === "ANSWERED_FROM_MEMORY";
  const isAsked =
    !isAnswered &&
    Boolean(
      shown?.routes.some(
        ({ state, person }) => state !== "REPLIED" && [person.id, person.owner?.id].includes(viewer.id),
      ),
    );
  return (
    <div className="stack live-column">
      <Link className="small" to="/live/questions">
        <ArrowLeft /> All questions
      </Link>
      <Loaded query={query}>
        {({ question }) =>
          question ? <QuestionCard question={question} /> : <Empty title="There is no such question" />
        }
      </Loaded>
      {shown && viewer.canWrite && (isUnsent || !isErased(shown)) && (
        <Card title={isAsked ? "You were asked" : isAnswered ? "Add to the answer" : "Do you know?"}>
          <ReplyForm question={shown} isAsked={isAsked} />
        </Card>
      )}
    </div>
  );
}
