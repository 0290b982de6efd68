import { Bot, Check } from "lucide-react";
import { type CSSProperties, createContext, useContext } from "react";
import { Link, useSearchParams } from "react-router";
import type { AgentAtWorkFragment, ImpactQuery, NoticeReachQuery } from "@/generated/graphql";
import { count } from "@/ui/format";
import { TONES } from "@/ui/marks";
import { type Component, isOn } from "./org";

/** The tiles' changing state. It is a context so that an update does not recompute the diagram's layout. */
export const Scene = createContext<{
  agents: AgentAtWorkFragment[];
  selected: string | null;
  notice?: NoticeReachQuery["notice"];
  impact?: ImpactQuery["impact"];
}>({ agents: [], selected: null });

export function Tile({ component: { name, team, colour } }: { component: Component }) {
  const { agents, selected, notice, impact } = useContext(Scene);
  const [params] = useSearchParams();
  const to = new URLSearchParams([...params].filter(([key]) => key !== "notice"));
  to.set("component", name);

  const here = agents.filter((agent) => isOn(agent, name));
  const chain = impact?.find((each) => each.component.name === name)?.chain;
  const acknowledged = new Set(notice?.done.nodes.map((each) => each.person.name));
  const settled = here.length > 0 && here.every((agent) => acknowledged.has(agent.person.name));
  const state = chain && (chain.length === 1 ? "Changes" : settled ? "Acknowledged" : "Reached");
  const people = [...new Set(here.map((agent) => agent.person.name))].join(", ");
  const look = chain && notice ? `lit ${TONES[notice.severity]}` : impact ? "aside" : "";

  return (
    <Link
      className={`live-tile nopan ${look}`}
      to={`/live?${to}`}
      aria-current={name === selected || undefined}
      title={`${name}, owned by ${team}`}
      style={{ "--mark": colour, "--step": chain?.length } as CSSProperties}
    >
      <strong>{name}</strong>
      {here.length ? (
        <span className="live-working">
          <Bot role="img" aria-label={`${count(here.length, "agent")} at work:`} /> {people}
        </span>
      ) : (
        <span className="muted">{team}</span>
      )}
      {state && (
        <span className={`live-flag ${state === "Acknowledged" ? "good" : ""}`}>
          {state === "Acknowledged" && <Check />} {state}
        </span>
      )}
    </Link>
  );
}
