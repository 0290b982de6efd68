import { request } from "@/api/request";
import { graphql } from "@/generated";
import type { PreviewTheSpecQuery } from "@/generated/graphql";
import { readSpec } from "./readSpec";

const PREVIEW = graphql(`
  query PreviewTheSpec($teams: [TeamInput!]!, $people: [PersonInput!], $dependencies: [DependencyInput!]) {
    previewOrgSpec(teams: $teams, people: $people, dependencies: $dependencies) {
      directoryVersion
      differences { kind subject name before summary }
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

/** Says what each difference changes. It goes by the entries' present names, which two specs may change differently. */
function whatChanges(differences: Difference[]): string[] {
  const renames = differences.filter(({ kind }) => kind === "RENAMED");
  const present = new Map(renames.map(({ subject, name, before }) => [`${subject} ${name}`, before[0]]));
  return differences.map(
    ({ subject, name, kind }) => `${subject} ${kind} ${present.get(`${subject} ${name}`) ?? name}`,
  );
}

/** What applying the spec as it was loaded would change: exactly what others have done since, in reverse. */
async function reversals(loaded: string): Promise<Set<string>> {
  const { spec } = readSpec(loaded);
  const found = spec ? (await request(PREVIEW, spec, { quiet: true })).previewOrgSpec.differences : [];
  return new Set(whatChanges(found));
}

/** Finds all of a draft's mistakes or, if it has none, the changes that it would make. */
export async function preview({ text, loaded }: Draft) {
  const { spec, mistakesWith } = readSpec(text);
  const seen = spec && (await request(PREVIEW, spec)).previewOrgSpec;
  const mistakes = mistakesWith(seen?.problems ?? []);
  if (!seen || mistakes.length > 0) return { mistakes };
  // Asked second, so that any change that it misses is also later than `expectedVersion`, and stops the write.
  const undone = await reversals(loaded);
  const undoes = whatChanges(seen.differences).map((change) => undone.has(change));
  const differences = seen.differences.map((each, n) => ({ ...each, undoes: undoes[n] }));
  return { mistakes, plan: { differences, input: { ...spec, expectedVersion: seen.directoryVersion } } };
}

export type Plan = NonNullable<Awaited<ReturnType<typeof preview>>["plan"]>;
