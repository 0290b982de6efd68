import { useState } from "react";
import { useNavigate } from "react-router";
import { useQuery } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Field, type Values } from "@/ui/controls";
import { lines } from "@/ui/format";

const END = graphql(`
  mutation EndMySession($input: EndSessionInput!) {
    endSession(input: $input) { receipt { ...Verdict } }
  }
`);

const HAND_OFF = graphql(`
  mutation HandOff($input: HandOffInput!) {
    handOff(input: $input) { receipt { ...Verdict } }
  }
`);

const TAKERS = graphql(`
  query PossibleTakers($typed: String!) {
    org {
      people(nameContains: $typed, first: 10) { nodes { name } }
      teams(nameContains: $typed, first: 10) { nodes { name } }
    }
  }
`);

/** What a person can do with an open session of their own. */
export function SessionActions({ id: sessionId, task }: { id: string; task: string }) {
  const navigate = useNavigate();
  const handOff = async (value: Values) => {
    const to = value("kind") === "team" ? { toTeam: value("to") } : { toPerson: value("to") };
    const [nextSteps, deadEnds] = [lines(value("nextSteps")), lines(value("deadEnds"))];
    await write(HAND_OFF, { input: { sessionId, ...to, progress: value("progress"), nextSteps, deadEnds } });
    navigate("/live/handoffs?whose=mine");
  };
  return (
    <div className="row">
      <Action
        title="Hand off this work"
        text="Hand off"
        verb="Offer"
        lead={task}
        keep={`handoff:${sessionId}`}
        send={handOff}
      >
        <Taker />
        <Field label="How far it got">
          <textarea name="progress" rows={3} required />
        </Field>
        <Field label="Next steps (optional)" hint="One on each line.">
          <textarea name="nextSteps" rows={2} />
        </Field>
        <Field label="Dead ends (optional)" hint="One on each line.">
          <textarea name="deadEnds" rows={2} />
        </Field>
      </Action>
      <Action
        danger
        title="End this session"
        verb="End"
        lead={`“${task}” ends for good, with the rest of its run, and its leases are released.`}
        keep={`end:${sessionId}`}
        send={(value) => write(END, { input: { sessionId, summary: value("summary") || null } })}
      >
        <Field label="What came of it (optional)">
          <textarea name="summary" rows={2} />
        </Field>
      </Action>
    </div>
  );
}

function Taker() {
  const [[kind, setKind], [typed, setTyped]] = [useState("person"), useState("")];
  const org = useQuery(TAKERS, { typed }, { keep: true, once: true, quiet: true }).data?.org;
  return (
    <div className="live-pair">
      <Field label="Offer it to">
        <select name="kind" onChange={(event) => setKind(event.target.value)}>
          <option value="person">A person</option>
          <option value="team">A team</option>
        </select>
      </Field>
      <Field label="Name" path={kind === "team" ? "toTeam" : "toPerson"}>
        <input
          name="to"
          required
          list="live-takers"
          autoComplete="off"
          onChange={(event) => setTyped(event.target.value)}
        />
      </Field>
      <datalist id="live-takers">
        {(kind === "team" ? org?.teams : org?.people)?.nodes.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </div>
  );
}
