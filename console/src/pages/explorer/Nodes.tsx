import { useState } from "react";
import { Button, Field } from "@/ui/controls";
import { Expired } from "@/ui/marks";
import { type Graph, KINDS, type Node } from "./graph";
import { Mark } from "./Legend";

const AT_FIRST = 5;
const THEN = 25;

type OnSelect = (key: string) => void;

export function Nodes({ title, nodes, onSelect }: { title: string; nodes: Node[]; onSelect: OnSelect }) {
  const [shown, setShown] = useState(AT_FIRST);
  if (!nodes.length) return null;
  return (
    <div className="explorer-nodes">
      <h3 className="row spread muted">
        {title} <span>{nodes.length.toLocaleString("en")}</span>
      </h3>
      <ul aria-label={title}>
        {nodes.slice(0, shown).map(({ key, kind, label, expired }) => (
          <li key={key}>
            <button type="button" title={label} onClick={() => onSelect(key)}>
              <Mark kind={kind} /> <span>{label}</span> <Expired of={{ expired }} />
            </button>
          </li>
        ))}
      </ul>
      {nodes.length > shown && (
        <Button look="quiet" small aria-label={`Show more: ${title}`} onClick={() => setShown(shown + THEN)}>
          Show more
        </Button>
      )}
    </div>
  );
}

/** A searchable list of the graph's nodes, most linked first. */
export function Finder({ graph, initialText, onText, onSelect }: FinderProps) {
  // The address follows typing only after a delay, in which Tab and Enter would pick from the unfiltered list.
  const [text, setText] = useState(initialText);
  const found = graph.nodes.filter((node) => node.label.toLowerCase().includes(text.trim().toLowerCase()));
  return (
    <>
      <Field label="Find in this graph">
        <input
          type="search"
          placeholder="A name or a title"
          value={text}
          onChange={({ target }) => {
            setText(target.value);
            onText(target.value);
          }}
        />
      </Field>
      {(["team", "component", "person", "memory"] as const).map((kind) => (
        <Nodes
          key={kind}
          title={KINDS[kind].many}
          nodes={found.filter((node) => node.kind === kind)}
          onSelect={onSelect}
        />
      ))}
      {text && !found.length && (
        <p className="muted small">Nothing in this graph matches. Recall searches every memory.</p>
      )}
    </>
  );
}

interface FinderProps {
  graph: Graph;
  initialText: string;
  onText: (text: string) => void;
  onSelect: OnSelect;
}
