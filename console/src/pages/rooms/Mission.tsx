import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Button, Field, Form } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";
import { MentionBox } from "./MentionBox";
import { usePeople } from "./people";
import { type OpenRoom, roomPath } from "./place";

const START = graphql(`
  mutation GiveMission($input: StartMissionInput!) {
    startMission(input: $input) { receipt { ...Verdict } }
  }
`);

const SEATS = 12;

export function Mission({ room, onClose }: { room: OpenRoom; onClose: () => void }) {
  const [start, navigate, viewer, people] = [useMutation(START), useNavigate(), useViewer(), usePeople()];
  const [text, setText] = useState("");
  const box = useRef<HTMLTextAreaElement>(null);
  const members = [...new Set([viewer.name, ...room.members.map(({ person }) => person.name)])];
  const unseated = members.filter((name) => !`${text} `.includes(`@${name} `)).slice(0, SEATS);
  const seat = (name: string) => {
    setText(`${text.trimEnd()} @${name} `.trimStart());
    box.current?.focus();
  };
  const onSuccess = () => {
    onClose();
    navigate(roomPath(room.name));
  };
  return (
    <Dialog title="Give a mission" lead="Whoever you @mention works out one plan with the others." onClose={onClose}>
      <Form
        onSubmit={(value) =>
          start.mutate({ input: { room: room.name, text, protocol: value("protocol") } }, { onSuccess })
        }
      >
        <Field label="Mission" hint="Mention two or more. To take part, mention yourself.">
          <MentionBox
            required
            rows={3}
            box={box}
            value={text}
            onText={setText}
            names={[...new Set([...members, ...people])]}
          />
        </Field>
        <div className="row">
          {unseated.map((name) => (
            <Button key={name} small onClick={() => seat(name)}>
              @{name}
              {name === viewer.name && " (you)"}
            </Button>
          ))}
        </div>
        <Field label="How they decide">
          <select name="protocol">
            <option value="mediated">Mediated: a fair plan is proposed</option>
            <option value="alternating">Alternating: they make offers in turn</option>
          </select>
        </Field>
        <Failure error={start.error} />
        <Button type="submit" look="primary" busy={start.isPending}>
          Start negotiating
        </Button>
      </Form>
    </Dialog>
  );
}
