import type { ReactNode } from "react";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { OfferedWorkFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Copy } from "@/ui/Copy";
import { Section } from "@/ui/layout";
import { Badge, ComponentLinks, Time } from "@/ui/marks";

graphql(`
  fragment OfferedWork on Handoff {
    id state task progress nextSteps deadEnds offeredAt
    giver { name } toPerson { name } toTeam { name } taker { name } takerSession { id }
    components { name }
  }
`);

const ACCEPT = graphql(`
  mutation AcceptHandoff($input: AcceptHandoffInput!) {
    acceptHandoff(input: $input) { receipt { ...Verdict } }
  }
`);

const CANCEL = graphql(`
  mutation CancelHandoff($input: CancelHandoffInput!) {
    cancelHandoff(input: $input) { receipt { ...Verdict } }
  }
`);

/** A handoff as a row of a list, with what the user may do about it. `children` are further buttons. */
export function HandoffItem({ of, children }: { of: OfferedWorkFragment; children?: ReactNode }) {
  const viewer = useViewer();
  const input = { handoffId: of.id };
  const isOpen = viewer.canWrite && of.state === "OFFERED";
  const isForMe = of.toTeam ? viewer.teams.includes(of.toTeam.name) : of.toPerson?.name === viewer.name;
  return (
    <li className="stack tight">
      <strong className="prose">{of.task}</strong>
      <div className="row muted small">
        {of.taker && <Badge tone="good">Taken by {of.taker.name}</Badge>}
        {of.state === "CANCELLED" && <Badge>Withdrawn</Badge>}
        <span>
          {of.giver.name} to {(of.toTeam ?? of.toPerson)?.name} · <Time at={of.offeredAt} />
        </span>
        <ComponentLinks names={of.components.map((each) => each.name)} />
      </div>
      <p className="prose">{of.progress}</p>
      <Points title="Next steps" of={of.nextSteps} />
      <Points title="Dead ends" of={of.deadEnds} />
      {of.taker?.name === viewer.name && !of.takerSession && (
        <Section title="Your next agent is offered this work. To take it up at once, run this where you will do it">
          <Copy text={`mycelium handoff accept ${of.id}`} what="the command" />
        </Section>
      )}
      <div className="row live-actions">
        {isOpen && isForMe && (
          <Action
            title="Accept the handoff"
            verb="Accept"
            lead={`“${of.task}” becomes yours, and ${of.giver.name} is told. Your next agent is offered it, with its leases.`}
            send={() => write(ACCEPT, { input })}
          />
        )}
        {isOpen && of.giver.name === viewer.name && (
          <Action
            danger
            title="Withdraw the handoff"
            verb="Withdraw"
            lead={`Nobody will be able to take over “${of.task}”.`}
            send={() => write(CANCEL, { input })}
          />
        )}
        {children}
      </div>
    </li>
  );
}

function Points({ title, of }: { title: string; of: string[] }) {
  if (!of.length) return null;
  return (
    <Section title={title}>
      <ul className="small">
        {[...new Set(of)].map((point) => (
          <li key={point} className="prose">
            {point}
          </li>
        ))}
      </ul>
    </Section>
  );
}
