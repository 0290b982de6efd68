import { type ChangeEvent, useEffect, useId, useState } from "react";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button, Field, Form } from "@/ui/controls";
import { words } from "@/ui/format";
import { asParams, type Filters, FRESHNESS, KINDS, STATUSES } from "./filters";

const SUGGESTIONS = graphql(`
  query MemoryFilterSuggestions($author: String!, $component: String!) {
    org {
      people(nameContains: $author, first: 10) { nodes { name } }
      components(nameContains: $component, first: 10) { nodes { name } }
    }
    repositories(first: 50) { nodes { project } }
  }
`);

interface Props {
  filters: Filters;
  onChange: (filters: Partial<Filters>) => void;
}

/** A choice applies at once. Typed text applies with Enter or the button, so that half a name is never looked up. */
export function FilterForm({ filters, onChange }: Props) {
  const [draft, setDraft] = useState(filters);
  const [hasFocused, setHasFocused] = useState(false);
  const id = useId();
  useEffect(() => setDraft(filters), [filters]);
  const { author, component } = draft;
  const options = { enabled: hasFocused, once: true, keep: true, quiet: true };
  const known = useQuery(SUGGESTIONS, { author, component }, options).data;
  const suggestions = {
    author: known?.org.people.nodes.map((person) => person.name),
    component: known?.org.components.nodes.map((each) => each.name),
    project: known?.repositories.nodes.map((repository) => repository.project),
  };

  const typed = (name: keyof Filters) => ({
    name,
    value: draft[name],
    onChange: (event: ChangeEvent<HTMLInputElement>) => setDraft({ ...draft, [name]: event.target.value }),
  });
  const choice = (name: keyof Filters, label: string, values: string[]) => (
    <Field label={label}>
      <select name={name} value={draft[name]} onChange={(event) => onChange({ ...draft, [name]: event.target.value })}>
        <option value="">Any</option>
        {values.map((value) => (
          <option key={value} value={value}>
            {words(value)}
          </option>
        ))}
      </select>
    </Field>
  );
  const suggested = (name: keyof typeof suggestions, label: string, placeholder: string) => (
    <>
      <Field label={label}>
        <input
          {...typed(name)}
          list={id + name}
          placeholder={placeholder}
          autoComplete="off"
          onFocus={() => setHasFocused(true)}
        />
      </Field>
      <datalist id={id + name}>
        {suggestions[name]?.map((value) => (
          <option key={value} value={value} />
        ))}
      </datalist>
    </>
  );
  const clear = () => {
    setDraft(filters);
    onChange({ order: filters.order });
  };

  return (
    <Form className="memories-filters" onSubmit={() => onChange(draft)}>
      {choice("status", "Status", STATUSES)}
      {choice("kind", "Kind", KINDS)}
      {choice("freshness", "Code", FRESHNESS)}
      {suggested("author", "Author", "Anyone")}
      {suggested("component", "Component", "Any")}
      {suggested("project", "Repository", "Any")}
      <Field label="File">
        <input {...typed("file")} placeholder="As in src/main.py" autoCapitalize="none" spellCheck={false} />
      </Field>
      <Field label="First day">
        <input {...typed("from")} type="date" max={draft.to} />
      </Field>
      <Field label="Last day">
        <input {...typed("to")} type="date" min={draft.from} />
      </Field>
      <div className="row">
        <Button type="submit">Filter</Button>
        <Button look="quiet" busy={!asParams({ ...draft, order: "" }).size} onClick={clear}>
          Clear
        </Button>
      </div>
    </Form>
  );
}
