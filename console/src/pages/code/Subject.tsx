import { graphql } from "@/generated";
import type { NamedAttemptFragment, NamedMemoryFragment } from "@/generated/graphql";
import { MemoryLink } from "@/ui/marks";

graphql(`
  fragment NamedMemory on Memory { id title expired }
`);

graphql(`
  fragment NamedAttempt on Attempt { id approach error }
`);

interface Subjects {
  memory?: NamedMemoryFragment | null;
  attempt?: NamedAttemptFragment | null;
}

/** What a warning is about. An attempt has no page of its own, so its error is shown here. */
export function Subject({ of: { memory, attempt } }: { of: Subjects }) {
  if (memory) return <MemoryLink memory={memory} />;
  return (
    <>
      <strong className="prose">{attempt?.approach}</strong>
      {attempt?.error && <Excerpt>{attempt.error}</Excerpt>}
    </>
  );
}

const EXCERPT_LETTERS = 240;

/** Someone's text. A long one opens on request. */
export function Excerpt({ children: text }: { children: string }) {
  const letters = [...text];
  if (letters.length <= EXCERPT_LETTERS) return <p className="small prose">{text}</p>;
  return (
    <details className="code-excerpt small">
      <summary>
        <span>{letters.slice(0, EXCERPT_LETTERS).join("")}…</span>
      </summary>
      <p className="prose">{text}</p>
    </details>
  );
}
