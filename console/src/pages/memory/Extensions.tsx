import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { RelativeFragment, WholeMemoryFragment } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { More } from "@/ui/states";
import { Relative } from "./Relative";

const BUILT_ON_BY = graphql(`
  query BuiltOnBy($id: ID!, $after: String) {
    memory(id: $id) {
      builtOnBy(first: 5, after: $after) { nodes { ...Relative } pageInfo { hasNextPage endCursor } }
    }
  }
`);

/** What a memory builds on, and what builds on it. */
export function Extensions({ memory }: { memory: WholeMemoryFragment }) {
  const pages = usePages(BUILT_ON_BY, { id: memory.id }, ({ memory }) => memory?.builtOnBy);
  return (
    <>
      {memory.buildsOn.length > 0 && (
        <Card title="Builds on">
          <Relatives memories={memory.buildsOn} />
        </Card>
      )}
      {pages.data && pages.data.length > 0 && (
        <Card title="Built on by">
          <Relatives memories={pages.data} />
          <More pages={pages} />
        </Card>
      )}
    </>
  );
}

function Relatives({ memories }: { memories: RelativeFragment[] }) {
  return (
    <ul className="list small">
      {memories.map((memory) => (
        <li key={memory.id} className="stack tight">
          <Relative memory={memory} />
        </li>
      ))}
    </ul>
  );
}
