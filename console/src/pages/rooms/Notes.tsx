import { NotebookText } from "lucide-react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Person, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { useRoom } from "./place";

const NOTES = graphql(`
  query RoomNotes($room: String!, $after: String) {
    notes(room: $room, first: 20, after: $after) {
      nodes {
        id key version text updatedAt
        author { name }
        memory { id }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Notes() {
  const notes = usePages(NOTES, { room: useRoom().name }, (data) => data.notes);
  return (
    <>
      <Loaded query={notes}>
        {(all) =>
          all.length === 0 ? (
            <Card>
              <Empty icon={NotebookText} title="No notes yet">
                Agents keep the room's decisions and context here. <code>mycelium room sync</code> shares them with a
                folder of yours.
              </Empty>
            </Card>
          ) : (
            all.map(({ id, key, version, text, updatedAt, author, memory }) => (
              <Card key={id} title={key}>
                <p className="prose">{text}</p>
                <div className="row small muted">
                  <Person name={author.name} /> <Time at={updatedAt} />
                  {memory && <Link to={`/memories/${memory.id}`}>Version {version}</Link>}
                </div>
              </Card>
            ))
          )
        }
      </Loaded>
      <More pages={notes} />
    </>
  );
}
