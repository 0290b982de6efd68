import { MessageCircleQuestion } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { Capped } from "./Capped";

const GAPS = graphql(`
  query WhatNobodyAnswers($times: Int!) {
    brain {
      knowledgeGaps(minTimesAsked: $times, first: 100) {
        text timesAsked latestAt
        askers { name }
        components { name }
        questions { id text }
      }
    }
  }
`);

export function Gaps() {
  const [params, setParams] = useSearchParams();
  const once = params.get("asked") === "once";
  const gaps = useQuery(GAPS, { times: once ? 1 : 2 });
  return (
    <Card
      title="What nobody answers"
      lead="Unanswered questions, grouped by meaning. The most asked are the most worth writing down."
      actions={
        <Button small aria-pressed={once} onClick={() => setParams(once ? {} : { asked: "once" })}>
          Include those asked once
        </Button>
      }
    >
      <Loaded query={gaps}>
        {({ brain }) =>
          brain.knowledgeGaps.length === 0 ? (
            <Empty icon={MessageCircleQuestion} title="No gaps">
              {once ? "No question is without an answer." : "No question has gone unanswered twice."}
            </Empty>
          ) : (
            <Capped items={brain.knowledgeGaps}>
              {(shown) => (
                <ul className="list">
                  {shown.map(({ text, timesAsked, latestAt, askers, components, questions }) => {
                    const others = [...new Set(questions.map((each) => each.text))].filter((each) => each !== text);
                    return (
                      <li key={questions[0]?.id} className="stack tight">
                        <strong className="prose brain-question">{text}</strong>
                        <div className="row small">
                          <Badge tone="warn">Asked {count(timesAsked, "time")}</Badge>
                          {components.map(({ name }) => (
                            <Badge key={name}>{name}</Badge>
                          ))}
                          {askers.slice(0, 5).map(({ name }) => (
                            <Person key={name} name={name} />
                          ))}
                          <span className="muted">
                            {askers.length > 5 && `and ${askers.length - 5} more, `}
                            <Time at={latestAt} />
                          </span>
                          <Link to={`/brain?${new URLSearchParams({ topic: [...text].slice(0, 500).join("") })}`}>
                            Who might know?
                          </Link>
                        </div>
                        {others.length > 0 && (
                          <details className="muted small">
                            <summary>{count(others.length, "other wording")}</summary>
                            <ul>
                              {others.map((wording) => (
                                <li key={wording} className="prose">
                                  {wording}
                                </li>
                              ))}
                            </ul>
                          </details>
                        )}
                      </li>
                    );
                  })}
                </ul>
              )}
            </Capped>
          )
        }
      </Loaded>
    </Card>
  );
}
