import { Link } from "react-router";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { QuestionState, RoutedQuestionFragment, RouteState } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Card, Section } from "@/ui/layout";
import { Match } from "@/ui/Match";
import { Badge, ComponentLinks, MemoryLink, Path, Person, Simulated, Status, Time, type Tone } from "@/ui/marks";
import { questionPath } from "@/ui/paths";
import { Callout, Failure } from "@/ui/states";
import { Answers } from "./Answers";

graphql(`
  fragment RoutedQuestion on Question {
    id text state askedAt
    askers { name }
    components { name }
    hits { match memory { id title expired status solution createdAt author { name } } }
    routes { state reason path person { name } session { simulated } }
    answers { ...GivenAnswer }
  }
`);

const ESCALATE = graphql(`
  mutation AskPeopleInstead($input: EscalateInput!) {
    escalate(input: $input) { receipt { ...Verdict } question { state routes { state } } }
  }
`);

export const STATES: Record<QuestionState, [Tone, string]> = {
  ROUTED: ["info", "Waiting"],
  ANSWERED: ["good", "Answered"],
  ANSWERED_FROM_MEMORY: ["good", "Answered from memory"],
  UNANSWERED: ["warn", "Nobody knew"],
};

const ROUTES: Record<RouteState, string> = {
  ASKED: "Asked",
  REPLIED: "Did not know",
  SILENT: "No reply",
  GONE: "Left",
};

const day = (time: string) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });

/** Forgetting a question's last answer erases its text, after which it cannot be answered or escalated. */
export const isErased = (question: { text: string }) => question.text === "[forgotten]";

export function QuestionCard({ question }: { question: RoutedQuestionFragment }) {
  const viewer = useViewer();
  const escalate = useMutation(ESCALATE);
  const [tone, state] = STATES[question.state];
  const askers = question.askers.map((each) => each.name);
  const fromMemory = question.state === "ANSWERED_FROM_MEMORY";
  const answer = fromMemory ? question.hits[0] : undefined;
  const others = question.hits.filter((hit) => hit !== answer);
  const mayEscalate =
    question.state !== "ROUTED" && !isErased(question) && viewer.canWrite && askers.includes(viewer.name);
  return (
    <Card>
      <div className="stack tight">
        <h2 className="prose">
          <Link className="title-link" to={questionPath(question.id)}>
            {question.text}
          </Link>
        </h2>
        <div className="row muted small">
          <Badge tone={tone}>{state}</Badge>
          <span>
            {askers.join(", ")} · <Time at={question.askedAt} />
          </span>
          <ComponentLinks names={question.components.map((each) => each.name)} />
        </div>
      </div>
      {isErased(question) && (
        <p className="muted small">This question was erased when its answer was forgotten. It has to be asked again.</p>
      )}
      {fromMemory && !question.hits.length && (
        <p className="muted small">The memory that answered it is no longer available.</p>
      )}
      {answer && (
        <Section title="The answer in memory">
          <Callout tone="good">
            <p className="prose">{answer.memory.solution}</p>
            <p className="small">
              <strong>{answer.memory.author.name}</strong> ·{" "}
              <time dateTime={answer.memory.createdAt}>{day(answer.memory.createdAt)}</time> ·{" "}
              <MemoryLink memory={answer.memory} /> <Status of={answer.memory.status} /> <Match of={answer} />
            </p>
          </Callout>
        </Section>
      )}
      <Answers of={question.answers} />
      {question.routes.length > 0 && (
        <Section title="Who was asked, and why">
          <ol className="list">
            {question.routes.map(({ person, session, state, reason, path }) => {
              const knew = question.answers.some((each) => each.known && each.author.name === person.name);
              return (
                <li key={person.name} className="stack tight">
                  <div className="row">
                    <Person name={person.name} /> <Simulated session={session} />
                    <Badge tone={knew ? "good" : "plain"}>{knew ? "Knew" : ROUTES[state]}</Badge>
                    <span className="muted small">{reason}</span>
                  </div>
                  <Path steps={path} />
                </li>
              );
            })}
          </ol>
        </Section>
      )}
      {question.state === "UNANSWERED" && !question.routes.length && (
        <p className="muted small">Nobody was found to ask. Name a component to reach its owners.</p>
      )}
      {others.length > 0 && (
        <Section title={fromMemory ? "Other answers" : "Related memories, which may not answer it"}>
          {others.slice(0, 3).map((hit) => (
            <p key={hit.memory.id} className="small">
              <MemoryLink memory={hit.memory} /> <Status of={hit.memory.status} /> <Match of={hit} />
            </p>
          ))}
        </Section>
      )}
      <Failure error={escalate.error} />
      {mayEscalate && (
        <div className="row">
          <Button
            small
            busy={escalate.isPending}
            onClick={() => escalate.mutate({ input: { questionId: question.id } })}
          >
            {fromMemory ? "Ask people instead" : "Ask more people"}
          </Button>
          {escalate.data?.escalate.question?.routes.length === question.routes.length &&
            escalate.data.escalate.question.state !== "ROUTED" && (
              <span className="muted small" role="status">
                Nobody else was found to ask.
              </span>
            )}
        </div>
      )}
    </Card>
  );
}
