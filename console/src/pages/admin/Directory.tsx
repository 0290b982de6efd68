import { useId } from "react";
import { useQuery } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ChangeOrgInput } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { Loaded } from "@/ui/states";

const CHANGE = graphql(`
  mutation ChangeTheOrg($input: ChangeOrgInput!) {
    changeOrg(input: $input) { receipt { ...Verdict } }
  }
`);

const NAMES = graphql(`
  query NamesToOffer {
    org {
      teams(first: 500) { nodes { name } }
      people(first: 500) { nodes { name } }
      components(first: 500) { nodes { name } }
    }
  }
`);

export const changeOrg = (input: ChangeOrgInput) => write(CHANGE, { input });

export const lines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

interface NameProps {
  label: string;
  name: string;
  among: "teams" | "people" | "components";
  initial?: string;
}

/** A name input with suggestions. It accepts any text, because a large org has more names than are suggested. */
export function NameField({ label, name, among, initial }: NameProps) {
  const id = useId();
  const names = useQuery(NAMES, {}).data?.org[among].nodes ?? [];
  return (
    <>
      <Field label={label}>
        <input name={name} list={id} defaultValue={initial} autoComplete="off" required />
      </Field>
      <datalist id={id}>
        {names.map((each) => (
          <option key={each.name} value={each.name} />
        ))}
      </datalist>
    </>
  );
}

/** Team checkboxes. Current teams render before the query loads, so that an early submit does not drop them. */
export function TeamChoice({ present = [] }: { present?: string[] }) {
  const box = (name: string) => (
    <label key={name} className="row">
      <input type="checkbox" name="teams" value={name} defaultChecked={present.includes(name)} /> {name}
    </label>
  );
  return (
    <fieldset className="admin-choice">
      <legend>Teams</legend>
      {present.map(box)}
      <Loaded query={useQuery(NAMES, {})}>
        {({ org }) => org.teams.nodes.map(({ name }) => !present.includes(name) && box(name))}
      </Loaded>
    </fieldset>
  );
}
