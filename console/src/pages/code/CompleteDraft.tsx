import { useViewer } from "@/api/viewer";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import { useArrival } from "@/pages/memory/Arrival";
import { AudienceField, audiences } from "@/pages/memory/AudienceField";
import { detailsOf, SaveDetails } from "@/pages/memory/SaveDetails";
import { Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import type { Draft } from "./Drafts";
import "@/pages/memory/memory.css";

const COMPLETE = graphql(`
  mutation CompleteDraft($input: CompleteDraftInput!) {
    completeDraft(input: $input) {
      receipt { ...Verdict }
      memory { id }
      alreadySaved
      nearDuplicates { memory { id } }
    }
  }
`);

const GONE = {
  path: [],
  message: "This draft was completed or discarded elsewhere, perhaps by your agent. Your text was not saved.",
};

export function CompleteDraft({ draft, onClose }: { draft: Draft; onClose: () => void }) {
  const [arriveAt, { teams }] = [useArrival(), useViewer()];
  // The default is the session's audience, sent by name so that the form shows exactly what is stored.
  const choices = audiences(teams, draft.session ?? { visibility: "PRIVATE" }, true);
  const send = async (value: Values) => {
    const input = {
      draftId: draft.id,
      problem: value("problem") || null,
      solution: value("solution"),
      ...detailsOf(value),
      ...choices.find(({ text }) => text === value("visibility"))?.input,
    };
    const { completeDraft: saved } = await write(COMPLETE, { input }).catch((error) => {
      const isGone = error instanceof Rejected && error.errors.some(({ path }) => path[0] === "draftId");
      throw isGone ? new Rejected([GONE]) : error;
    });
    arriveAt(saved.memory?.id, {
      result: saved.alreadySaved ? "alreadySaved" : "saved",
      duplicateIds: saved.nearDuplicates.map((hit) => hit.memory.id),
    });
  };
  return (
    <FormDialog
      title="Complete the draft"
      lead="It becomes a memory. Whoever meets this error will find it, and whoever undoes the fix is warned."
      verb="Save"
      wide
      keep={`draft:${draft.id}`}
      send={send}
      onClose={onClose}
    >
      <div className="memory-save">
        <div className="stack">
          <pre>{draft.error}</pre>
          <Field label="Solution" hint="The cause, and what fixed it. One line is enough.">
            <textarea name="solution" rows={6} required />
          </Field>
          <Field label="Title (optional)" hint="By default, the error is the title.">
            <input name="problem" />
          </Field>
        </div>
        <div className="stack">
          <AudienceField choices={choices} />
          <SaveDetails />
        </div>
      </div>
    </FormDialog>
  );
}
