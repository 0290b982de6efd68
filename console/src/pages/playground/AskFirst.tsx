import { Check, Search } from "lucide-react";
import { Link } from "react-router";
import { useAction, useMutation, useQuery } from "@/api/hooks";
import { useKept } from "@/api/kept";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { compact, count, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { isWeak, Match } from "@/ui/Match";
import { Badge, MemoryLink, Person, Stats } from "@/ui/marks";
import { Callout, Failure, Loaded } from "@/ui/states";
import type { Agent } from "./agents";

const ASK = graphql(`
  query AskFirst($text: String!) {
    recall(text: $text, first: 1) {
      hits {
        match
        skipped { reason }
        memory { id title expired solution author { name } deadEnds { id } }
      }
    }
  }
`);

const REUSES = graphql(`
  query WhoReusedIt($id: ID!) {
    memory(id: $id) {
      author { id name }
      saving { minutes tokens }
      confidence { successes { person { id } } }
    }
  }
`);

const TAKE = graphql(`
  mutation TakeTheFix($input: ReportOutcomeInput!) {
    reportOutcome(input: $input) {
      receipt { ...Verdict }
    }
  }
`);

export function AskFirst({ agent }: { agent: Agent }) {
  // Only the search's time is kept. Its answer is a query, so that a fix that has since been forgotten goes away.
  const [ms, setMs] = useKept<number | null>(`playground-search:${agent.slug}`, null);
  const search = useQuery(ASK, { text: agent.problem }, { enabled: ms !== null });
  const ask = useAction(async () => {
    const start = performance.now();
    await search.refetch({ throwOnError: true });
    setMs(Math.round(performance.now() - start));
  });
  const hits = ms === null ? undefined : search.data?.recall.hits;
  const hit = hits?.[0];
  return (
    <Card
      title="With Mycelium"
      lead="A real search, in the agent's own words."
      actions={
        <Button look="primary" busy={ask.isPending} onClick={() => ask.mutate()}>
          <Search /> Ask first
        </Button>
      }
    >
      <Failure error={search.error} />
      {hits && !hit && <p className="muted">Recall found no fix, not even a loosely alike one.</p>}
      {hit && (
        <>
          <Stats
            of={{
              Time: `${ms} ms`,
              "Broken fixes skipped": hit.skipped.length,
              "Dead ends known": hit.memory.deadEnds.length,
            }}
          />
          <div className="stack tight playground-beats" role="status">
            <div className="row">
              {!isWeak(hit) && <Badge tone="good">Already solved</Badge>} <Match of={hit} />{" "}
              <Person name={hit.memory.author.name} />
            </div>
            <MemoryLink memory={hit.memory} />
            <p className="prose">{hit.memory.solution}</p>
            <Link className="small" to={`/recall?${new URLSearchParams({ q: agent.problem })}`}>
              See how it was found
            </Link>
          </div>
          {isWeak(hit) ? (
            <Callout tone="plain">This may be another problem, so there is no fix to take.</Callout>
          ) : (
            <Take id={hit.memory.id} />
          )}
        </>
      )}
    </Card>
  );
}

function Take({ id }: { id: string }) {
  const [viewer, query, take] = [useViewer(), useQuery(REUSES, { id }), useMutation(TAKE)];
  return (
    <Loaded query={query}>
      {({ memory }) => {
        if (!memory) return null;
        const { author, saving, confidence } = memory;
        if (author.id === viewer.id) return <Callout>You wrote this fix, so taking it is not a reuse.</Callout>;
        if (confidence.successes.some(({ person }) => person.id === viewer.id)) {
          return (
            <Callout tone="good" role="status">
              Your reuse is recorded, and {author.name} has the credit. It saved an estimated {duration(saving.minutes)}{" "}
              and {compact(saving.tokens)} tokens: what the working fix cost. It has now worked for{" "}
              {count(new Set(confidence.successes.map(({ person }) => person.id)).size, "person", "people")}.
            </Callout>
          );
        }
        return (
          <>
            <div className="row">
              <Button
                look="primary"
                disabled={!viewer.canWrite}
                busy={take.isPending}
                onClick={() => take.mutate({ input: { memoryId: id, worked: true, note: "Taken in the playground." } })}
              >
                <Check /> Take the fix
              </Button>
              <span className="muted small">
                {viewer.canWrite ? `This records a reuse as ${viewer.name}.` : "Your key may only read."}
              </span>
            </div>
            <Failure error={take.error} />
          </>
        );
      }}
    </Loaded>
  );
}
