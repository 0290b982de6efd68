import { Fragment } from "react";
import type { NegotiationState } from "@/generated/graphql";
import { Audience, type Scoped } from "@/ui/Audience";
import { Tabs } from "@/ui/layout";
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

export function RoomAudience({ of }: { of: Scoped }) {
  return <Audience of={of} whenPrivate="Members only" />;
}

export function ListTabs() {
  return <Tabs label="Lists" links={{ "All rooms": "/rooms", "All plans": "/plans" }} />;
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
