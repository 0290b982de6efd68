import { graphql } from "@/generated";
import type { FoundFragment, WarningFragment, WarningKind } from "@/generated/graphql";
import { Solution } from "@/pages/memory/Solution";
import { Restricted } from "@/ui/Audience";
import { Freshness } from "@/ui/Freshness";
import { percent, words } from "@/ui/format";
import { isWeak, Match } from "@/ui/Match";
import { Badge, MemoryLink, Status } from "@/ui/marks";
import { Callout } from "@/ui/states";

graphql(`
  fragment Warning on RecallWarning {
    kind approach reason matchesApproach match
    memory { id title expired }
  }
`);

const WARNINGS: Record<WarningKind, string> = {
  FAILED_FIX: "Failed fix",
  DISPUTED_FIX: "Disputed fix that failed for someone",
  SUPERSEDED_FIX: "Superseded fix",
  DEAD_END: "Dead end",
  FAILED_ATTEMPT: "Failed attempt",
};

export function Answer({ hit, rank }: { hit: FoundFragment; rank: number }) {
  const [{ memory }, weak] = [hit, isWeak(hit)];
  const [first, later] = weak ? ["Nearest memory", "Memory"] : ["Best answer", "Answer"];
  return (
    <section className={`card stack recall-answer ${weak ? "weak" : ""}`} aria-label="Answer">
      <div className="row spread">
        <span className="row">
          <span className="recall-label">{rank === 1 ? first : `${later} ${rank}`}</span>
          <Match of={hit} />
        </span>
        <span className="row small muted">
          <Restricted of={memory} />
          {memory.kind !== "FIX" && <Badge tone="info">{words(memory.kind)}</Badge>}
          <Freshness of={memory.freshness} />
          <Status of={memory.status} /> {percent(memory.confidence.value)} confidence
        </span>
      </div>
      <h2>
        <MemoryLink memory={memory} />
      </h2>
      <Solution of={memory} className="recall-clamp long" />
      {weak && (
        <p className="muted small">
          This may be your problem in other words, or of no use. Check that it fits before you follow it.
        </p>
      )}
    </section>
  );
}

export function Warnings({ warnings }: { warnings: WarningFragment[] }) {
  if (!warnings.length) return null;
  return (
    <section className="stack tight" aria-label="Warnings">
      {warnings.map((warning) => (
        <Warning key={`${warning.kind} ${warning.memory?.id} ${warning.approach} ${warning.reason}`} of={warning} />
      ))}
    </section>
  );
}

function Warning({ of }: { of: WarningFragment }) {
  const { kind, approach, reason, matchesApproach, memory } = of;
  return (
    <Callout tone={isWeak(of) ? "plain" : matchesApproach ? "bad" : "warn"}>
      <p className="prose recall-clamp">
        <strong>
          {WARNINGS[kind]}
          {matchesApproach && ", like what you mean to try"}:
        </strong>{" "}
        {approach}
      </p>
      {reason && <p className="prose small recall-clamp">{reason}</p>}
      <p className="small">
        {memory && (
          <>
            From <MemoryLink memory={memory} />{" "}
          </>
        )}
        <Match of={of} />
      </p>
    </Callout>
  );
}
