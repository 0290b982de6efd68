import type { ExploreOrgQuery, LinkedMemoriesFragment, MemoryLinksFragment } from "@/generated/graphql";
import type { Kind, Link, Node, Patch } from "./graph";

interface Named {
  name: string;
}

interface Titled {
  id: string;
  title: string;
  expired: boolean;
}

/** A person, component or team, with whichever of its fields were asked for. */
export interface Entry extends Named {
  team?: Named | null;
  teams?: Named[];
  people?: { nodes: Named[] };
  components?: { nodes: Named[] };
  dependencies?: { nodes: Named[] };
  dependents?: { nodes: Named[] };
  memories?: LinkedMemoriesFragment;
}

const named = (kind: Kind, { name }: Named): Node => ({ key: `${kind}:${name}`, kind, label: name });
const titled = ({ id, title, expired }: Titled): Node => ({
  key: `memory:${id}`,
  kind: "memory",
  label: title,
  expired,
});

export function fromMemory(memory: MemoryLinksFragment & { builtOnBy?: { nodes: Titled[] } }): Patch {
  const self = titled(memory);
  const reusers = memory.confidence.successes.filter(({ person }) => person.name !== memory.author.name);
  // `supersedes` includes proposed replacements, so keep only those that have taken effect.
  const replaced = memory.supersedes.filter((old) => old.supersededBy.some(({ id }) => id === memory.id));
  return {
    nodes: [self],
    links: [
      [named("person", memory.author), "wrote", self],
      ...memory.components.map((each): Link => [self, "about", named("component", each)]),
      ...reusers.map(({ person }): Link => [named("person", person), "reused", self]),
      ...replaced.map((each): Link => [self, "supersedes", titled(each)]),
      ...memory.supersededBy.map((each): Link => [titled(each), "supersedes", self]),
      ...memory.buildsOn.map((each): Link => [self, "buildsOn", titled(each)]),
      ...(memory.builtOnBy?.nodes ?? []).map((each): Link => [titled(each), "buildsOn", self]),
    ],
  };
}

export function fromEntry(kind: Kind, entry: Entry): Patch {
  const self = named(kind, entry);
  return {
    nodes: [self],
    links: [
      (entry.team ? [entry.team] : []).map((each): Link => [named("team", each), "owns", self]),
      entry.teams?.map((each): Link => [self, "memberOf", named("team", each)]),
      entry.people?.nodes.map((each): Link => [named("person", each), "memberOf", self]),
      entry.components?.nodes.map((each): Link => [self, "owns", named("component", each)]),
      entry.dependencies?.nodes.map((each): Link => [self, "dependsOn", named("component", each)]),
      entry.dependents?.nodes.map((each): Link => [named("component", each), "dependsOn", self]),
      entry.memories?.nodes.flatMap((each) => fromMemory(each).links),
    ].flatMap((links) => links ?? []),
  };
}

export const fromOrg = ({ org }: ExploreOrgQuery): Patch[] => [
  ...org.teams.nodes.map((each) => fromEntry("team", each)),
  ...org.people.nodes.map((each) => fromEntry("person", each)),
  ...org.components.nodes.map((each) => fromEntry("component", each)),
];
