import { useId, useState } from "react";
import { useAction, useMutation } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Secret } from "@/ui/Copy";
import { Button, Field, Form } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";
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
  const [room, add, list] = [useRoom(), useMutation(ADD_MEMBER), useId()];
  const outside = usePeople().filter((name) => !room.members.some(({ person }) => person.name === name));
  return (
    <Form
      onSubmit={(value) =>
        add.mutate(
          { input: { room: room.name, person: value("person"), role: value("role") || null } },
          { onSuccess: onClose },
        )
      }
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
      <Field label="Role" hint="What they are there for. Optional.">
        <input name="role" autoComplete="off" />
      </Field>
      <Failure error={add.error} />
      <div className="row spread">
        <Button type="submit" look="primary" busy={add.isPending}>
          Add member
        </Button>
        <Button onClick={onMake}>Make a named agent</Button>
      </div>
    </Form>
  );
}

const focus = (input: HTMLInputElement | null) => input?.focus();

function NewAgent({ onClose }: { onClose: () => void }) {
  const room = useRoom();
  // Separate from the action's result, because the key must be shown even if adding the agent to the room fails.
  const [key, setKey] = useState<string | null>();
  const make = useAction(async (input: { name: string; description: string | null }) => {
    setKey((await write(CREATE_AGENT, { input })).createAgent.key);
    await write(ADD_MEMBER, { input: { room: room.name, person: input.name } });
  });
  if (key) {
    return (
      <>
        <Secret secret={key} />
        <Failure error={make.error} />
        <div className="row">
          <Button look="primary" autoFocus onClick={onClose}>
            Done
          </Button>
        </div>
      </>
    );
  }
  return (
    <Form onSubmit={(value) => make.mutate({ name: value("name"), description: value("description") || null })}>
      <Field label="Name" hint="It gets its own key and inbox, and you are responsible for it.">
        <input name="name" required ref={focus} autoComplete="off" placeholder="reviewer" />
      </Field>
      <Field label="What it is for">
        <input name="description" autoComplete="off" />
      </Field>
      <Failure error={make.error} />
      <Button type="submit" look="primary" busy={make.isPending}>
        Make and add
      </Button>
    </Form>
  );
}
