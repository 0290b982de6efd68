import { Globe, Lock, Users } from "lucide-react";
import { Fragment } from "react";
import type { NegotiationState, Visibility } from "@/generated/graphql";
import { Badge, type Tone } from "@/ui/marks";

const STATES: Record<NegotiationState, [Tone, string]> = {
  AGENDA: ["info", "Gathering issues"],
  WAITING: ["info", "Gathering preferences"],
  NEGOTIATING: ["warn", "Negotiating"],
  AGREED: ["good", "Agreed"],
  NO_DEAL: ["bad", "No deal"],
};

export function State({ of }: { of: NegotiationState }) {
  const [tone, text] = STATES[of];
  return <Badge tone={tone}>{text}</Badge>;
}

const AUDIENCES = { ORG: [Globe, "Whole org"], TEAM: [Users, "One team"], PRIVATE: [Lock, "Members only"] } as const;

export function Audience({ of }: { of: Visibility }) {
  const [Icon, text] = AUDIENCES[of];
  return (
    <Badge>
      <Icon /> {text}
    </Badge>
  );
}

export function Choices({ of }: { of: { issue: string; option: string }[] }) {
  return (
    <dl className="rooms-choices">
      {of.map(({ issue, option }) => (
        <Fragment key={issue}>
          <dt className="muted">{issue}</dt>
          <dd>
            <strong>{option}</strong>
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
