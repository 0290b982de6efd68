import type { ReactNode } from "react";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { Person, Simulated } from "@/ui/marks";

graphql(`
  fragment AgentAtWork on Session {
    id task simulated receivesForPerson person { name } components { name }
    visibility visibleToTeam { name }
  }
`);

export function Agent({ of, mark, children }: { of: AgentAtWorkFragment; mark?: ReactNode; children?: ReactNode }) {
  return (
    <li className="stack tight">
      <div className="row spread">
        <span className="row">
          <Person name={of.person.name} /> <Simulated session={of} /> <Restricted of={of} />
        </span>
        {mark}
      </div>
      <p className="muted small live-clamp">{of.task}</p>
      {children}
    </li>
  );
}
