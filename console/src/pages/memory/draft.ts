import type { AmendInput, LessonInput, LessonKind } from "@/generated/graphql";
import { words } from "@/ui/format";

interface Lesson {
  kind: LessonKind;
  text: string;
}

/** The amendable fields of a memory at one version. */
export interface Version {
  version: number;
  problem: string;
  solution: string;
  lessons: Lesson[];
}

export interface DraftLesson extends Lesson {
  /** The lesson's text in the base version, or empty if the lesson is new. */
  was: string;
}

/** The Amend form's values, and the version that they started from. */
export interface Draft {
  base: Version;
  problem: string;
  solution: string;
  lessons: DraftLesson[];
}

const TEXTS = ["problem", "solution"] as const;

// A textarea normalises line endings. That must not count as an edit, which would reset the memory's successes.
const tidy = (text: string) => text.replace(/\r\n?/g, "\n").trim();
export const same = (one: string, other: string) => tidy(one) === tidy(other);
const isEdited = ({ text, was }: DraftLesson) => !same(text, was);

export function draftOf(base: Version): Draft {
  const lessons = base.lessons.map(({ kind, text }) => ({ kind, text, was: text }));
  return { base, problem: base.problem, solution: base.solution, lessons };
}

/** The lessons to send. An emptied one is left out, and an unedited one keeps its exact text. */
export const lessonInputs = (lessons: DraftLesson[]): LessonInput[] =>
  lessons.flatMap((lesson) =>
    tidy(lesson.text) ? [{ kind: lesson.kind, text: isEdited(lesson) ? tidy(lesson.text) : lesson.was }] : [],
  );

/** The fields that differ from the base version. The API takes lessons only as a whole list. */
export function changesOf(draft: Draft): Omit<AmendInput, "memoryId"> {
  const edited = TEXTS.filter((name) => !same(draft[name], draft.base[name]));
  return {
    expectedVersion: draft.base.version,
    ...Object.fromEntries(edited.map((name) => [name, tidy(draft[name])])),
    ...(draft.lessons.some(isEdited) && { lessons: lessonInputs(draft.lessons) }),
  };
}

/** Reapplies the draft's edits to a newer version. Unedited fields take the newer text; no edit is lost. */
export function rebased(draft: Draft, newer: Version): Draft {
  const next = draftOf(newer);
  for (const name of TEXTS) {
    if (!same(draft[name], draft.base[name])) next[name] = draft[name];
  }
  for (const { kind, text, was } of draft.lessons.filter(isEdited)) {
    const untouched = next.lessons.filter((lesson) => lesson.kind === kind && !isEdited(lesson));
    const original = untouched.find((lesson) => lesson.was === was);
    if (original) original.text = text;
    else if (tidy(text) && !untouched.some((lesson) => same(lesson.text, text))) {
      next.lessons.push({ kind, text, was: "" });
    }
  }
  return next;
}

export interface Difference {
  label: string;
  text: string;
}

export function differences(older: Version, newer: Version): Difference[] {
  const onlyIn = (one: Version, other: Version, verb: string) =>
    one.lessons
      .filter(({ kind, text }) => !other.lessons.some((lesson) => lesson.kind === kind && lesson.text === text))
      .map(({ kind, text }) => ({ label: `${words(kind)} ${verb}`, text }));
  return [
    ...TEXTS.filter((name) => older[name] !== newer[name]).map((name) => ({
      label: `The ${name} is now`,
      text: newer[name],
    })),
    ...onlyIn(older, newer, "removed"),
    ...onlyIn(newer, older, "added"),
  ];
}
