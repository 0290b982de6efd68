import { useEffect, useState } from "react";
import { keep, kept } from "@/api/kept";
import { request } from "@/api/request";
import { Rejected } from "@/api/write";
import { graphql } from "@/generated";
import { Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { lines } from "@/ui/format";
import { hasTyping } from "@/ui/typing";
import { changeOrg, type Kind, without } from "./Directory";

const PLACES = graphql(`
  query PlacesOfAComponent($name: String!) {
    org { component(name: $name) { repositories paths } }
  }
`);

const LISTS = ["repositories", "paths"] as const;
type Places = Partial<Record<(typeof LISTS)[number], string[]>>;

export interface Entry extends Places {
  id: string;
  name: string;
  aliases: string[];
}

const same = (a: string[] = [], b: string[] = []) => a.join("\n") === b.join("\n");

/** The entry as it was when typing in `form` began, which may be before the dialog was last closed. */
function useStartingPoint(form: string, entry: Entry) {
  const name = `before:${form}`;
  const [before, setBefore] = useState(() => (hasTyping(form) && kept<Entry>(name)) || entry);
  useEffect(() => keep(name, before), [name, before]);
  return [before, setBefore] as const;
}

/** Edits a team, a person or a component. It sends only what was changed, and so undoes nobody else's edit. */
export function EditEntry({ kind, entry, onClose }: { kind: Kind; entry: Entry; onClose: () => void }) {
  const form = `edit:${entry.id}`;
  const [before, setBefore] = useStartingPoint(form, entry);

  // The API replaces these lists whole, so one that someone else has changed is refused once, with its new value.
  const changedPlaces = async (value: Values): Promise<Places> => {
    const changed = LISTS.filter((list) => !same(lines(value(list)), before[list]));
    if (changed.length === 0) return {};
    const now: Places = (await request(PLACES, { name: entry.name }, { quiet: true })).org.component ?? {};
    const clashes = changed.filter((list) => !same(now[list], before[list]) && !same(now[list], lines(value(list))));
    if (clashes.length === 0) return Object.fromEntries(changed.map((list) => [list, lines(value(list))]));
    setBefore({ ...before, ...Object.fromEntries(clashes.map((list) => [list, now[list]])) });
    throw new Rejected(
      clashes.map((list) => ({
        path: [kind, "0", list],
        message: `Not saved. This was changed meanwhile, to:\n${now[list]?.join("\n") || "(none)"}\nSave again to replace that.`,
      })),
    );
  };
  const send = async (value: Values) => {
    const aliases = lines(value("aliases"));
    const edit = {
      name: entry.name,
      renameTo: value("name") === before.name ? null : value("name"),
      addAliases: without(aliases, before.aliases),
      removeAliases: without(before.aliases, aliases),
      ...(await changedPlaces(value)),
    };
    await changeOrg({ [kind]: [edit] });
  };

  const aliasesHint = kind === "people" ? "such as e-mail addresses" : "which work wherever the name does";
  return (
    <FormDialog verb="Save" title={`Edit ${entry.name}`} keep={form} send={send} onClose={onClose}>
      <Field label="Name" path={`${kind}.0.renameTo`} hint="If you change it, the old one stays as an alias.">
        <input name="name" defaultValue={before.name} required />
      </Field>
      <Field label="Aliases" path={`${kind}.0.addAliases`} hint={`Other names, ${aliasesHint}. One on each line.`}>
        <textarea name="aliases" defaultValue={before.aliases.join("\n")} />
      </Field>
      {kind === "components" && <PlaceFields of={before} />}
    </FormDialog>
  );
}

export function PlaceFields({ of = {} }: { of?: Places }) {
  return (
    <>
      <Field
        label="Repositories"
        path="components.0.repositories"
        hint="One address on each line. With none, the paths apply in every repository."
      >
        <textarea name="repositories" spellCheck={false} defaultValue={of.repositories?.join("\n")} />
      </Field>
      <Field
        label="Paths"
        path="components.0.paths"
        hint="One gitignore pattern on each line, such as /billing/. With none, it has all files of its repositories."
      >
        <textarea name="paths" spellCheck={false} defaultValue={of.paths?.join("\n")} />
      </Field>
    </>
  );
}

/** The dialog is rendered outside the list, so that it stays open when someone else's change drops its row. */
export function useEditing(kind: Kind) {
  const [entry, edit] = useState<Entry>();
  return [entry && <EditEntry kind={kind} entry={entry} onClose={() => edit(undefined)} />, edit] as const;
}

export function Aliases({ of }: { of: Entry }) {
  return of.aliases.length > 0 && <span className="muted small prose">also {of.aliases.join(", ")}</span>;
}
