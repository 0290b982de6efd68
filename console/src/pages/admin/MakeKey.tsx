// The forms that make a key.
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { Role } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Field, type Values } from "@/ui/controls";
import { midnight } from "@/ui/days";
import { FormDialog } from "@/ui/FormDialog";
import { unsavedKey } from "@/ui/NewKey";
import { NameField } from "./Directory";

const CREATE = graphql(`
  mutation MakeAKey($input: CreateKeyInput!) {
    createKey(input: $input) { receipt { ...Verdict } key }
  }
`);

const ROTATE = graphql(`
  mutation RotateAKey($input: RotateKeyInput!) {
    rotateKey(input: $input) { receipt { ...Verdict } key }
  }
`);

const CREATE_AGENT = graphql(`
  mutation AddANamedAgent($input: CreateAgentInput!) {
    createAgent(input: $input) { receipt { ...Verdict } key }
  }
`);

export const ROLES: Record<Role, [string, string]> = {
  MEMBER: ["Member", "reads and writes"],
  VIEWER: ["Viewer", "reads and flags"],
  CI: ["CI", "attests test runs, and imports in anyone's name"],
  ADMIN: ["Admin", "can reach everything"],
};

/** The roles that a key of each role may give. The server enforces this. */
export const GRANTS: Record<Role, Role[]> = {
  ADMIN: ["MEMBER", "VIEWER", "CI", "ADMIN"],
  MEMBER: ["MEMBER", "VIEWER"],
  CI: ["CI", "VIEWER"],
  VIEWER: [],
};

const OVERLAPS = { 60: "For a minute", 3600: "For an hour", 86400: "For a day" };

/** A date and not a number of days, because a retry gets the first key only if it sends the very same input. */
function Expiry({ otherwise }: { otherwise: string }) {
  return (
    <Field label="Expires on" hint={`Optional. Otherwise it lasts ${otherwise}.`}>
      <input name="expiresAt" type="date" />
    </Field>
  );
}

export function MakeKey({ person }: { person?: string }) {
  const viewer = useViewer();
  const make = async (value: Values) => {
    const input = {
      person: person ?? value("person"),
      role: value("role") as Role,
      label: value("label") || null,
      expiresAt: midnight(value("expiresAt")),
    };
    const { createKey } = await write(CREATE, { input });
    unsavedKey.set({ person: input.person, secret: createKey.key as string });
  };
  const title = person ? `Make a key for ${person}` : "Make a key";
  return (
    <Action verb="Make a key" title={title} keep={`make-key:${person ?? ""}`} send={make}>
      {!person && viewer.isAdmin && <NameField label="Person" name="person" among="people" />}
      {!person && !viewer.isAdmin && (
        <Field label="Person" hint="You, or an agent of yours.">
          <input name="person" defaultValue={viewer.name} required />
        </Field>
      )}
      <Field label="Role">
        <select name="role">
          {GRANTS[viewer.role].map((role) => (
            <option key={role} value={role}>
              {ROLES[role].join(": ")}
            </option>
          ))}
        </select>
      </Field>
      <Field label="Label" hint="Optional. What it is for, such as a laptop.">
        <input name="label" />
      </Field>
      <Expiry otherwise="as long as your own key and your org allow" />
    </Action>
  );
}

export interface Rotation {
  keyId: string;
  person: string;
  title: string;
  lead: string;
}

export function RotateKey({ keyId, person, ...dialog }: Rotation & { onClose: () => void }) {
  const rotate = async (value: Values) => {
    const input = { keyId, overlapSeconds: Number(value("overlapSeconds")), expiresAt: midnight(value("expiresAt")) };
    const { rotateKey } = await write(ROTATE, { input });
    dialog.onClose();
    unsavedKey.set({ person, secret: rotateKey.key as string });
  };
  return (
    <FormDialog {...dialog} verb="Rotate" keep={`rotate:${keyId}`} send={rotate}>
      <Field label="The old key keeps working">
        <select name="overlapSeconds" defaultValue="3600">
          {Object.entries(OVERLAPS).map(([seconds, text]) => (
            <option key={seconds} value={seconds}>
              {text}
            </option>
          ))}
        </select>
      </Field>
      <Expiry otherwise="as long as the old key would have" />
    </FormDialog>
  );
}

/** Makes the agent that a form names and describes, and returns its key. */
export async function makeAgent(value: Values) {
  const input = { name: value("name"), description: value("description") || null };
  const { createAgent } = await write(CREATE_AGENT, { input });
  return { person: input.name, secret: createAgent.key as string };
}

export function AddAgent() {
  const add = async (value: Values) => unsavedKey.set(await makeAgent(value));
  return (
    <Action
      verb="Add"
      text="Add an agent"
      title="Add an agent"
      lead="A named agent has its own key and inbox, and you answer for it."
      keep="add-agent"
      send={add}
    >
      <Field label="Name">
        <input name="name" required />
      </Field>
      <Field label="What it is for" hint="Optional.">
        <input name="description" />
      </Field>
    </Action>
  );
}
