import { useState } from "react";
import { useKept } from "@/api/kept";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { RelativeFragment, WholeMemoryFragment } from "@/generated/graphql";
import { Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Callout } from "@/ui/states";
import { discardTyping } from "@/ui/typing";
import { useArrival } from "./Arrival";
import { AudienceField, audiences } from "./AudienceField";
import { Duplicates } from "./Duplicates";
import { type DraftLesson, lessonInputs, same } from "./draft";
import { LessonFields } from "./LessonFields";
import { detailsOf, SaveDetails } from "./SaveDetails";
import "./memory.css";

const SAVE = graphql(`
  mutation SaveMemory($input: RememberInput!) {
    remember(input: $input) {
      receipt { ...Verdict }
      memory { id }
      alreadySaved
      nearDuplicates { memory { id } }
    }
  }
`);

const HEADINGS = {
  new: { title: "Save a memory", lead: "Agents that meet the same problem will find it." },
  supersede: {
    title: "Supersede with a better fix",
    lead: "Recall will lead to yours instead. Against someone else's fix that has more evidence, yours starts as a proposal.",
  },
  buildOn: { title: "Build on this memory", lead: "Yours extends it, and recall offers both." },
};

interface Origin {
  memory: WholeMemoryFragment;
  relation: "supersede" | "buildOn";
  /** It was forgotten or hidden while the dialog was open. */
  gone: boolean;
}

/** The dialog that saves a new memory, which may supersede or build on the one in `from`. */
export function Save({ from, onClose }: { from?: Origin; onClose: () => void }) {
  const [arriveAt, { teams }] = [useArrival(), useViewer()];
  const [origin, relation] = [from?.memory, from?.relation ?? "new"] as const;
  const keep = `save:${relation}:${origin?.id ?? ""}`;
  const [problem, setProblem] = useState(relation === "supersede" ? (origin?.problem ?? "") : "");
  const [solution, setSolution] = useState("");
  const [lessons, setLessons] = useKept<DraftLesson[]>(`lessons:${keep}`, []);
  const choices = audiences(teams, origin, from?.gone);

  const linkOf = (value: Values) => {
    if (!origin || from?.gone) return {};
    if (relation === "buildOn") return { buildsOn: [origin.id] };
    return { supersedes: [origin.id], supersedeReason: value("supersedeReason") || null };
  };
  const send = async (value: Values) => {
    const { remember } = await write(SAVE, {
      input: {
        problem: value("problem"),
        solution: value("solution"),
        lessons: lessonInputs(lessons),
        ...detailsOf(value),
        ...choices.find(({ text }) => text === value("visibility"))?.input,
        ...linkOf(value),
      },
    });
    setLessons(undefined);
    arriveAt(remember.memory?.id, {
      result: remember.alreadySaved ? "alreadySaved" : "saved",
      duplicateIds: remember.nearDuplicates.map((hit) => hit.memory.id),
    });
  };
  const onReported = (memory: RelativeFragment) => {
    const addsNothing = !lessonInputs(lessons).length && (!solution.trim() || same(solution, memory.solution));
    if (addsNothing) discardTyping(keep);
    arriveAt(memory.id, { result: "reported" });
  };

  return (
    <FormDialog
      {...HEADINGS[relation]}
      verb="Save"
      wide
      keep={keep}
      send={send}
      onDiscard={() => setLessons(undefined)}
      onClose={onClose}
    >
      {from?.gone && (
        <Callout tone="warn" role="status">
          The old memory is gone, so yours will be saved on its own. Check who may see it.
        </Callout>
      )}
      <div className="memory-save">
        <div className="stack">
          <Field label="Problem" hint="Its first line is the title. Include the exact error.">
            <textarea name="problem" rows={3} required value={problem} onChange={(e) => setProblem(e.target.value)} />
          </Field>
          <Field label="Solution">
            <textarea
              name="solution"
              rows={6}
              required
              value={solution}
              onChange={(e) => setSolution(e.target.value)}
            />
          </Field>
          <Duplicates problem={problem} solution={solution} exceptId={origin?.id} onReported={onReported} />
          {relation === "supersede" && (
            <Field label="Why the old fix no longer works">
              <input name="supersedeReason" />
            </Field>
          )}
          <LessonFields lessons={lessons} onChange={setLessons} />
        </div>
        <div className="stack">
          <AudienceField choices={choices} origin={origin} />
          <SaveDetails origin={origin} />
        </div>
      </div>
    </FormDialog>
  );
}
