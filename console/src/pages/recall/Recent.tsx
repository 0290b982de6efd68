import { Plus, Search } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Save } from "@/pages/memory/Save";
import { Button } from "@/ui/controls";
import { words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, MemoryLink, Person, Status, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";

const EXAMPLES = [
  "Riders get charged twice when a payment is retried",
  "asyncpg: prepared statement does not exist",
  "Our Kafka consumer keeps rebalancing",
  "The broker crashes when every bike reconnects at once",
];

const RECENT = graphql(`
  query RecentMemories($after: String) {
    memories(first: 15, after: $after) {
      nodes { id kind title expired status createdAt author { name } supersededBy { id } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Recent() {
  const { isDemo } = useViewer();
  const pages = usePages(RECENT, {}, (result) => result.memories);
  return (
    <>
      {isDemo && (
        <nav className="row" aria-label="Example searches">
          <span className="muted small">Try</span>
          {EXAMPLES.map((q) => (
            <Link key={q} className="button small" to={`?${new URLSearchParams({ q })}`}>
              <Search /> {q}
            </Link>
          ))}
        </nav>
      )}
      <Card
        title="Recent memories"
        actions={
          <Link className="small" to="/memories">
            Filter all memories
          </Link>
        }
      >
        <Loaded query={pages}>
          {(memories) =>
            memories.length ? (
              <ul className="list">
                {memories.map((memory) => (
                  <li key={memory.id} className="row spread recall-recent">
                    <MemoryLink memory={memory} />
                    <span className="row small muted">
                      {memory.kind !== "FIX" && <Badge tone="info">{words(memory.kind)}</Badge>}
                      {memory.supersededBy.length > 0 && <Badge tone="bad">Superseded</Badge>}
                      {memory.status !== "CLAIMED" && <Status of={memory.status} />}
                      <Person name={memory.author.name} />
                      <Time at={memory.createdAt} />
                    </span>
                  </li>
                ))}
              </ul>
            ) : (
              <Empty title="Nothing is remembered yet">
                Agents save what they solve. <code>mycelium init</code> imports a repository's past fixes.
              </Empty>
            )
          }
        </Loaded>
        <More pages={pages} />
      </Card>
    </>
  );
}

export function SaveButton() {
  const [open, setOpen] = useState(false);
  if (!useViewer().canWrite) return null;
  return (
    <>
      <Button onClick={() => setOpen(true)}>
        <Plus /> Save a memory
      </Button>
      {open && <Save onClose={() => setOpen(false)} />}
    </>
  );
}
