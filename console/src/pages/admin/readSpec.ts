import { Rejected } from "@/api/write";
import type { ApplyOrgSpecInput } from "@/generated/graphql";

type Shape = "text" | [Shape] | { [field: string]: Shape };

const ENTRY: Record<string, Shape> = { name: "text", formerName: "text", aliases: ["text"] };
const SPEC: Shape = {
  teams: [{ ...ENTRY, people: [ENTRY], components: [{ ...ENTRY, repositories: ["text"], paths: ["text"] }] }],
  people: [ENTRY],
  dependencies: [{ component: "text", dependsOn: "text" }],
};
const REQUIRED = ["teams", "name", "component", "dependsOn"];

/** Checks `given` against `shape`. As in spec files, "x" means `{ name: "x" }`, and `depends_on` `dependsOn`. */
function conform(given: unknown, shape: Shape, path: string[], faults: Rejected["errors"]): unknown {
  const fault = (message: string, at = path) => void faults.push({ path: at, message });
  if (shape === "text") return typeof given === "string" ? given : fault("This must be text in quotes.");
  if (Array.isArray(shape)) {
    if (!Array.isArray(given)) return fault("This must be a list.");
    return given.map((item, n) => conform(item, shape[0], [...path, String(n)], faults));
  }
  const value = typeof given === "string" && "name" in shape ? { name: given } : given;
  const known = Object.keys(shape);
  if (!value || typeof value !== "object" || Array.isArray(value)) {
    return fault(`This must be an object with ${known.join(", ")}.`);
  }
  const fitted: Record<string, unknown> = {};
  for (const [written, item] of Object.entries(value)) {
    const field = written.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
    const [inner, at] = [known.includes(field) && shape[field], [...path, written]];
    if (item === null || field === "$schema") continue;
    if (inner) fitted[field] = conform(item, inner, at, faults);
    else fault(`Only these fields are known here: ${known.join(", ")}.`, at);
  }
  for (const field of known) {
    if (REQUIRED.includes(field) && !(field in fitted)) fault("This is missing.", [...path, field]);
  }
  return fitted;
}

/** Parses an org spec. Reports all structural errors together, which GraphQL would reject before validation. */
export function readSpec(text: string) {
  let parsed: unknown;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new Error(`This is not JSON. ${(error as Error).message}\nFor YAML or TOML, use mycelium org apply.`);
  }
  const faults: Rejected["errors"] = [];
  const spec = conform(parsed, SPEC, [], faults);
  if (faults.length > 0) throw new Rejected(faults);
  return spec as ApplyOrgSpecInput;
}
