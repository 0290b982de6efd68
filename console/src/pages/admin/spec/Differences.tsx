import { useState } from "react";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { DifferenceKind } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button } from "@/ui/controls";
import { count, words } from "@/ui/format";
import { Badge, type Tone } from "@/ui/marks";
import { Callout } from "@/ui/states";
import type { Plan } from "./preview";

const APPLY = graphql(`
  mutation ApplyTheSpec($input: ApplyOrgSpecInput!) {
    applyOrgSpec(input: $input) { receipt { ...Verdict } }
  }
`);

const TONES: Partial<Record<DifferenceKind, Tone>> = { ADDED: "good", RESTORED: "good", RETIRED: "bad" };

export function Differences({ differences, input, onApplied }: Plan & { onApplied: () => void }) {
  const [limit, setLimit] = useState(50);
  if (differences.length === 0) return <Callout tone="good">The org already matches this spec.</Callout>;
  const retired = differences.filter((each) => each.kind === "RETIRED");
  const undoing = differences.filter((each) => each.undoes);
  const ordered = [...new Set([...undoing, ...retired, ...differences])];
  const keys = retired.some((each) => each.subject === "PERSON") ? " Retired people lose their keys for good." : "";
  const loss = `It retires ${count(retired.length, "entry", "entries")}.${keys}`;
  const newer = `${count(undoing.length, "change")} made since you loaded the spec`;
  return (
    <>
      {undoing.length > 0 && <Callout tone="bad">It undoes {newer}.</Callout>}
      {retired.length > 0 && <Callout tone="warn">{loss}</Callout>}
      <div className="row spread">
        <strong>{count(differences.length, "change")}</strong>
        <Action
          verb="Apply"
          title="Apply the spec"
          lead={retired.length > 0 ? loss : "All of its changes are made together. Nothing is retired."}
          danger={retired.length + undoing.length > 0}
          send={() => write(APPLY, { input }).then(onApplied)}
        >
          {undoing.length > 0 && (
            <label className="row">
              <input type="checkbox" required /> Undo {newer}
            </label>
          )}
        </Action>
      </div>
      <ul className="list small" aria-label="Changes">
        {ordered.slice(0, limit).map(({ kind, subject, name, summary, undoes }) => (
          <li key={summary} className="prose">
            <Badge tone={TONES[kind] ?? "info"}>{words(kind)}</Badge>{" "}
            {kind in TONES ? `${words(subject)} ${name}` : summary}{" "}
            {undoes && <Badge tone="warn">Undoes a newer change</Badge>}
          </li>
        ))}
      </ul>
      {ordered.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 4)}>
          Show more
        </Button>
      )}
    </>
  );
}
