import { Search, Users } from "lucide-react";
import { Link } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { WhoKnowsQuery } from "@/generated/graphql";
import { useSearch } from "@/pages/recall/useSearch";
import { Button, Field, Form } from "@/ui/controls";
import { series } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, MemoryLink, Person, Status } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";

const EXPERTS = graphql(`
  query WhoKnows($topic: String!) {
    brain {
      experts(topic: $topic, first: 5) {
        person { id name active teams { name } }
        score topicScore componentScore creditScore
        memories { id title expired status author { id } }
      }
    }
  }
`);

const TOPICS = graphql(`
  query TopicsToTry {
    org { components(first: 8) { nodes { name } } }
  }
`);

const PARTS = [
  ["topicScore", "Similar problems"],
  ["componentScore", "Work on the component"],
  ["creditScore", "Reused by others"],
] as const;

export function Experts() {
  const search = useSearch("topic");
  const topic = search.given("topic");
  const experts = useQuery(EXPERTS, { topic }, { enabled: Boolean(topic) });
  const topics = useQuery(TOPICS, {}).data?.org.components.nodes ?? [];
  return (
    <>
      <Card>
        <Form className="brain-search" onSubmit={search.submit}>
          <Field label="Topic">
            <input {...search.input("topic")} placeholder="A problem or a component" required />
          </Field>
          <Button type="submit" look="primary">
            <Search /> Find experts
          </Button>
        </Form>
        {topics.length > 0 && (
          <div className="row small">
            <span className="muted">Try</span>
            {topics.map(({ name }) => (
              <Link key={name} className="button small" to={`?${new URLSearchParams({ topic: name })}`}>
                {name}
              </Link>
            ))}
          </div>
        )}
      </Card>
      {topic ? (
        <Loaded query={experts}>{({ brain }) => <Ranking experts={brain.experts} />}</Loaded>
      ) : (
        <Empty icon={Users} title="Find the person to ask">
          People are ranked by what they solved, how lately, and whether it worked for others.
        </Empty>
      )}
    </>
  );
}

function Ranking({ experts }: WhoKnowsQuery["brain"]) {
  const best = experts[0]?.score;
  if (!best) {
    return (
      <Empty icon={Users} title="Nobody is known for this yet">
        People appear here once their agents have saved memories.
      </Empty>
    );
  }
  return (
    <Card title="Best people to ask" lead="Scores compare these people only. Check the memories beside each name.">
      <ol className="list" aria-label="Experts">
        {experts.map(({ person, memories, ...scores }) => (
          <li key={person.id} className="brain-expert">
            <div className="stack tight">
              <div className="row">
                <Person name={person.name} />
                <span className="muted small">{person.teams.map((team) => team.name).join(", ")}</span>
                {!person.active && <Badge tone="warn">Not active</Badge>}
              </div>
              <div className="brain-score">
                {PARTS.map(([part], n) => (
                  <i key={part} style={{ width: `${(100 * scores[part]) / best}%`, background: series(n) }} />
                ))}
              </div>
              <dl className="muted small">
                {PARTS.map(([part, label], n) => (
                  <div key={part} className="row spread">
                    <dt>
                      <i className="brain-swatch" style={{ background: series(n) }} /> {label}
                    </dt>
                    <dd className="number">{scores[part].toFixed(2)}</dd>
                  </div>
                ))}
              </dl>
            </div>
            <ul className="brain-evidence stack tight small">
              {memories.map((memory) => (
                <li key={memory.id}>
                  <MemoryLink memory={memory} />
                  <span className="row muted">
                    {memory.author.id === person.id ? "Wrote it" : "Reused it"} <Status of={memory.status} />
                  </span>
                </li>
              ))}
            </ul>
          </li>
        ))}
      </ol>
    </Card>
  );
}
