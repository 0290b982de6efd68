import { Plus } from "lucide-react";
import { useState } from "react";
import { useKept } from "@/api/kept";
import { ownSession } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TalkFragment } from "@/generated/graphql";
import { Button, Field, type Values } from "@/ui/controls";
import { lines } from "@/ui/format";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { BLANK, IssueFields, textOf } from "./IssueFields";
import { useRoom } from "./place";
import { Unsent } from "./Unsent";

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

/** The rows of the agenda form, and those of them that have any text. */
export function useIssueRows(talk: TalkFragment) {
  const [rows, setRows] = useKept(`issues:${talk.id}`, [BLANK]);
  return { rows, setRows, filled: rows.filter((row) => textOf(row).length > 0) };
}

export function RaiseIssues({ talk }: { talk: TalkFragment }) {
  const { rows, setRows, filled } = useIssueRows(talk);
  const [hasAdded, setHasAdded] = useState(false);
  // Blank rows are not sent, so the errors count only the others. A form with no text at all marks its first row.
  const sent = filled.length > 0 ? filled : rows.slice(0, 1);
  const send = async (value: Values) => {
    const issues = (value("nothing") ? [] : sent).map(({ name, options, after, files }) => ({
      name,
      options: lines(options),
      after: lines(after),
      files: lines(files),
    }));
    await write(RAISE, { input: { negotiationId: talk.id, issues } });
    setRows(undefined);
  };
  const addRow = () => {
    setRows([...rows, { ...BLANK }]);
    setHasAdded(true);
  };
  return (
    <WriteForm send={send}>
      <p className="muted small">
        You raise issues once. To add options to an issue on the agenda, use its name. An option that names a
        participant gives them the task.
      </p>
      {rows.map((row, place) => (
        <IssueFields
          key={place}
          row={row}
          number={place + 1}
          path={`issues.${sent.indexOf(row)}`}
          autoFocus={hasAdded}
          onChange={(changed) => setRows(rows.with(place, changed))}
          onRemove={rows.length > 1 ? () => setRows(rows.toSpliced(place, 1)) : undefined}
        />
      ))}
      <FormFailure />
      <div className="row">
        <Submit>Raise issues</Submit>
        <Button onClick={addRow}>
          <Plus /> Another issue
        </Button>
        {filled.length === 0 && (
          <Submit look="quiet" name="nothing" value="yes">
            Nothing to add
          </Submit>
        )}
      </div>
    </WriteForm>
  );
}

/** What was in the agenda form when the agenda closed, unless it is on the agenda. */
export function UnraisedIssues({ talk }: { talk: TalkFragment }) {
  const { setRows, filled } = useIssueRows(talk);
  const raised = talk.issues.flatMap(({ name, options }) => [name, ...options]).map((text) => text.toLowerCase());
  const isRaised = (text: string) => !text.trim() || raised.includes(text.trim().toLowerCase());
  const left = filled.filter(({ name, options }) => ![name, ...lines(options)].every(isRaised));
  return (
    <Unsent
      why="The agenda closed before you raised this."
      text={left.map((row) => textOf(row).join("\n")).join("\n\n")}
      onDiscard={() => setRows(undefined)}
    />
  );
}

export function TakeSeat({ talk }: { talk: TalkFragment }) {
  const room = useRoom();
  const join = async (value: Values) => {
    const input = { sessionId: await ownSession(), room: room.name, position: value("position") };
    return write(JOIN, { input }, { subject: talk.id });
  };
  return (
    <WriteForm keep={`position:${talk.id}`} send={join}>
      <Field label="Your position" hint="As issue=option, most important first. Its options go on the agenda.">
        <input name="position" required autoComplete="off" placeholder="budget=high, scope=full" />
      </Field>
      <FormFailure />
      <div className="row">
        <Submit>Join the negotiation</Submit>
      </div>
    </WriteForm>
  );
}
