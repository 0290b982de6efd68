import { useQuery } from "@/api/hooks";
import { useKept } from "@/api/kept";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { ShownNoteFragment } from "@/generated/graphql";
import { Button, Field } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Callout } from "@/ui/states";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { useRoom } from "./place";

const WRITE = graphql(`
  mutation WriteNote($input: WriteNoteInput!) {
    writeNote(input: $input) { receipt { ...Verdict } }
  }
`);

const LATEST = graphql(`
  query LatestOfNote($room: String!, $key: String!) {
    note(room: $room, key: $key) { version text author { name } }
  }
`);

const TAKEN = { path: ["key"], message: "A note has this key already. Choose another, or edit that note." };
const OUTDATED = { path: ["text"], message: "The note has changed meanwhile. Merge that change first." };

/** Writes a new note or, with `note`, its next version. */
export function NoteEditor({ note, onClose }: { note?: ShownNoteFragment; onClose: () => void }) {
  const room = useRoom();
  // The version is kept with the text, so that a draft that is taken up later cannot overwrite a newer one unseen.
  const [draft, setDraft] = useKept(`note:${room.id}:${note?.key ?? ""}`, {
    key: note?.key ?? "",
    text: note?.text ?? "",
    expectedVersion: note?.version ?? 0,
  });
  const { data } = useQuery(LATEST, { room: room.name, key: note?.key ?? "" }, { enabled: Boolean(note) });
  const latest = data?.note;
  const isDeleted = data && !latest && draft.expectedVersion > 0;
  const isChanged = latest && latest.version > draft.expectedVersion && latest.text?.trim() !== draft.text.trim();

  const close = () => {
    setDraft(undefined);
    onClose();
  };
  const send = async () => {
    try {
      await write(WRITE, { input: { ...draft, room: room.name, key: draft.key.trim() } });
    } catch (error) {
      throw error instanceof Rejected && error.has("VERSION_CONFLICT")
        ? new Rejected([note ? OUTDATED : TAKEN])
        : error;
    }
    close();
  };

  return (
    <Dialog wide title={note ? `Edit ${note.key}` : "New note"} onClose={onClose}>
      <WriteForm send={send}>
        {!note && (
          <Field label="Key" hint="Like a file's name, under decisions/, context/, status/ or a folder of your own.">
            <input
              name="key"
              required
              autoComplete="off"
              placeholder="decisions/api-style"
              value={draft.key}
              onChange={({ target }) => setDraft({ ...draft, key: target.value })}
            />
          </Field>
        )}
        <Field label="Text" hint="Markdown. Everyone who can see the room can read and change it.">
          <textarea
            name="text"
            required
            rows={10}
            value={draft.text}
            onChange={({ target }) => setDraft({ ...draft, text: target.value })}
          />
        </Field>
        {(isChanged || isDeleted) && (
          <Callout tone="warn" role="status">
            <div className="row spread">
              {latest ? `${latest.author.name} has saved version ${latest.version}:` : "This note has been deleted."}
              <Button small onClick={() => setDraft({ ...draft, expectedVersion: latest?.version ?? 0 })}>
                {latest ? "I have merged it" : "Keep my text"}
              </Button>
            </div>
            <p className="prose">{latest?.text}</p>
          </Callout>
        )}
        <FormFailure />
        <div className="row">
          <Submit>Save note</Submit>
          <Button look="quiet" onClick={close}>
            Cancel
          </Button>
        </div>
      </WriteForm>
    </Dialog>
  );
}
