import type { LinkInLineageFragment, WholeMemoryFragment } from "@/generated/graphql";
import { MemoryLink, Time } from "@/ui/marks";
import { Callout } from "@/ui/states";
import { Reason } from "./Lineage";

/** What to know before following a memory: that it is replaced, expired, gone from the code, or only a proposal. */
export function Cautions({ memory, links }: { memory: WholeMemoryFragment; links: LinkInLineageFragment[] }) {
  const own = links.filter((link) => link.distance === 1);
  const proposedFor = own.flatMap((link) =>
    link.direction === "PREDECESSORS" && link.state === "PROPOSED" ? (link.predecessor ?? []) : [],
  );
  return (
    <>
      {memory.supersededBy.map((successor) => (
        <Callout key={successor.id} tone="warn">
          This has been superseded. Use <MemoryLink memory={successor} /> instead.
          <Reason of={own.find((link) => link.successorId === successor.id)} />
        </Callout>
      ))}
      {memory.expired && (
        <Callout tone="warn">
          {memory.source?.kind === "REJECTED_PULL_REQUEST" && !memory.expiresAt ? (
            "This expired when the rejected change reached the default branch"
          ) : (
            <>This expired {memory.expiresAt && <Time at={memory.expiresAt} />}</>
          )}
          , so recall no longer offers it.
        </Callout>
      )}
      {memory.codeIsGone && (
        <Callout tone="warn">None of this fix's code is left on the default branch, so recall ranks it last.</Callout>
      )}
      {proposedFor.map((old) => (
        <Callout key={old.id} role="status">
          This is only a proposal to replace <MemoryLink memory={old} />, and does not hide that from recall.{" "}
          {old.room
            ? "That changes once a member of its room or an admin accepts it."
            : `That changes once this has as much evidence, or ${old.author.name} or an admin accepts it.`}
        </Callout>
      ))}
    </>
  );
}
