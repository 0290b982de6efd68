// What the forms for teams, people and components share.
import { type InputHTMLAttributes, useId, useState } from "react";
import { useQuery } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ChangeOrgInput } from "@/generated/graphql";
import { ErrorsAt, Field } from "@/ui/controls";
import { Loaded } from "@/ui/states";
import { useTeams } from "@/ui/teams";

const CHANGE = graphql(`
  mutation ChangeTheOrg($input: ChangeOrgInput!) {
    changeOrg(input: $input) { receipt { ...Verdict } }
  }
`);

const SUGGESTIONS = graphql(`
  query NamesToSuggest($part: String!, $teams: Boolean! = false, $people: Boolean! = false, $components: Boolean! = false) {
    org {
      teams(first: 20, nameContains: $part) @include(if: $teams) { nodes { name } }
      people(first: 20, nameContains: $part) @include(if: $people) { nodes { name } }
      components(first: 20, nameContains: $part) @include(if: $components) { nodes { name } }
    }
  }
`);

export type Kind = "teams" | "people" | "components";

export const changeOrg = (input: ChangeOrgInput) => write(CHANGE, { input });

interface NameProps extends InputHTMLAttributes<HTMLInputElement> {
  label: string;
  hint?: string;
  path?: string;
  among: Kind;
}

/** An input that suggests the names which contain what has been typed. */
export function NameField({ label, hint, path, among, ...input }: NameProps) {
  const id = useId();
  const [part, setPart] = useState("");
  const found = useQuery(SUGGESTIONS, { part, [among]: true }, { keep: true, once: true, quiet: true });
  return (
    <>
      <Field label={label} hint={hint} path={path}>
        <input list={id} autoComplete="off" required onChange={(event) => setPart(event.target.value)} {...input} />
      </Field>
      <datalist id={id}>
        {found.data?.org[among]?.nodes.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

/** Team checkboxes. Current teams render before the query loads, so that an early submit does not drop them. */
export function TeamChoice({ present = [] }: { present?: string[] }) {
  // Each has a name of its own, so that only the boxes that were touched are kept.
  const box = (name: string) => (
    <label key={name} className="row">
      <input type="checkbox" name={`team:${name}`} value={name} defaultChecked={present.includes(name)} /> {name}
    </label>
  );
  return (
    <fieldset className="admin-choice">
      <legend>Teams</legend>
      <ErrorsAt path="people.0.joinTeams" label="Teams" />
      {present.map(box)}
      <Loaded query={useTeams()}>{(teams) => teams.map(({ name }) => !present.includes(name) && box(name))}</Loaded>
    </fieldset>
  );
}

/** Returns only the checkboxes that changed, so that a concurrent edit to other teams is not overwritten. */
export function teamChanges(data: FormData, present: string[] = []) {
  const ticked = [...data].flatMap(([name, team]) => (name.startsWith("team:") ? [String(team)] : []));
  return { joinTeams: without(ticked, present), leaveTeams: without(present, ticked) };
}

export const without = (all: string[], unwanted: string[]) => all.filter((each) => !unwanted.includes(each));
