import { ArrowLeft } from "lucide-react";
import { useEffect, useMemo, useRef, useState } from "react";
import { useSearchParams } from "react-router";
import { Button } from "@/ui/controls";
import { Page } from "@/ui/layout";
import { Callout, Failure } from "@/ui/states";
import { Details } from "./Details";
import { merge, type Patch } from "./graph";
import { Legend } from "./Legend";
import { useOverview, useSelection } from "./loading";
import { Finder } from "./Nodes";
import { hasWebGL, Stage } from "./Stage";
import "./explorer.css";

const AMOUNTS = [100, 500, 2000];
const USUAL = 100;

export default function Explorer() {
  const [params, setParams] = useSearchParams();
  const key = params.get("node") ?? "";
  const [opened, setOpened] = useState<Record<string, Patch[]>>({});
  // A link to a node shows only that node, with no overview. Deselecting it keeps the nodes opened so far.
  const alone = key || (params.get("memories") === "0" && Object.keys(opened).length);
  const amount = AMOUNTS.find((each) => String(each) === params.get("memories")) ?? (alone ? 0 : USUAL);
  const [webGL] = useState(hasWebGL);
  const dimensions = webGL && params.get("view") !== "2d" ? 3 : 2;
  const change = (changes: Record<string, string | number | undefined>, replace = false) => {
    const all = Object.entries({ ...Object.fromEntries(params), ...changes });
    setParams(
      all.filter(([, value]) => value).map(([name, value]): [string, string] => [name, String(value)]),
      { replace },
    );
  };

  const overview = useOverview(amount);
  const selection = useSelection(key);
  const { node, patches } = selection;
  // A node that turns out to be gone has no patches. Patches that were loaded before may still name it.
  if (patches && opened[node?.key ?? key] !== patches) setOpened({ ...opened, [node?.key ?? key]: patches });
  const graph = useMemo(() => {
    const gone = Object.keys(opened).filter((each) => !opened[each]?.length);
    return merge([...overview.patches, ...Object.values(opened).flat()], gone);
  }, [overview.patches, opened]);

  // Selecting a node removes the pressed button, so move the focus to the panel that replaced it.
  const panel = useRef<HTMLElement>(null);
  const pressed = useRef(false);
  useEffect(() => {
    if (pressed.current) panel.current?.focus({ preventScroll: true });
    pressed.current = false;
    panel.current?.scrollTo(0, 0);
  }, [key]);
  const select = (next?: string) => {
    pressed.current = panel.current?.contains(document.activeElement) ?? false;
    if ((next ?? "") !== key) change({ node: next, memories: next ? amount : String(amount), find: undefined });
  };
  const isolate = () => {
    setOpened({});
    change({ memories: 0 }, amount === 0);
  };

  return (
    <Page
      title="Explorer"
      lead={`What the company knows, and who knows it. Drag to ${dimensions === 3 ? "turn" : "move"} it, and pick a node to expand it.`}
      actions={
        <>
          <select
            className="explorer-amount"
            aria-label="Memories to load"
            value={amount}
            onChange={(event) => change({ memories: Number(event.target.value) })}
          >
            {(key || !amount) && <option value={0}>Only what I open</option>}
            {AMOUNTS.map((each) => (
              <option key={each} value={each}>
                Newest {each.toLocaleString("en")} memories
              </option>
            ))}
          </select>
          <Button aria-pressed={dimensions === 3} disabled={!webGL} onClick={() => change({ view: undefined })}>
            3D
          </Button>
          <Button aria-pressed={dimensions === 2} onClick={() => change({ view: "2d" })}>
            2D
          </Button>
        </>
      }
    >
      <Failure error={overview.error} retry={overview.retry} />
      {overview.total === 0 && <Callout>No memories yet. They appear here as agents save what they learn.</Callout>}
      <div className="explorer">
        <div className="explorer-map">
          <Stage
            graph={graph}
            selected={node?.key ?? (key || undefined)}
            dimensions={dimensions}
            loading={overview.loading || selection.isLoading}
            onSelect={select}
          />
          <Legend />
        </div>
        <aside
          ref={panel}
          tabIndex={-1}
          className="explorer-panel stack"
          aria-label={key ? `Selected: ${node?.label ?? key}` : "All nodes"}
        >
          {key ? (
            <>
              <Button look="quiet" small onClick={() => select()}>
                <ArrowLeft /> All nodes
              </Button>
              <Details key={key} graph={graph} selection={selection} onSelect={select} onIsolate={isolate} />
            </>
          ) : (
            <Finder
              graph={graph}
              initialText={params.get("find") ?? ""}
              onText={(find) => change({ find }, true)}
              onSelect={select}
            />
          )}
        </aside>
      </div>
      {!webGL && <p className="muted small">This browser has no WebGL, so the graph is in 2D.</p>}
    </Page>
  );
}
