import { useId, useState } from "react";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Button, Field, type Values } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { unsavedKey } from "@/ui/NewKey";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { makeAgent } from "../admin/MakeKey";
import { usePeople } from "./people";
import { useRoom } from "./place";
import { SimulatedHint } from "./SimulatedHint";

export const ADD_MEMBER = graphql(`
  mutation AddToRoom($input: AddRoomMemberInput!) {
    addRoomMember(input: $input) { receipt { ...Verdict } }
  }
`);

interface Props {
  onClose: () => void;
  /** Adds a new agent to the room. That is a step of its own, so that the agent's key is shown even if it fails. */
  onMade: (name: string) => void;
}

export function Invite({ onClose, onMade }: Props) {
  const [making, setMaking] = useState(false);
  return (
    <Dialog title={making ? "Make a named agent" : "Add to the room"} onClose={onClose}>
      {making ? (
        <NewAgent onClose={onClose} onMade={onMade} />
      ) : (
        <Existing onClose={onClose} onMake={() => setMaking(true)} />
      )}
    </Dialog>
  );
}

function Existing({ onClose, onMake }: { onClose: () => void; onMake: () => void }) {
  const [room, list] = [useRoom(), useId()];
  const outside = usePeople().filter((name) => !room.members.some(({ person }) => person.name === name));
  return (
    <WriteForm
      keep={`member:${room.id}`}
      send={(value) =>
        write(ADD_MEMBER, { input: { room: room.name, person: value("person"), role: value("role") || null } })
      }
      onSent={onClose}
    >
      <Field label="Person or agent">
        <input name="person" required list={list} autoComplete="off" />
      </Field>
      <datalist id={list}>
        {outside.map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <SimulatedHint />
      <Field label="Role" hint="What they are there for. Optional. To change a member's role, add them again.">
        <input name="role" autoComplete="off" />
      </Field>
      <FormFailure />
      <div className="row spread">
        <Submit>Add member</Submit>
        <Button onClick={onMake}>Make a named agent</Button>
      </div>
    </WriteForm>
  );
}

const focus = (input: HTMLInputElement | null) => input?.focus();

function NewAgent({ onClose, onMade }: Props) {
  const room = useRoom();
  const make = async (value: Values) => {
    const made = await makeAgent(value);
    onClose();
    unsavedKey.set(made);
    onMade(made.person);
  };
  return (
    <WriteForm keep={`agent:${room.id}`} send={make}>
      <Field label="Name" hint="It gets its own key and inbox, and you are responsible for it.">
        <input name="name" required ref={focus} autoComplete="off" placeholder="reviewer" />
      </Field>
      <Field label="What it is for">
        <input name="description" autoComplete="off" />
      </Field>
      <FormFailure />
      <Submit>Make and add</Submit>
    </WriteForm>
  );
}
