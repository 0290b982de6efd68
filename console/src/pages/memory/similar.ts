import { useEffect, useState } from "react";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";

const SIMILAR = graphql(`
  query SimilarMemories($text: String!, $first: Int!, $minRelevance: Float) {
    recall(text: $text, first: $first, minRelevance: $minRelevance) { hits { memory { ...Relative } } }
  }
`);

const BY_ID = graphql(`
  query RelatedMemory($id: ID!) {
    memory(id: $id) { ...Relative }
  }
`);

const PAUSE_MS = 400;

/** The memories that are like a text that is being typed. It searches when the typing pauses. */
export function useSimilar(typed: string, first: number, minRelevance?: number) {
  const [text, setText] = useState(typed.trim());
  useEffect(() => {
    const timer = setTimeout(() => setText(typed.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const query = useQuery(SIMILAR, { text, first, minRelevance }, { enabled: Boolean(text), keep: true });
  return { ...query, data: text ? query.data?.recall.hits.map((hit) => hit.memory) : [] };
}

/** The memory with this id, in a list that is empty if there is none. */
export function useById(id = "") {
  const query = useQuery(BY_ID, { id }, { enabled: Boolean(id) });
  return { ...query, data: query.data && (query.data.memory ? [query.data.memory] : []) };
}
