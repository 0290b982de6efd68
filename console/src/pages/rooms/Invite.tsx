import { useId, useState } from "react";
import { useMutation } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Secret } from "@/ui/Copy";
import { Button, Field, type Values } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { usePeople } from "./people";
import { useRoom } from "./place";
import { SimulatedHint } from "./SimulatedHint";

export const ADD_MEMBER = graphql(`
  mutation AddToRoom($input: AddRoomMemberInput!) {
    addRoomMember(input: $input) { receipt { ...Verdict } }
  }
`);

const CREATE_AGENT = graphql(`
  mutation MakeNamedAgent($input: CreateAgentInput!) {
    createAgent(input: $input) { receipt { ...Verdict } key }
  }
`);

export function Invite({ onClose }: { onClose: () => void }) {
  const [making, setMaking] = useState(false);
  return (
    <Dialog title={making ? "Make a named agent" : "Add to the room"} onClose={onClose}>
      {making ? <NewAgent onClose={onClose} /> : <Existing onClose={onClose} onMake={() => setMaking(true)} />}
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

function NewAgent({ onClose }: { onClose: () => void }) {
  const [room, add] = [useRoom(), useMutation(ADD_MEMBER)];
  // Adding is a step of its own, so that the key is shown even if it fails, and a retry makes no second agent.
  const [key, setKey] = useState<string | null>();
  const make = async (value: Values) => {
    const input = { name: value("name"), description: value("description") || null };
    setKey((await write(CREATE_AGENT, { input })).createAgent.key);
    add.mutate({ input: { room: room.name, person: input.name } });
  };
  if (key) {
    return (
      <>
        <Secret secret={key} />
        <Failure error={add.error} />
        <div className="row">
          <Button look="primary" autoFocus onClick={onClose}>
            Done
          </Button>
          {add.isError && <Button onClick={() => add.mutate(add.variables)}>Add it to the room</Button>}
        </div>
      </>
    );
  }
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
