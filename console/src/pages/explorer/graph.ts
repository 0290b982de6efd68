export const KINDS = {
  memory: { one: "Memory", many: "Memories", colour: "--series-0", radius: 3.4 },
  person: { one: "Person", many: "People", colour: "--series-1", radius: 5.5 },
  component: { one: "Component", many: "Components", colour: "--series-2", radius: 5.5 },
  team: { one: "Team", many: "Teams", colour: "--series-3", radius: 10 },
};

/** Each kind of link: its label as seen from its source (`out`) and from its target (`back`), and its colour. */
export const RELATIONS = {
  memberOf: { out: "Member of", back: "Members", colour: "--line-strong" },
  owns: { out: "Owns", back: "Owned by", colour: "--series-3" },
  dependsOn: { out: "Depends on", back: "Needed by", colour: "--text" },
  wrote: { out: "Wrote", back: "Written by", colour: "--series-1" },
  about: { out: "About", back: "Subject of", colour: "--series-2" },
  reused: { out: "Reused", back: "Reused by", colour: "--series-0" },
  supersedes: { out: "Supersedes", back: "Superseded by", colour: "--series-4" },
  buildsOn: { out: "Builds on", back: "Built on by", colour: "--series-5" },
};

export type Kind = keyof typeof KINDS;
export type Relation = keyof typeof RELATIONS;

export interface Node {
  /** The node's id as it appears in the URL, such as `memory:ID` or `person:NAME`. */
  key: string;
  kind: Kind;
  label: string;
  expired?: boolean;
}

export type Link = [from: Node, relation: Relation, to: Node];

/** The nodes and links that one API response adds to the graph. */
export interface Patch {
  nodes: Node[];
  links: Link[];
}

export interface Graph {
  /** Sorted by number of links, highest first. */
  nodes: (Node & { degree: number })[];
  links: Link[];
}

/** Joins patches into one graph, without the nodes that are known to be `gone`. */
export function merge(patches: Patch[], gone: string[]): Graph {
  const nodes = new Map<string, Graph["nodes"][number]>();
  const links = new Map<string, Link>();
  const add = (node: Node, degree: number) =>
    nodes.set(node.key, { ...node, degree: degree + (nodes.get(node.key)?.degree ?? 0) });
  const exists = ({ key }: Node) => !gone.includes(key);
  for (const patch of patches) {
    for (const node of patch.nodes.filter(exists)) add(node, 0);
    for (const link of patch.links) {
      if (exists(link[0]) && exists(link[2])) links.set(`${link[0].key}\n${link[1]}\n${link[2].key}`, link);
    }
  }
  for (const [from, , to] of links.values()) {
    add(from, 1);
    add(to, 1);
  }
  return { nodes: [...nodes.values()].sort((a, b) => b.degree - a.degree), links: [...links.values()] };
}

/** A node's neighbours, under headings such as "Written by". */
export function neighbours({ links }: Graph, key: string): [string, Node[]][] {
  const own = links.filter(([from, , to]) => from.key === key || to.key === key);
  return Object.entries(RELATIONS)
    .flatMap(([name, { out, back }]): [string, Node[]][] => [
      [out, own.filter(([from, relation]) => relation === name && from.key === key).map((link) => link[2])],
      [back, own.filter(([, relation, to]) => relation === name && to.key === key).map((link) => link[0])],
    ])
    .filter(([, nodes]) => nodes.length);
}
