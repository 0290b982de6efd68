import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { RelativeFragment, WholeMemoryFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Field } from "@/ui/controls";

export const SUPERSEDE = graphql(`
  mutation SupersedeMemory($input: SupersedeInput!) {
    supersede(input: $input) { receipt { ...Verdict } }
  }
`);

const DISMISS = graphql(`
  mutation DismissSuccessor($input: DismissSuccessorInput!) {
    dismissSuccessor(input: $input) { receipt { ...Verdict } }
  }
`);

/** Accepts or dismisses a successor, for those whom the server lets do so. */
export function Decision({ memory, successor }: { memory: WholeMemoryFragment; successor: RelativeFragment }) {
  const viewer = useViewer();
  if (!viewer.canWrite) return null;
  const owners = [memory.author, ...(memory.room?.members.map((member) => member.person) ?? [])];
  const mayAccept = viewer.isAdmin || owners.some(({ id }) => id === viewer.id);
  const mayDismiss = mayAccept || successor.author.id === viewer.id;
  const isIn = (...lists: { id: string }[][]) => lists.flat().some(({ id }) => id === successor.id);
  const pair = { memoryId: memory.id, successorId: successor.id };
  return (
    <>
      {mayAccept && isIn(memory.proposedSuccessors, memory.dismissedSuccessors) && (
        <Action
          title="Accept this successor"
          lead={`Recall will lead to “${successor.title}” instead of this memory.`}
          verb="Accept"
          keep={`accept:${memory.id}:${successor.id}`}
          send={(value) => write(SUPERSEDE, { input: { ...pair, reason: value("reason") || null } })}
        >
          <Field label="Why (optional)" hint="It replaces the reason that was given.">
            <input name="reason" />
          </Field>
        </Action>
      )}
      {mayDismiss && isIn(memory.supersededBy, memory.proposedSuccessors, memory.lapsedSuccessors) && (
        <Action
          title="Dismiss this successor"
          lead={`“${successor.title}” stays in memory, but no evidence will make it replace this one.`}
          verb="Dismiss"
          danger
          send={() => write(DISMISS, { input: pair })}
        />
      )}
    </>
  );
}
