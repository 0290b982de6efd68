import { Target } from "lucide-react";
import { Card } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { Chat } from "./Chat";
import { Members } from "./Members";
import { Negotiation } from "./Negotiation";
import { Plan } from "./Plan";
import { useRoom } from "./place";

/** The room's main tab. An open negotiation is shown above the plans, and a finished one below them. */
export function Now() {
  const room = useRoom();
  const recent = room.negotiations.nodes;
  const shown = recent.filter((each, place) => place === 0 || each.deadline);
  const negotiations = shown.map(({ id }) => <Negotiation key={id} id={id} />);
  const plans = room.plans.map((plan) => <Plan key={plan.id} plan={plan} />);
  return (
    <div className="split">
      <div className="stack">
        {shown.some((each) => each.deadline) ? [...negotiations, ...plans] : [...plans, ...negotiations]}
        {recent.length === 0 && (
          <Card>
            <Empty icon={Target} title="Nothing is being negotiated">
              A mission that @mentions two or more people or agents seats them at the table. They raise issues, say in
              private what they prefer, and agree on one plan.
            </Empty>
          </Card>
        )}
      </div>
      <div className="stack">
        <Members />
        <Chat />
      </div>
    </div>
  );
}
