import { type CSSProperties, useContext, useState } from "react";
import { Button } from "@/ui/controls";
import { useParameters } from "@/ui/filters";
import { count } from "@/ui/format";
import { Empty } from "@/ui/states";
import { Diagram } from "./Diagram";
import { type Component, teamsOf } from "./org";
import { Scene, Tile } from "./Tile";

/** With more components than this, the map's tiles are too small to read. */
const LEGIBLE = 40;
const DRAWABLE = 300;
const LISTED = 240;
const KEYED_TEAMS = 8;

export function Board({ components }: { components: Component[] }) {
  const { agents, selected, impact } = useContext(Scene);
  const [params, change] = useParameters();
  const team = params.get("team") ?? "";

  const centre = components.find((each) => each.name === selected);
  const reached = params.has("notice") && impact && new Set(impact.map((each) => each.component.name));
  const near = (each: Component) =>
    centre && (each === centre || centre.needs.includes(each.name) || each.needs.includes(centre.name));
  const narrowed = (components.length > LEGIBLE || team) && (reached || centre);
  const shown = components.filter((each) =>
    narrowed ? (reached ? reached.has(each.name) : near(each)) : !team || each.team === team,
  );
  const fits = shown.length <= (matchMedia("(max-width: 600px)").matches ? 6 : LEGIBLE);
  const view = shown.length > DRAWABLE ? "list" : (params.get("view") ?? (fits ? "graph" : "list"));
  const teams = teamsOf(shown);

  return (
    <>
      <div className="row live-tools">
        <select
          aria-label="Team"
          value={team}
          onChange={(event) => change({ team: event.target.value, component: "", notice: "" })}
        >
          <option value="">All teams</option>
          {teamsOf(components).map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <input
          aria-label="Find a component"
          placeholder="Find a component"
          list="live-components"
          onKeyDown={({ key, currentTarget: input }) => {
            const typed = input.value.trim().toLowerCase();
            if (key !== "Enter" || !typed) return;
            const matches = components.filter((each) => each.name.toLowerCase().includes(typed));
            const found = matches.find((each) => each.name.length === typed.length) ?? matches[0];
            change({ component: found?.name ?? input.value, notice: "" });
            input.value = "";
          }}
        />
        <datalist id="live-components">
          {components.map(({ name }) => (
            <option key={name} value={name} />
          ))}
        </datalist>
        <Button
          aria-pressed={view !== "list"}
          disabled={shown.length > DRAWABLE}
          onClick={() => change({ view: "graph" })}
        >
          Graph
        </Button>
        <Button aria-pressed={view === "list"} onClick={() => change({ view: "list" })}>
          List
        </Button>
      </div>
      {!shown.length && <Empty title="This team has no components" />}
      {shown.length > 0 && (view === "list" ? <ByTeam components={shown} /> : <Diagram components={shown} />)}
      <div className="row spread muted small">
        <span>
          {shown.length < components.length && `${shown.length} of `}
          {count(components.length, "component")} · {count(agents.length, "agent")} at work
          {agents.some((each) => each.simulated) && ` (${agents.filter((each) => each.simulated).length} simulated)`}
          {view !== "list" && " · Arrows lead to dependents"}
        </span>
        {view !== "list" && teams.length <= KEYED_TEAMS && (
          <span className="row">
            {teams.map((name) => (
              <TeamName key={name} of={shown.find((each) => each.team === name) as Component} />
            ))}
          </span>
        )}
      </div>
    </>
  );
}

function TeamName({ of }: { of: Component }) {
  return (
    <span className="live-team" style={{ "--mark": of.colour } as CSSProperties}>
      {of.team}
    </span>
  );
}

function ByTeam({ components }: { components: Component[] }) {
  const [limit, setLimit] = useState(LISTED);
  const listed = [...components].sort((a, b) => a.team.localeCompare(b.team)).slice(0, limit);
  return (
    <div className="stack live-teams">
      {[...new Set(listed.map((each) => each.team))].map((team) => {
        const owned = listed.filter((each) => each.team === team);
        return (
          <div key={team} className="stack tight">
            <h2 className="subheading">{team}</h2>
            <div className="live-tiles">
              {owned.map((each) => (
                <Tile key={each.name} component={each} />
              ))}
            </div>
          </div>
        );
      })}
      {components.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit + LISTED)}>
          Show more
        </Button>
      )}
    </div>
  );
}
