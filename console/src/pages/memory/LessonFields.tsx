import { Plus } from "lucide-react";
import { useRef } from "react";
import type { LessonKind } from "@/generated/graphql";
import { Button, ErrorsAt, Field } from "@/ui/controls";
import { words } from "@/ui/format";
import type { DraftLesson } from "./draft";

const PROMPTS: Record<LessonKind, string> = {
  DEAD_END: "What you tried that did not work",
  PITFALL: "What to avoid",
  TIP: "What helps",
};

/** Edits a list of lessons. An empty one is not sent, so it takes no place in the paths of errors. */
export function LessonFields({
  lessons,
  onChange,
}: {
  lessons: DraftLesson[];
  onChange: (all: DraftLesson[]) => void;
}) {
  const added = useRef<number>();
  const sent = lessons.filter(({ text }) => text.trim());
  const add = (kind: LessonKind) => {
    added.current = lessons.length;
    onChange([...lessons, { kind, text: "", was: "" }]);
  };
  return (
    <>
      {lessons.map((lesson, index) => (
        <Field
          key={index}
          label={words(lesson.kind)}
          path={`lessons.${sent.indexOf(lesson)}`}
          hint={lesson.was && "Empty it to remove it."}
        >
          <textarea
            rows={2}
            // biome-ignore lint/a11y/noAutofocus: Only for the field that the user has just asked for.
            autoFocus={index === added.current}
            placeholder={PROMPTS[lesson.kind]}
            value={lesson.text}
            onChange={({ target }) => onChange(lessons.with(index, { ...lesson, text: target.value }))}
          />
        </Field>
      ))}
      <ErrorsAt path="lessons" label="Lessons" />
      <div className="row">
        {(Object.keys(PROMPTS) as LessonKind[]).map((kind) => (
          <Button key={kind} small onClick={() => add(kind)}>
            <Plus /> Add a {words(kind).toLowerCase()}
          </Button>
        ))}
      </div>
    </>
  );
}
