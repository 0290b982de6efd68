import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { LinkInLineageFragment as Link, LinkState, WholeMemoryFragment } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { Decision } from "./Decision";
import { Relative } from "./Relative";

graphql(`
  fragment LinkInLineage on LineageLink {
    predecessorId successorId state reason at direction distance
    author { name }
    predecessor { ...Relative room { name } }
    successor { ...Relative }
  }
`);

const LINEAGE = graphql(`
  query MemoryLineage($id: ID!, $after: String) {
    memory(id: $id) {
      lineage(first: 10, after: $after) { nodes { ...LinkInLineage } pageInfo { hasNextPage endCursor } }
    }
  }
`);

export const useLineage = (id: string) => usePages(LINEAGE, { id }, ({ memory }) => memory?.lineage);

/** What a link's far end is to its near end. */
const RELATIONS: Record<Link["direction"], Record<LinkState, string>> = {
  SUCCESSORS: {
    IN_EFFECT: "Superseded by",
    PROPOSED: "Proposed successor",
    LAPSED: "Former successor, which failed or expired",
    FORGOTTEN: "Followed by",
  },
  PREDECESSORS: {
    IN_EFFECT: "Supersedes",
    PROPOSED: "Proposed to supersede",
    LAPSED: "No longer supersedes",
    FORGOTTEN: "Follows",
  },
};

function endsOf({ direction, predecessor, predecessorId, successor, successorId }: Link) {
  const [older, newer] = [
    { id: predecessorId, memory: predecessor },
    { id: successorId, memory: successor },
  ];
  return direction === "SUCCESSORS" ? { near: older, far: newer } : { near: newer, far: older };
}

export function Lineage({ memory, pages }: { memory: WholeMemoryFragment; pages: ReturnType<typeof useLineage> }) {
  const steps = (links: Link[], direction: Link["direction"]) =>
    links
      .filter((link) => link.direction === direction)
      .sort((a, b) => a.distance - b.distance || a.at.localeCompare(b.at))
      .map((link, index, side) => (
        <Step key={`${link.predecessorId} ${link.successorId}`} memory={memory} link={link} beside={side[index - 1]} />
      ));
  return (
    <Card title="Lineage">
      <Loaded query={pages}>
        {(links) =>
          links.length ? (
            <ol className="memory-lineage small">
              {steps(links, "SUCCESSORS").reverse()}
              <li aria-current="true">
                <strong>This memory</strong>
              </li>
              {steps(links, "PREDECESSORS")}
            </ol>
          ) : (
            <p className="muted small">It replaces nothing, and nothing has replaced it.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
      {memory.dismissedSuccessors.length > 0 && (
        <ul className="list small">
          {memory.dismissedSuccessors.map((successor) => (
            <li key={successor.id} className="stack tight">
              <span className="muted">Dismissed successor</span>
              <Relative memory={successor}>
                <Decision memory={memory} successor={successor} />
              </Relative>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}

/** One link, shown as its far end. `beside` is the next link towards this memory. */
function Step({ memory, link, beside }: { memory: WholeMemoryFragment; link: Link; beside?: Link }) {
  const { near, far } = endsOf(link);
  const isBranch = link.distance > 1 && beside && endsOf(beside).far.id !== near.id;
  const isOwnSuccessor = link.direction === "SUCCESSORS" && (link.distance === 1 || !near.memory);
  const isPlainSequel = link.distance > 1 && !isBranch && link.state === "IN_EFFECT";
  const origin = near.memory ? `“${near.memory.title}”, by ${near.memory.author.name}` : "A forgotten memory";
  return (
    <li className={`stack tight ${link.state === "IN_EFFECT" ? "" : "not-in-effect"}`}>
      {!isPlainSequel && (
        <span className="muted prose">
          {isBranch && `${origin} · `}
          {RELATIONS[link.direction][link.state]}
        </span>
      )}
      {far.memory ? (
        <Relative memory={far.memory}>{isOwnSuccessor && <Decision memory={memory} successor={far.memory} />}</Relative>
      ) : (
        <em className="muted">A forgotten memory</em>
      )}
      <Reason of={link} />
    </li>
  );
}

export function Reason({ of: link }: { of?: Link }) {
  if (!link?.reason) return null;
  return (
    <p className="prose">
      <strong>Why:</strong> {link.reason}{" "}
      <span className="muted">
        ({link.author && `linked by ${link.author.name}, `}
        <Time at={link.at} />)
      </span>
    </p>
  );
}
