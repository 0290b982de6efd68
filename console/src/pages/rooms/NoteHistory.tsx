import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Dialog } from "@/ui/layout";
import { Markdown } from "@/ui/Markdown";
import { Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { useRoom } from "./place";

const VERSIONS = graphql(`
  query NoteHistory($room: String!, $key: String!, $after: String) {
    noteHistory(room: $room, key: $key, first: 10, after: $after) {
      nodes { version text deleted at author { name } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function NoteHistory({ of: key, onClose }: { of: string; onClose: () => void }) {
  const versions = usePages(VERSIONS, { room: useRoom().name, key }, (data) => data.noteHistory);
  return (
    <Dialog wide title={`History of ${key}`} onClose={onClose}>
      <Loaded query={versions}>
        {(all) => (
          <ol className="list">
            {all.map(({ version, text, deleted, at, author }) => (
              <li key={version} className="stack tight">
                <div className="row small muted">
                  <strong>Version {version}</strong> <Person name={author.name} /> <Time at={at} />
                </div>
                {text ? <Markdown>{text}</Markdown> : <p className="muted">{deleted ? "Deleted." : "Forgotten."}</p>}
              </li>
            ))}
          </ol>
        )}
      </Loaded>
      <More pages={versions} />
    </Dialog>
  );
}
