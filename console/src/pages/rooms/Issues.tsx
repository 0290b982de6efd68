import { Plus } from "lucide-react";
import { useState } from "react";
import { useAction, useMutation } from "@/api/hooks";
import { ownSession } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TalkFragment } from "@/generated/graphql";
import { Button, Field, Form } from "@/ui/controls";
import { Failure } from "@/ui/states";
import { useRoom } from "./place";

const RAISE = graphql(`
  mutation RaiseIssues($input: RaiseIssuesInput!) {
    raiseIssues(input: $input) { receipt { ...Verdict } }
  }
`);

const JOIN = graphql(`
  mutation TakeSeat($input: JoinRoomInput!) {
    joinRoom(input: $input) { receipt { ...Verdict } }
  }
`);

export function RaiseIssues({ talk }: { talk: TalkFragment }) {
  const raise = useMutation(RAISE);
  const [rows, setRows] = useState([1]);
  const send = (issues: { name: string; options: string[] }[]) =>
    raise.mutate({ input: { negotiationId: talk.id, issues } });
  const submit = (value: (name: string) => string) => {
    const issues = rows.map((row) => ({
      name: value(`issue-${row}`),
      options: value(`options-${row}`)
        .split("\n")
        .map((option) => option.trim())
        .filter(Boolean),
    }));
    send(issues.filter(({ name, options }) => name || options.length > 0));
  };
  return (
    <Form onSubmit={submit}>
      <p className="muted small">
        You raise issues once. To add options to an issue on the agenda, use its name. An option that names a
        participant gives them the task.
      </p>
      {rows.map((row) => (
        <div key={row} className="rooms-pair">
          <Field label={`Issue ${row}`}>
            <input name={`issue-${row}`} required={row === 1} autoComplete="off" placeholder="Rollout" />
          </Field>
          <Field label={`Options for issue ${row}`} hint="One on each line.">
            <textarea name={`options-${row}`} required={row === 1} rows={2} placeholder={"All at once\nIn stages"} />
          </Field>
        </div>
      ))}
      <Failure error={raise.error} />
      <div className="row">
        <Button type="submit" look="primary" busy={raise.isPending}>
          Raise issues
        </Button>
        <Button onClick={() => setRows([...rows, rows.length + 1])}>
          <Plus /> Another issue
        </Button>
        <Button look="quiet" busy={raise.isPending} onClick={() => send([])}>
          Nothing to add
        </Button>
      </div>
    </Form>
  );
}

export function TakeSeat() {
  const room = useRoom();
  const join = useAction(async (position: string) =>
    write(JOIN, { input: { sessionId: await ownSession(), room: room.name, position } }),
  );
  return (
    <Form onSubmit={(value) => join.mutate(value("position"))}>
      <Field label="Your position" hint="As issue=option, most important first. Its options go on the agenda.">
        <input name="position" required autoComplete="off" placeholder="budget=high, scope=full" />
      </Field>
      <Failure error={join.error} />
      <div className="row">
        <Button type="submit" look="primary" busy={join.isPending}>
          Join the negotiation
        </Button>
      </div>
    </Form>
  );
}
