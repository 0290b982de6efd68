import { write } from "@/api/request";
import { graphql } from "@/generated";
import type { LessonKind, WholeMemoryFragment } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { words } from "@/ui/format";

const AMEND = graphql(`
  mutation AmendMemory($input: AmendInput!) {
    amend(input: $input) { receipt { ...Verdict } }
  }
`);

const KINDS: LessonKind[] = ["TIP", "PITFALL", "DEAD_END"];

export function Amend({ memory, onClose }: { memory: WholeMemoryFragment; onClose: () => void }) {
  const send = (value: (name: string) => string) => {
    // A textarea changes line ends. Text that nobody touched must not count as new, and cost the memory its successes.
    const edited = (name: "problem" | "solution") =>
      value(name) === memory[name].replace(/\r\n?/g, "\n").trim() ? null : value(name);
    const lessons = [
      ...memory.lessons.map(({ id, kind }) => ({ kind, text: value(id) })),
      { kind: value("kind") as LessonKind, text: value("lesson") },
    ];
    return write(AMEND, {
      input: {
        memoryId: memory.id,
        problem: edited("problem"),
        solution: edited("solution"),
        lessons: lessons.filter((lesson) => lesson.text),
        reason: value("reason") || null,
      },
    });
  };
  return (
    <FormDialog
      title="Amend this memory"
      lead="Its history keeps what it said. A new problem or solution loses the earlier successes."
      verb="Save"
      send={send}
      onClose={onClose}
    >
      <Field label="Problem">
        <textarea name="problem" rows={2} required defaultValue={memory.problem} />
      </Field>
      <Field label="Solution">
        <textarea name="solution" rows={4} required defaultValue={memory.solution} />
      </Field>
      {memory.lessons.map(({ id, kind, text }) => (
        <Field key={id} label={words(kind)} hint="Empty it to remove it.">
          <textarea name={id} rows={2} defaultValue={text} />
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
    </FormDialog>
  );
}
