import type { MemoryKind } from "@/generated/graphql";
import { Markdown } from "@/ui/Markdown";

/** A memory's solution. A plan's is a Markdown checklist. Any other is plain text, whose spacing may matter. */
export function Solution({ of, className = "" }: { of: { kind: MemoryKind; solution: string }; className?: string }) {
  if (of.kind !== "PLAN") return <p className={`prose ${className}`}>{of.solution}</p>;
  return (
    <div className={className}>
      <Markdown>{of.solution}</Markdown>
    </div>
  );
}
