// Turns a spec's text into the API's input, by the rules of `adapters/importers/org/spec.py`.
import { suggestionList } from "graphql/jsutils/suggestionList";
import type { InputError } from "@/api/write";
import type { ApplyOrgSpecInput } from "@/generated/graphql";
import { listOf, type Mistake, parseYaml, type Value } from "./parseYaml";

export type OrgSpec = Pick<ApplyOrgSpecInput, "teams" | "people" | "dependencies">;

interface Mapping {
  what: string;
  fields: Record<string, "text" | "required" | "texts" | Mapping>;
}

const ENTRY = { name: "required", formerName: "text", aliases: "texts" } as const;
const PERSON: Mapping = { what: "A person", fields: ENTRY };
const COMPONENT: Mapping = { what: "A component", fields: { ...ENTRY, repositories: "texts", paths: "texts" } };
const TEAM: Mapping = { what: "A team", fields: { ...ENTRY, people: PERSON, components: COMPONENT } };
const DEPENDENCY: Mapping = { what: "A dependency", fields: { component: "required", dependsOn: "required" } };
const SPEC: Mapping = { what: "A spec", fields: { teams: TEAM, people: PERSON, dependencies: DEPENDENCY } };

/** `depends_on` means `dependsOn`, and `Name` means `name`. */
const camel = (key: string) =>
  /^[a-z][A-Za-z]*$/.test(key) ? key : key.toLowerCase().replace(/(?<=.)_(\w)/g, (_, letter) => letter.toUpperCase());

/** Reads values, and notes each mistake, and the line of each path of the result. */
class Reader {
  readonly mistakes: Mistake[] = [];
  readonly lines = new Map<string, number>();

  refuse(line: number | undefined, message: string) {
    this.mistakes.push({ line, message });
  }

  /** A misspelt field is read as the one that it resembles, so that its other mistakes show, and no false ones. */
  fieldsOf(value: Value, { what, fields }: Mapping): Map<string, Value | undefined> {
    if ("text" in value && "name" in fields) return new Map([["name", value]]);
    if (!("fields" in value)) {
      this.refuse(value.line, `${what} must be a mapping.`);
      return new Map();
    }
    const known = Object.keys(fields);
    const given = new Map(value.fields.map((field) => [camel(field.key), field.value]));
    for (const { key, line, value: inner } of value.fields) {
      if (known.includes(camel(key)) || key === "$schema") continue;
      const meant = suggestionList(key, known).find((name) => !given.has(name));
      if (meant) given.set(meant, inner);
      const hint = meant ? ` Did you mean ${meant}?` : "";
      this.refuse(line, `${what} has '${key}', but may only have ${known.join(", ")}.${hint}`);
    }
    return given;
  }

  text(value: Value | undefined, what: string, path: string): string {
    if (!value) return "";
    this.lines.set(path, value.line);
    if ("text" in value) return value.text.trim();
    this.refuse(value.line, `${what} must be text.`);
    return "";
  }

  mappings(values: Value[], shape: Mapping, path: string) {
    return values.map((value, n) => this.mapping(value, shape, `${path}.${n}`));
  }

  mapping(value: Value, shape: Mapping, path: string): Record<string, unknown> {
    this.lines.set(path, value.line);
    const given = this.fieldsOf(value, shape);
    const read: Record<string, unknown> = {};
    for (const [key, kind] of Object.entries(shape.fields)) {
      const [inner, at] = [given.get(key), `${path}.${key}`];
      if (typeof kind === "object") read[key] = this.mappings(listOf(inner), kind, at);
      else if (kind === "texts") {
        const filled = listOf(inner).filter((item) => !("text" in item) || item.text.trim());
        read[key] = filled.map((item, n) => this.text(item, `Each of \`${key}\``, `${at}.${n}`));
      } else {
        read[key] = this.text(inner, `\`${key}\``, at) || (kind === "text" ? null : "");
        const isReported = inner ? !("text" in inner) : !("fields" in value);
        if (read[key] === "" && !isReported) this.refuse(value.line, `\`${key}\` is missing.`);
      }
    }
    return read;
  }

  spec(text: string): OrgSpec | undefined {
    const documents = parseYaml(text, this.mistakes)?.map((document) => this.fieldsOf(document, SPEC));
    if (!documents) return undefined;
    const all = (key: string) => documents.flatMap((document) => listOf(document.get(key)));
    const lists = Object.entries(SPEC.fields).map(([key, of]) => [key, this.mappings(all(key), of as Mapping, key)]);
    const teams = documents.flatMap((document) => document.get("teams") ?? []);
    if (teams.length > 0 && teams.every((list) => "items" in list)) return Object.fromEntries(lists);
    this.refuse(teams.find((list) => !("items" in list))?.line, "A spec needs a list of teams.");
    return undefined;
  }
}

/** Reads as much as it can, so that the server can check the rest. Only a spec with no mistake may be applied. */
export function readSpec(text: string) {
  const reader = new Reader();
  const spec = reader.spec(text);
  const lineOf = (path: string[]): number | undefined =>
    reader.lines.get(path.join(".")) ?? (path.length > 0 ? lineOf(path.slice(0, -1)) : undefined);

  /** The text's own mistakes and those that the server found in `spec`, in order of line. */
  const mistakesWith = (errors: InputError[]): Mistake[] => {
    // The text's own already cover a missing name, and may be why the spec as a whole is refused.
    const follows = ({ code, path }: InputError) =>
      reader.mistakes.length > 0 &&
      (code === "EMPTY" || path.length === 0 || path.reduce<unknown>((at, step) => Object(at)[step], spec) === "");
    const found = errors
      .filter((error) => !follows(error))
      .map(({ path, message }) => ({ line: lineOf(path), message }));
    const distinct = new Map([...reader.mistakes, ...found].map((each) => [`${each.line} ${each.message}`, each]));
    return [...distinct.values()].sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  };
  return { spec, mistakesWith };
}
