import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TasksFragment } from "@/generated/graphql";
import { Button, Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { roomPath } from "@/ui/paths";
import { MentionBox, typeInto } from "./MentionBox";
import { usePeople } from "./people";
import type { OpenRoom } from "./place";
import { SimulatedHint } from "./SimulatedHint";

const START = graphql(`
  mutation GiveMission($input: StartMissionInput!) {
    startMission(input: $input) { receipt { ...Verdict } }
  }
`);

const PROTOCOLS = graphql(`
  query InstalledProtocols { negotiationProtocols { name } }
`);

const BUILT_IN = new Map([
  ["mediated", "Mediated: a fair plan is proposed"],
  ["alternating", "Alternating: they make offers in turn"],
]);

const SEATS = 12;

/** The default text for renegotiating a plan: mentions of its active parties, then its topic. */
function missionFor({ agreedBy, topic }: TasksFragment): string {
  const mentions = agreedBy.filter(({ active }) => active).map(({ name }) => `@${name}`);
  return `${mentions.join(" ")}: ${topic}`;
}

/** Opens a negotiation: a new one or, with `plan`, one whose agreement replaces that plan. */
export function Mission({ room, plan, onClose }: { room: OpenRoom; plan?: TasksFragment; onClose: () => void }) {
  const [navigate, viewer, people] = [useNavigate(), useViewer(), usePeople()];
  const [text, setText] = useState(plan ? missionFor(plan) : "");
  const box = useRef<HTMLTextAreaElement>(null);
  const protocols = useQuery(PROTOCOLS, {}).data?.negotiationProtocols.map(({ name }) => name) ?? [...BUILT_IN.keys()];
  const members = [...new Set([viewer.name, ...room.members.map(({ person }) => person.name)])];
  const unseated = members
    .filter((name) => !`${text} `.replace(/[,:;]?\s/g, " ").includes(`@${name} `))
    .slice(0, SEATS);
  const seat = (name: string) => {
    const end = text.trimEnd().length;
    if (plan) typeInto(box.current, `@${name} `, 0);
    else typeInto(box.current, `${end ? " " : ""}@${name} `, end, text.length);
  };
  const start = async (value: (name: string) => string) => {
    await write(START, { input: { room: room.name, text, renegotiatesPlanId: plan?.id, protocol: value("protocol") } });
    navigate(roomPath(room.name));
  };
  return (
    <FormDialog
      title={plan ? "Renegotiate the plan" : "Give a mission"}
      lead={
        plan
          ? "The plan stays in force until a new one is agreed. Finished tasks stay finished."
          : "Whoever you @mention works out one plan with the others."
      }
      verb="Start negotiating"
      keep={`mission:${plan?.id ?? room.id}`}
      send={start}
      onClose={onClose}
    >
      <Field
        label="Mission"
        hint={
          plan
            ? "While the plan has open tasks, everyone who agreed to it needs a seat."
            : "Mention two or more. To take part, mention yourself."
        }
      >
        <MentionBox
          name="text"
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
      <SimulatedHint />
      <Field label="How they decide">
        <select name="protocol">
          {protocols.map((name) => (
            <option key={name} value={name}>
              {BUILT_IN.get(name) ?? name}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
