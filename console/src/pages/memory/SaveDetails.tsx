import type { MemoryKind, RememberInput, WholeMemoryFragment } from "@/generated/graphql";
import { Field, type Values } from "@/ui/controls";
import { listed, words } from "@/ui/format";
import { EffortFields, effortOf } from "./EffortFields";

/** Plans are made by negotiations. */
const KINDS: MemoryKind[] = ["FIX", "NOTE", "ANSWER"];

export function detailsOf(value: Values): Partial<RememberInput> {
  return {
    kind: value("kind") as MemoryKind,
    ...effortOf(value),
    components: listed(value("components")),
    environment: listed(value("environment")),
    category: value("category") || null,
    expiresAt: value("expiresAt") ? new Date(`${value("expiresAt")}T23:59:59`).toISOString() : null,
  };
}

/** The optional fields of a new memory. One that follows `origin` starts with its subject. */
export function SaveDetails({ origin }: { origin?: WholeMemoryFragment }) {
  return (
    <>
      <EffortFields />
      <Field label="Components (optional)" hint="Separate them with commas.">
        <input name="components" defaultValue={origin?.components.map((each) => each.name).join(", ")} />
      </Field>
      <Field label="Environment (optional)">
        <input name="environment" placeholder="postgres 16, python 3.12" />
      </Field>
      <div className="memory-pair">
        <Field label="Kind">
          <select name="kind" defaultValue={origin?.kind === "PLAN" ? "NOTE" : origin?.kind}>
            {KINDS.map((kind) => (
              <option key={kind} value={kind}>
                {words(kind)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Category (optional)">
          <input name="category" placeholder="flaky test" defaultValue={origin?.category ?? ""} />
        </Field>
      </div>
      <Field label="Expires after (optional)" hint="For a workaround that will not last.">
        <input name="expiresAt" type="date" max="9998-12-31" />
      </Field>
    </>
  );
}
