import { useState } from "react";
import { Link } from "react-router";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { TasksFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Meter, Person } from "@/ui/marks";
import { Failure } from "@/ui/states";
import { Mission } from "./Mission";
import { useRoom } from "./place";

graphql(`
  fragment Tasks on Plan {
    id topic
    agreedBy { name active }
    memory { id }
    supersededBy { id }
    tasks {
      id text done seat
      owner { id name }
      claimedBy { id name }
      blockedBy { text }
    }
  }
`);

const TICK = graphql(`
  mutation TickOffTask($input: CompleteTaskInput!) {
    completeTask(input: $input) { receipt { ...Verdict } }
  }
`);

export function Plan({ plan }: { plan: TasksFragment }) {
  const [room, viewer, tick] = [useRoom(), useViewer(), useMutation(TICK)];
  const [renegotiating, setRenegotiating] = useState(false);
  const inside = room.members.some(({ person }) => person.id === viewer.id);
  const open = viewer.canWrite && !plan.supersededBy;
  const done = plan.tasks.filter((task) => task.done).length;
  return (
    <Card
      className="rooms-plan"
      title={`Plan: ${plan.topic}`}
      actions={
        <>
          {plan.supersededBy && <Badge tone="warn">Superseded</Badge>}
          <span className="muted small">
            {done} of {count(plan.tasks.length, "task")} done
          </span>
        </>
      }
    >
      <Meter label="Done" value={done / plan.tasks.length} />
      <ul className="list">
        {plan.tasks.map(({ id, text, done, seat, owner, claimedBy, blockedBy }) => (
          <li key={id} className="row spread">
            <label className="rooms-check">
              <input
                type="checkbox"
                checked={tick.isPending && tick.variables.input.taskId === id ? tick.variables.input.done : done}
                disabled={!open || !(inside || [owner, claimedBy].some((holder) => holder?.id === viewer.id))}
                onChange={(event) => tick.mutate({ input: { taskId: id, done: event.target.checked } })}
              />
              <span className={done ? "rooms-done" : undefined}>{text}</span>
            </label>
            <span className="row small">
              {!done && blockedBy.length > 0 && (
                <span className="muted">Waits for {blockedBy.map((task) => task.text).join("; ")}</span>
              )}
              {!done && claimedBy && <Badge tone="info">{claimedBy.name} is on it</Badge>}
              {owner && <Person name={seat ?? owner.name} />}
            </span>
          </li>
        ))}
      </ul>
      <Failure error={tick.error} />
      <div className="row spread">
        <p className="muted small">
          {open && !inside && "Join the room to tick off tasks. "}
          {plan.memory && <Link to={`/memories/${plan.memory.id}`}>See the plan in memory</Link>}
        </p>
        {open && (
          <Button small onClick={() => setRenegotiating(true)}>
            Renegotiate
          </Button>
        )}
      </div>
      {renegotiating && <Mission room={room} plan={plan} onClose={() => setRenegotiating(false)} />}
    </Card>
  );
}
