import { ArrowLeft, MessageCircleQuestion } from "lucide-react";
import { Link, useParams, useSearchParams } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { QuestionState } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Empty, Loaded, More } from "@/ui/states";
import { isErased, QuestionCard, STATES } from "./QuestionCard";
import { ReplyForm } from "./ReplyForm";

const QUESTIONS = graphql(`
  query Questions($state: QuestionState, $after: String) {
    questions(state: $state, first: 10, after: $after) {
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

export function Questions() {
  const [params, setParams] = useSearchParams();
  const states = Object.keys(STATES) as QuestionState[];
  const state = states.find((each) => each === params.get("state"));
  const pages = usePages(QUESTIONS, { state }, (result) => result.questions);
  return (
    <div className="stack live-column">
      <div className="row">
        {[undefined, ...states].map((each) => (
          <Button
            key={each ?? ""}
            small
            aria-pressed={each === state}
            onClick={() => setParams(each ? { state: each } : {})}
          >
            {each ? STATES[each][1] : "All"}
          </Button>
        ))}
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
  const isOpen = shown && shown.state !== "ANSWERED" && !isErased(shown);
  const isAsked = shown?.routes.some(
    ({ state, person }) => state !== "REPLIED" && [person.id, person.owner?.id].includes(viewer.id),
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
      {isOpen && isAsked && viewer.canWrite && (
        <Card title="You were asked">
          <ReplyForm key={id} questionId={id} />
        </Card>
      )}
    </div>
  );
}
