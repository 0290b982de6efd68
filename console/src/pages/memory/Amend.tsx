import { useState } from "react";
import { kept, useKept } from "@/api/kept";
import { request } from "@/api/request";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Callout } from "@/ui/states";
import { changesOf, type Difference, type Draft, differences, draftOf, rebased } from "./draft";
import { EffortFields, effortOf } from "./EffortFields";
import { LessonFields } from "./LessonFields";

const AMEND = graphql(`
  mutation AmendMemory($input: AmendInput!) {
    amend(input: $input) { receipt { ...Verdict } }
  }
`);

const LATEST = graphql(`
  query LatestVersion($id: ID!) {
    memory(id: $id) { version problem solution lessons { kind text } }
  }
`);

const CONFLICT =
  "Not saved: the memory was amended while this form was open. The form now has your edits on top of the new " +
  "version. Check it, then save again.";

export function Amend({ memory, onClose }: { memory: WholeMemoryFragment; onClose: () => void }) {
  // The draft stays on the version that it began with. It is rebased only after a conflict, which the user is shown.
  const { version, problem, solution, lessons } = memory;
  const keep = `amend:${memory.id}`;
  const [draft, setDraft] = useKept(keep, draftOf({ version, problem, solution, lessons }));
  const [missed, setMissed] = useState<Difference[]>([]);
  const send = async (value: (name: string) => string) => {
    const changes = { ...changesOf(draft), ...effortOf(value, memory) };
    try {
      await write(AMEND, { input: { memoryId: memory.id, ...changes, reason: value("reason") || null } });
      setDraft(undefined);
      onClose();
    } catch (error) {
      if (!(error instanceof Rejected && error.has("VERSION_CONFLICT"))) throw error;
      const { memory: latest } = await request(LATEST, { id: memory.id });
      if (!latest) throw error;
      setMissed(differences(draft.base, latest));
      setDraft(rebased(kept<Draft>(keep) ?? draft, latest));
      throw new Error(CONFLICT);
    }
  };
  const typed = (name: "problem" | "solution") => ({
    value: draft[name],
    onChange: (event: { target: { value: string } }) => setDraft({ ...draft, [name]: event.target.value }),
  });
  return (
    <FormDialog
      title="Amend this memory"
      lead="Its history keeps what it said. A new problem or solution loses the earlier successes."
      verb="Save"
      keep={keep}
      send={send}
      onDiscard={() => setDraft(undefined)}
      onClose={onClose}
    >
      <Field label="Problem" path="problem">
        <textarea rows={2} required {...typed("problem")} />
      </Field>
      <Field label="Solution" path="solution">
        <textarea rows={4} required {...typed("solution")} />
      </Field>
      <LessonFields lessons={draft.lessons} onChange={(all) => setDraft({ ...draft, lessons: all })} />
      <EffortFields stored={memory} />
      <Field label="Why (optional)">
        <input name="reason" />
      </Field>
      {missed.length > 0 && <Missed of={missed} />}
    </FormDialog>
  );
}

function Missed({ of }: { of: Difference[] }) {
  return (
    <Callout tone="warn">
      <section className="stack tight" aria-label="Changed meanwhile">
        <strong>Changed meanwhile</strong>
        {of.map(({ label, text }) => (
          <p key={`${label} ${text}`} className="prose small">
            <strong>{label}:</strong> {text}
          </p>
        ))}
      </section>
    </Callout>
  );
}
