import { Field, type Values } from "@/ui/controls";

const LABELS = { effortMinutes: "Minutes it took", attempts: "Tries it took" };
const NAMES = ["effortMinutes", "attempts"] as const;

type Effort = Partial<Record<(typeof NAMES)[number], number | null>>;

/** The counts that differ from those `stored`. An emptied one is sent as 0, because the API keeps what is left out. */
export function effortOf(value: Values, stored: Effort = {}): Effort {
  const changed = NAMES.filter((name) => Number(value(name)) !== (stored[name] ?? 0));
  return Object.fromEntries(changed.map((name) => [name, Number(value(name))]));
}

export function EffortFields({ stored }: { stored?: Effort }) {
  return (
    <div className="stack tight">
      <div className="memory-pair">
        {NAMES.map((name) => (
          <Field key={name} label={LABELS[name]}>
            <input name={name} type="number" min={0} max={999_999_999} defaultValue={stored?.[name] || ""} />
          </Field>
        ))}
      </div>
      <p className="muted small">Optional. They show what each reuse saves, and which knowledge is at risk.</p>
    </div>
  );
}
