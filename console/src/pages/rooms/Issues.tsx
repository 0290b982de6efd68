import { Plus, X } from "lucide-react";
import { useKept } from "@/api/kept";
import { ownSession } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TalkFragment } from "@/generated/graphql";
import { Button, Field, type Values } from "@/ui/controls";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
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

interface Row {
  name: string;
  /** One on each line. */
  options: string;
}

const BLANK: Row = { name: "", options: "" };

/** The rows of the agenda form, and those of them that have any text. */
export function useIssueRows(talk: TalkFragment) {
  const [rows, setRows] = useKept(`issues:${talk.id}`, [BLANK]);
  return { rows, setRows, filled: rows.filter(({ name, options }) => (name + options).trim()) };
}

export function RaiseIssues({ talk }: { talk: TalkFragment }) {
  const { rows, setRows, filled } = useIssueRows(talk);
  // Blank rows are not sent, so the errors count only the others. A form with no text at all marks its first row.
  const sent = filled.length > 0 ? filled : rows.slice(0, 1);
  const send = async (value: Values) => {
    const issues = (value("nothing") ? [] : sent).map(({ name, options }) => ({
      name,
      options: options.split("\n").flatMap((option) => option.trim() || []),
    }));
    await write(RAISE, { input: { negotiationId: talk.id, issues } });
    setRows(undefined);
  };
  return (
    <WriteForm send={send}>
      <p className="muted small">
        You raise issues once. To add options to an issue on the agenda, use its name. An option that names a
        participant gives them the task.
      </p>
      {rows.map((row, place) => {
        const path = `issues.${sent.indexOf(row)}`;
        const change = (part: Partial<Row>) => setRows(rows.with(place, { ...row, ...part }));
        return (
          <div key={place} className="rooms-issue">
            <div className="rooms-pair">
              <Field label={`Issue ${place + 1}`} path={`${path}.name`}>
                <input
                  autoComplete="off"
                  placeholder="Rollout"
                  value={row.name}
                  onChange={({ target }) => change({ name: target.value })}
                />
              </Field>
              <Field label={`Options for issue ${place + 1}`} hint="One on each line." path={`${path}.options`}>
                <textarea
                  rows={2}
                  placeholder={"All at once\nIn stages"}
                  value={row.options}
                  onChange={({ target }) => change({ options: target.value })}
                />
              </Field>
            </div>
            {rows.length > 1 && (
              <Button
                look="quiet"
                small
                aria-label={`Remove issue ${place + 1}`}
                onClick={() => setRows(rows.toSpliced(place, 1))}
              >
                <X />
              </Button>
            )}
          </div>
        );
      })}
      <FormFailure />
      <div className="row">
        <Submit>Raise issues</Submit>
        <Button onClick={() => setRows([...rows, { ...BLANK }])}>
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
  const left = filled.filter(({ name, options }) => ![name, ...options.split("\n")].every(isRaised));
  return (
    <Unsent
      why="The agenda closed before you raised this."
      text={left.map(({ name, options }) => `${name}\n${options}`.trim()).join("\n\n")}
      onDiscard={() => setRows(undefined)}
    />
  );
}

export function TakeSeat({ talk }: { talk: TalkFragment }) {
  const room = useRoom();
  const join = async (value: Values) =>
    write(JOIN, { input: { sessionId: await ownSession(), room: room.name, position: value("position") } });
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
