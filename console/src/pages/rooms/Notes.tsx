import { NotebookText, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ShownNoteFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field, Form } from "@/ui/controls";
import { useParameter } from "@/ui/filters";
import { Card } from "@/ui/layout";
import { Markdown } from "@/ui/Markdown";
import { Person, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { NoteEditor } from "./NoteEditor";
import { NoteHistory } from "./NoteHistory";
import { useRoom } from "./place";

graphql(`
  fragment ShownNote on Note {
    id key version text updatedAt
    author { name }
    memory { id }
  }
`);

const NOTES = graphql(`
  query RoomNotes($room: String!, $after: String) {
    notes(room: $room, first: 20, after: $after) {
      nodes { ...ShownNote }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const SEARCH = graphql(`
  query SearchNotes($room: String!, $text: String!) {
    searchNotes(room: $room, text: $text) { note { ...ShownNote } }
  }
`);

const DELETE = graphql(`
  mutation DeleteNote($input: DeleteNoteInput!) {
    deleteNote(input: $input) { receipt { ...Verdict } }
  }
`);

export function Notes() {
  const [{ name: room }, { canWrite }, [q, setQ]] = [useRoom(), useViewer(), useParameter("q")];
  const [text, setText] = [q ?? "", (value: string) => setQ(value, true)];
  // The editor is the page's and not a note's, so that it stays open if someone else deletes that note.
  const [editing, setEditing] = useState<{ note?: ShownNoteFragment }>();
  const notes = usePages(NOTES, { room }, (data) => data.notes, { enabled: !text });
  const hits = useQuery(SEARCH, { room, text }, { enabled: Boolean(text) });
  const show = (all: ShownNoteFragment[]) =>
    all.length === 0 ? (
      <Card>
        <Empty icon={NotebookText} title="No notes yet">
          People and agents keep the room's decisions and context here. <code>mycelium room sync</code> shares them with
          a folder of yours.
        </Empty>
      </Card>
    ) : (
      all.map((note) => <Note key={note.id} note={note} onEdit={() => setEditing({ note })} />)
    );
  return (
    <>
      <div className="row spread">
        <Form className="rooms-filters" onSubmit={(value) => setText(value("q"))}>
          <Field label="Search the notes" hideLabel>
            <input
              type="search"
              name="q"
              placeholder="Search by meaning"
              defaultValue={text}
              onChange={({ target }) => target.value || setText("")}
            />
          </Field>
          <Button type="submit">Search</Button>
        </Form>
        {canWrite && (
          <Button onClick={() => setEditing({})}>
            <Plus /> New note
          </Button>
        )}
      </div>
      {text ? (
        <>
          <p className="muted small">The notes that are nearest in meaning, the nearest first.</p>
          <Loaded query={hits}>{({ searchNotes }) => show(searchNotes.map(({ note }) => note))}</Loaded>
        </>
      ) : (
        <>
          <Loaded query={notes}>{show}</Loaded>
          <More pages={notes} />
        </>
      )}
      {editing && <NoteEditor note={editing.note} onClose={() => setEditing(undefined)} />}
    </>
  );
}

function Note({ note, onEdit }: { note: ShownNoteFragment; onEdit: () => void }) {
  const [{ name: room }, { canWrite }] = [useRoom(), useViewer()];
  const [showsHistory, setShowsHistory] = useState(false);
  const { key, version, text, updatedAt, author, memory } = note;
  return (
    <Card
      title={key}
      actions={
        <>
          {version > 1 && (
            <Button small aria-label={`History of ${key}`} onClick={() => setShowsHistory(true)}>
              History
            </Button>
          )}
          {canWrite && (
            <>
              <Button small aria-label={`Edit ${key}`} onClick={onEdit}>
                Edit
              </Button>
              <Action
                danger
                title={`Delete ${key}`}
                lead="Recall no longer finds it, and synced folders lose its file. Its history is kept."
                verb="Delete"
                send={() => write(DELETE, { input: { room, key, expectedVersion: version } })}
              />
            </>
          )}
        </>
      }
    >
      <Markdown>{text ?? ""}</Markdown>
      <div className="row small muted">
        <Person name={author.name} /> <Time at={updatedAt} />
        {memory && <Link to={`/memories/${memory.id}`}>Version {version}</Link>}
      </div>
      {showsHistory && <NoteHistory of={key} onClose={() => setShowsHistory(false)} />}
    </Card>
  );
}
