import { ArrowRight, Focus, SearchX } from "lucide-react";
import { Link } from "react-router";
import { Solution } from "@/pages/memory/Solution";
import { Button } from "@/ui/controls";
import { count, words } from "@/ui/format";
import { Badge, Expired, Status, Time } from "@/ui/marks";
import { Empty, Failure, Loading } from "@/ui/states";
import { type Graph, KINDS, neighbours } from "./graph";
import { Mark } from "./Legend";
import type { Selection } from "./loading";
import { Nodes } from "./Nodes";

interface Props {
  graph: Graph;
  selection: Selection;
  onSelect: (key: string) => void;
  onIsolate: () => void;
}

export function Details({ graph, selection, onSelect, onIsolate }: Props) {
  const { node, memory, entry, unfinished, error, refetch } = selection;
  if (selection.isLoading) return <Loading />;
  if (!node) {
    return error ? (
      <Failure error={error} retry={refetch} />
    ) : (
      <Empty icon={SearchX} title="There is no such node">
        It may have been removed, or be private to someone else.
      </Empty>
    );
  }
  return (
    <>
      <div className="stack tight">
        <div className="row muted small">
          <Mark kind={node.kind} /> {memory ? words(memory.kind) : KINDS[node.kind].one}
          {memory && <Status of={memory.status} />}
          <Expired of={node} />
          {entry?.retiredAt && <Badge>Retired</Badge>}
        </div>
        <h2 className="prose">{node.label}</h2>
        {entry && <p className="muted small">{count(entry.memories.totalCount, "memory", "memories")}</p>}
        {memory && (
          <>
            <p className="muted small">
              <Time at={memory.createdAt} /> · {count(memory.reuseCount, "reuse")}
            </p>
            <Solution of={memory} className="explorer-excerpt small" />
          </>
        )}
      </div>
      <div className="row">
        {memory && (
          <Link className="button primary small" to={`/memories/${memory.id}`}>
            Open memory <ArrowRight />
          </Link>
        )}
        <Button small onClick={onIsolate}>
          <Focus /> Start from here
        </Button>
        {unfinished.length > 0 && (
          <Button
            small
            busy={unfinished.some((list) => list.isFetchingNextPage)}
            onClick={() => Promise.all(unfinished.map((list) => list.fetchNextPage()))}
          >
            Load older memories
          </Button>
        )}
      </div>
      <Failure error={error} retry={refetch} />
      {neighbours(graph, node.key).map(([title, nodes]) => (
        <Nodes key={title} title={title} nodes={nodes} onSelect={onSelect} />
      ))}
    </>
  );
}
