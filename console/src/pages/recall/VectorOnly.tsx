import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { FoundFragment, MatchKind } from "@/generated/graphql";
import { Solution } from "@/pages/memory/Solution";
import { Card } from "@/ui/layout";
import { isWeak, Match } from "@/ui/Match";
import { Badge, MemoryLink, Status } from "@/ui/marks";
import { Callout, Loaded } from "@/ui/states";

const VECTOR_ONLY = graphql(`
  query VectorSearchAlone($text: String!) {
    recall(text: $text, method: VECTOR_ONLY, first: 3) {
      hits {
        relevance match
        memory { id kind title expired solution status supersededBy { id } }
      }
    }
  }
`);

export function VectorOnly({ text, best }: { text: string; best?: FoundFragment }) {
  const query = useQuery(VECTOR_ONLY, { text });
  return (
    <Card title="Vector search alone" lead="The same search, without the graph.">
      <Loaded query={query}>
        {({ recall: { hits } }) => {
          const first = hits[0]?.memory;
          if (!first) return <p className="muted">It finds nothing.</p>;
          const fault =
            (first.status === "FAILED" && "failed") ||
            (first.supersededBy.length > 0 && "been replaced") ||
            (first.expired && "expired");
          return (
            <>
              {fault && <Callout tone="bad">Its first hit is a fix that has {fault}.</Callout>}
              <ol className="list">
                {hits.map(({ memory, relevance, match }) => (
                  <li key={memory.id} className="stack tight small">
                    <MemoryLink memory={memory} />
                    <Solution of={memory} className="muted recall-clamp" />
                    <div className="row">
                      <span className="muted">Similarity {relevance.toFixed(2)}</span>
                      <Likeness match={match} isAnswer={memory.id === best?.memory.id && !isWeak(best)} />
                      {memory.supersededBy.length > 0 && <Badge tone="bad">Superseded</Badge>}
                      {memory.status !== "CLAIMED" && <Status of={memory.status} />}
                    </div>
                  </li>
                ))}
              </ol>
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Likeness({ match, isAnswer }: { match: MatchKind; isAnswer: boolean }) {
  if (isAnswer) return <Badge tone="good">Recall's answer</Badge>;
  // This search has no minimum relevance, so a weak hit may be entirely unrelated.
  return isWeak({ match }) ? <Badge>At most loosely alike</Badge> : <Match of={{ match }} />;
}
