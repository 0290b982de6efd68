import { request } from "@/api/request";
import { graphql } from "@/generated";
import type { PreviewTheSpecQuery } from "@/generated/graphql";
import { readSpec } from "./readSpec";

const PREVIEW = graphql(`
  query PreviewTheSpec($teams: [TeamInput!]!, $people: [PersonInput!], $dependencies: [DependencyInput!]) {
    previewOrgSpec(teams: $teams, people: $people, dependencies: $dependencies) {
      directoryVersion
      differences { kind subject name summary }
      problems { code path message }
    }
  }
`);

/** An edited spec, and the org's own spec at the time that the editing began. */
export interface Draft {
  text: string;
  loaded: string;
}

type Difference = PreviewTheSpecQuery["previewOrgSpec"]["differences"][number];

const whatChanges = ({ subject, name, kind }: Difference) => `${subject} ${kind} ${name}`;

/** What applying the spec as it was loaded would change: exactly what others have done since, in reverse. */
async function reversals(loaded: string): Promise<Set<string>> {
  const { spec } = readSpec(loaded);
  const found = spec ? (await request(PREVIEW, spec, { quiet: true })).previewOrgSpec.differences : [];
  return new Set(found.map(whatChanges));
}

/** Finds all of a draft's mistakes or, if it has none, the changes that it would make. */
export async function preview({ text, loaded }: Draft) {
  const { spec, mistakesWith } = readSpec(text);
  const seen = spec && (await request(PREVIEW, spec)).previewOrgSpec;
  const mistakes = mistakesWith(seen?.problems ?? []);
  if (!seen || mistakes.length > 0) return { mistakes };
  // Asked second, so that any change that it misses is also later than `expectedVersion`, and stops the write.
  const undone = await reversals(loaded);
  const differences = seen.differences.map((each) => ({ ...each, undoes: undone.has(whatChanges(each)) }));
  return { mistakes, plan: { differences, input: { ...spec, expectedVersion: seen.directoryVersion } } };
}

export type Plan = NonNullable<Awaited<ReturnType<typeof preview>>["plan"]>;
