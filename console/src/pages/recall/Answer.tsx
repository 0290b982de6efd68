import { graphql } from "@/generated";
import type { FoundFragment, WarningFragment } from "@/generated/graphql";
import { percent, words } from "@/ui/format";
import { Badge, MemoryLink, Status } from "@/ui/marks";
import { Callout } from "@/ui/states";

graphql(`
  fragment Warning on RecallWarning {
    kind approach reason matchesApproach
    memory { id title }
  }
`);

export function Answer({ hit: { memory }, rank }: { hit: FoundFragment; rank: number }) {
  return (
    <section className="card stack recall-answer" aria-label="Answer">
      <div className="row spread">
        <span className="recall-label">{rank === 1 ? "Best answer" : `Answer ${rank}`}</span>
        <span className="row small muted">
          {memory.kind !== "FIX" && <Badge tone="info">{words(memory.kind)}</Badge>}
          <Status of={memory.status} /> {percent(memory.confidence.value)} confidence
        </span>
      </div>
      <h2>
        <MemoryLink memory={memory} />
      </h2>
      <p className="prose recall-clamp long">{memory.solution}</p>
    </section>
  );
}

export function Warnings({ warnings }: { warnings: WarningFragment[] }) {
  if (!warnings.length) return null;
  return (
    <section className="stack tight" aria-label="Warnings">
      {warnings.map(({ kind, approach, reason, matchesApproach, memory }) => (
        <Callout key={`${kind} ${memory?.id} ${approach} ${reason}`} tone={matchesApproach ? "bad" : "warn"}>
          <p className="prose recall-clamp">
            <strong>
              {words(kind)}
              {matchesApproach && ", like what you mean to try"}:
            </strong>{" "}
            {approach}
          </p>
          {reason && <p className="prose small recall-clamp">{reason}</p>}
          {memory && (
            <p className="small">
              From <MemoryLink memory={memory} />
            </p>
          )}
        </Callout>
      ))}
    </section>
  );
}
