// Parses YAML and JSON as `mycelium org apply` does: every scalar is text, because a team may be named `no` or `007`.
import { type Alias, isAlias, isMap, isScalar, isSeq, LineCounter, type Node, parseAllDocuments, visit } from "yaml";

export interface Mistake {
  /** Counts from 1. A mistake of the whole spec has none. */
  line?: number;
  message: string;
}

/** A value with its line. An empty one is left out, or undefined. */
export type Value = { line: number } & ({ text: string } | { items: Value[] } | { fields: Field[] });

export interface Field {
  key: string;
  line: number;
  value?: Value;
}

const NULLS = ["", "~", "null", "Null", "NULL"];
const LOOKS_LIKE_TOML = /^[ \t]*(\[\[ *["']?teams|["']?teams["']? *=)/m;
/** A few lines of aliases can stand for billions of values. */
const MOST_VALUES = 500_000;

/** Removes what pasting from a web page or an editor adds, keeping the line numbers. */
const cleaned = (text: string) =>
  text
    .replace(/^\ufeff+/, "")
    .replace(/\r\n?/g, "\n")
    .replaceAll("\xa0", " ")
    .replace(/^```\w*(\n.*\n)```\s*$/s, "$1");

/** Returns the text's non-empty documents, or null if its syntax is wrong. Adds what it finds to `mistakes`. */
export function parseYaml(text: string, mistakes: Mistake[]): Value[] | null {
  if (LOOKS_LIKE_TOML.test(text)) {
    mistakes.push({ message: "This is TOML. Write YAML or JSON here, or give the file to mycelium org apply." });
    return null;
  }
  const lineCounter = new LineCounter();
  const lineAt = (offset = 0) => lineCounter.linePos(offset).line;
  const options = { schema: "failsafe", uniqueKeys: false, prettyErrors: false, lineCounter };
  const documents = parseAllDocuments(cleaned(text), options);
  const targets = new Map<Alias, Node>();
  let size = 0;

  function convert(node: unknown): Value | undefined {
    if (++size > MOST_VALUES) throw new RangeError();
    if (isAlias(node)) return convert(targets.get(node));
    const line = lineAt((node as Node | null)?.range?.[0]);
    if (isSeq(node)) return { line, items: node.items.flatMap((item) => convert(item) ?? []) };
    if (isScalar(node)) {
      const text = node.source ?? "";
      return node.type === "PLAIN" && NULLS.includes(text) ? undefined : { line, text };
    }
    if (!isMap(node)) return undefined;
    const [own, merged] = [new Map<string, Field>(), [] as Field[]];
    for (const pair of node.items) {
      const [key, value] = [convert(pair.key), convert(pair.value)];
      if (!key || !("text" in key)) continue;
      if (key.text === "<<") merged.push(...listOf(value).flatMap((other) => ("fields" in other ? other.fields : [])));
      else if (!own.has(key.text)) own.set(key.text, { key: key.text, line: key.line, value });
      else mistakes.push({ line: key.line, message: `'${key.text}' is given twice. Is a \`-\` or a \`---\` missing?` });
    }
    for (const field of merged) if (!own.has(field.key)) own.set(field.key, field);
    return { line, fields: [...own.values()] };
  }

  for (const document of documents) {
    // The parser's later errors mostly follow from its first.
    for (const { pos, message } of document.errors.slice(0, 1)) {
      mistakes.push({ line: lineAt(pos[0]), message: `This is neither YAML nor JSON: ${message}.` });
    }
    const anchors = new Map<string, Node>();
    visit(document, {
      Value: (_, node) => void (node.anchor && anchors.set(node.anchor, node)),
      Alias: (_, alias) => {
        const target = anchors.get(alias.source);
        if (target) targets.set(alias, target);
        else
          mistakes.push({ line: lineAt(alias.range?.[0]), message: `No anchor &${alias.source} comes before this.` });
      },
    });
  }
  if (mistakes.length > 0) return null;
  try {
    return documents.flatMap((document) => convert(document.contents) ?? []);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    mistakes.push({ message: "This spec is too large, or one of its aliases contains itself." });
    return null;
  }
}

/** A single value counts as a list of one. */
export const listOf = (value?: Value): Value[] => (!value ? [] : "items" in value ? value.items : [value]);
