import { useEffect, useReducer } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { TurnFragment } from "@/generated/graphql";
import { ago } from "@/ui/format";
import { negotiationPath } from "@/ui/paths";
import { Loaded } from "@/ui/states";
import { Entry } from "./Entry";
import { Group } from "./Group";

graphql(`
  fragment Turn on Negotiation { id topic deadline room { name } seats { person { name } } }
`);

const TURNS = graphql(`
  query MyTurns($after: String) {
    negotiations(awaitingMe: true, first: 20, after: $after) {
      nodes { ...Turn }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

/** The inbox's first group. It alone shows that the page is loading, or cannot reach the server. */
export function Turns() {
  const pages = usePages(TURNS, {}, (result) => result.negotiations);
  return (
    <Loaded query={pages}>
      {(turns) => (
        <Group title="Your turn" lead="Silence means no deal. Make the move, or leave it to your agent." pages={pages}>
          {turns.map((turn) => (
            <TurnEntry key={turn.id} of={turn} />
          ))}
        </Group>
      )}
    </Loaded>
  );
}

export function TurnEntry({ of }: { of: TurnFragment }) {
  const to = negotiationPath(of.room.name, of.id);
  const people = [...new Set(of.seats.map((seat) => seat.person.name))].join(", ");
  return (
    <Entry
      kind="Your turn"
      tone="warn"
      title={of.topic}
      text={`Between ${people}`}
      to={to}
      when={of.deadline && <Deadline at={of.deadline} />}
      action={
        <Link className="button small primary" to={to} aria-label={`Move: ${of.topic}`}>
          Move
        </Link>
      }
    />
  );
}

function Deadline({ at }: { at: string }) {
  const [, tick] = useReducer((ticks: number) => ticks + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, 15_000);
    return () => clearInterval(timer);
  }, []);
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      Due {Date.parse(at) - Date.now() < 60_000 ? "within a minute" : ago(at)}
    </time>
  );
}
