import { type ReactNode, useState } from "react";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { RelativeFragment, WholeMemoryFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Card } from "@/ui/layout";
import { MemoryLink, Status } from "@/ui/marks";
import { Failure } from "@/ui/states";

graphql(`
  fragment Relative on Memory { id kind title status author { id name } }
`);

const ACCEPT = graphql(`
  mutation AcceptSuccessor($input: SupersedeInput!) {
    supersede(input: $input) { receipt { ...Verdict } }
  }
`);

const DISMISS = graphql(`
  mutation DismissSuccessor($input: DismissSuccessorInput!) {
    dismissSuccessor(input: $input) { receipt { ...Verdict } }
  }
`);

/** Groups the memories that this one supersedes by the link's state: proposed, lapsed or in effect. */
export function predecessors({ id, supersedes }: WholeMemoryFragment) {
  const listedIn = (list: "proposedSuccessors" | "lapsedSuccessors") =>
    supersedes.filter((old) => old[list].some((successor) => successor.id === id));
  const [proposed, lapsed] = [listedIn("proposedSuccessors"), listedIn("lapsedSuccessors")];
  return { proposed, lapsed, replaced: supersedes.filter((old) => !proposed.includes(old) && !lapsed.includes(old)) };
}

export function Lineage({ memory }: { memory: WholeMemoryFragment }) {
  const viewer = useViewer();
  const accept = useMutation(ACCEPT);
  const [dismissing, setDismissing] = useState<RelativeFragment>();
  const answersFor = ({ author }: RelativeFragment) => viewer.canWrite && (viewer.isAdmin || author.id === viewer.id);
  const decide = (canAccept: boolean) => (successor: RelativeFragment) => {
    const pair = { memoryId: memory.id, successorId: successor.id };
    return (
      <>
        {canAccept && answersFor(memory) && (
          <Button small look="primary" busy={accept.isPending} onClick={() => accept.mutate({ input: pair })}>
            Accept
          </Button>
        )}
        {(answersFor(memory) || answersFor(successor)) && (
          <Button small onClick={() => setDismissing(successor)}>
            Dismiss
          </Button>
        )}
      </>
    );
  };
  const { replaced, proposed, lapsed } = predecessors(memory);
  const groups: [string, RelativeFragment[], ((relative: RelativeFragment) => ReactNode)?][] = [
    ["Superseded by", memory.supersededBy, decide(false)],
    ["Proposed successor", memory.proposedSuccessors, decide(true)],
    ["Former successor, which failed or expired", memory.lapsedSuccessors, decide(false)],
    ["Supersedes", replaced],
    ["Proposed to supersede", proposed],
    ["No longer supersedes", lapsed],
    ["Builds on", memory.buildsOn],
    ["Dismissed successor", memory.dismissedSuccessors],
  ];
  const items = groups.flatMap(([relation, relatives, actions]) =>
    relatives.map((relative) => (
      <li key={`${relation} ${relative.id}`} className="stack tight">
        <span className="muted">{relation}</span>
        <MemoryLink memory={relative} />
        <div className="row">
          <span className="muted">by {relative.author.name}</span>
          <Status of={relative.status} />
          {actions?.(relative)}
        </div>
      </li>
    )),
  );
  return (
    <Card title="Lineage">
      {items.length ? (
        <ul className="list small">{items}</ul>
      ) : (
        <p className="muted small">It replaces nothing, and nothing has replaced it.</p>
      )}
      <Failure error={accept.error} />
      {dismissing && (
        <FormDialog
          title="Dismiss this successor?"
          lead={`“${dismissing.title}” stays in memory, but will not replace this one.`}
          verb="Dismiss for good"
          danger
          onClose={() => setDismissing(undefined)}
          send={() => write(DISMISS, { input: { memoryId: memory.id, successorId: dismissing.id } })}
        />
      )}
    </Card>
  );
}
