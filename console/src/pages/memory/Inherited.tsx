import { graphql } from "@/generated";
import { MemoryLink } from "@/ui/marks";

graphql(`
  fragment DeadEnds on Memory {
    deadEnds { id kind text memory { id title expired author { name } } }
    failedAttempts { id approach error memory { id title expired author { name } } }
  }
`);

interface Props {
  /** The memory that recorded the dead end or the failed attempt. */
  from?: { id: string; title: string; expired: boolean; author: { name: string } } | null;
  /** The memory being displayed. */
  by: { id: string };
}

/** Names the source of a dead end that a memory inherited from an earlier fix. */
export function Inherited({ from, by }: Props) {
  if (!from || from.id === by.id) return null;
  return (
    <p className="muted small">
      From an earlier fix by {from.author.name}: <MemoryLink memory={from} />
    </p>
  );
}
