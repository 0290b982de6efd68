import { useState } from "react";
import { request } from "@/api/request";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { LessonKind, WholeMemoryFragment } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/format";
import { Callout } from "@/ui/states";
import { changesOf, type Difference, differences, draftOf, rebased } from "./draft";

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

const KINDS: LessonKind[] = ["TIP", "PITFALL", "DEAD_END"];
const CONFLICT =
  "Not saved: the memory was amended while this form was open. The form now has your edits on top of the new " +
  "version. Check it, then save again.";

export function Amend({ memory, onClose }: { memory: WholeMemoryFragment; onClose: () => void }) {
  // `memory` is refetched in the background. The draft is rebased only after a conflict, which the user is shown.
  const [draft, setDraft] = useState(() => draftOf(memory));
  const [missed, setMissed] = useState<Difference[]>([]);
  const send = async (value: (name: string) => string) => {
    const changes = changesOf(draft, { kind: value("kind") as LessonKind, text: value("lesson") });
    try {
      await write(AMEND, { input: { memoryId: memory.id, ...changes, reason: value("reason") || null } });
    } catch (error) {
      if (!(error instanceof Rejected && error.has("VERSION_CONFLICT"))) throw error;
      const { memory: latest } = await request(LATEST, { id: memory.id });
      if (!latest) throw error;
      setMissed(differences(draft.base, latest));
      setDraft((typed) => rebased(typed, latest));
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
      send={send}
      onClose={onClose}
    >
      <Field label="Problem">
        <textarea rows={2} required {...typed("problem")} />
      </Field>
      <Field label="Solution">
        <textarea rows={4} required {...typed("solution")} />
      </Field>
      {draft.lessons.map((lesson, index) => (
        <Field key={index} label={words(lesson.kind)} hint="Empty it to remove it.">
          <textarea
            rows={2}
            value={lesson.text}
            onChange={({ target }) =>
              setDraft({ ...draft, lessons: draft.lessons.with(index, { ...lesson, text: target.value }) })
            }
          />
        </Field>
      ))}
      <div className="memory-new-lesson">
        <Field label="A new lesson (optional)">
          <input name="lesson" />
        </Field>
        <Field label="Its kind">
          <select name="kind">
            {KINDS.map((kind) => (
              <option key={kind} value={kind}>
                {words(kind)}
              </option>
            ))}
          </select>
        </Field>
      </div>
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
