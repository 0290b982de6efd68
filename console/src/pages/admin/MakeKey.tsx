import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { Role } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Secret } from "@/ui/Copy";
import { Button, Field } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { NameField } from "./Directory";

const CREATE = graphql(`
  mutation MakeAKey($input: CreateKeyInput!) {
    createKey(input: $input) { receipt { ...Verdict } key }
  }
`);

const DAY_MS = 86_400_000;
export const ROLES: Record<Role, [string, string]> = {
  MEMBER: ["Member", "reads and writes"],
  VIEWER: ["Viewer", "reads and flags"],
  CI: ["CI", "attests test runs, and imports in anyone's name"],
  ADMIN: ["Admin", "can reach everything"],
};

export interface Made {
  person: string;
  secret: string;
}

/** The roles that a key of each role may give. The server enforces this. */
export const GRANTS: Record<Role, Role[]> = {
  ADMIN: ["MEMBER", "VIEWER", "CI", "ADMIN"],
  MEMBER: ["MEMBER", "VIEWER"],
  CI: ["CI", "VIEWER"],
  VIEWER: [],
};

export function MakeKey({ person, onMade }: { person?: string; onMade: (made: Made) => void }) {
  const viewer = useViewer();
  const make = async (value: (name: string) => string) => {
    const days = Number(value("days"));
    const input = {
      person: person ?? value("person"),
      role: value("role") as Role,
      label: value("label") || null,
      expiresAt: days ? new Date(Date.now() + days * DAY_MS).toISOString() : null,
    };
    const { createKey } = await write(CREATE, { input });
    onMade({ person: input.person, secret: createKey.key as string });
  };
  return (
    <Action verb="Make a key" title={person ? `Make a key for ${person}` : "Make a key"} send={make}>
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
      <Field label="Expires" hint="Never later than your own key, or than your org allows.">
        <select name="days">
          <option value="">As late as possible</option>
          {[7, 30, 90, 365].map((days) => (
            <option key={days} value={days}>
              In {days} days
            </option>
          ))}
        </select>
      </Field>
    </Action>
  );
}

export function NewKey({ person, secret, onClose }: Made & { onClose: () => void }) {
  return (
    <Dialog title={`New key for ${person}`} lead="It works here and with mycelium login." onClose={onClose}>
      <Secret secret={secret} />
      <Button look="primary" onClick={onClose}>
        Done
      </Button>
    </Dialog>
  );
}
