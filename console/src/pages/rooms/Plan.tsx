import { Link } from "react-router";
import { useAction, useMutation } from "@/api/hooks";
import { ownSession, useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TasksFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Meter, Person } from "@/ui/marks";
import { negotiationPath } from "@/ui/paths";
import { Failure } from "@/ui/states";
import { hasMember, useRenegotiate, useRoom } from "./place";

graphql(`
  fragment Tasks on Plan {
    id topic
    agreedBy { name active }
    memory { id }
    supersededBy { negotiation { id } }
    tasks {
      id text done seat freed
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

const CLAIM = graphql(`
  mutation ClaimTask($input: ClaimTaskInput!) {
    claimTask(input: $input) { receipt { ...Verdict } }
  }
`);

const RELEASE = graphql(`
  mutation ReleaseTask($input: ReleaseTaskInput!) {
    releaseTask(input: $input) { receipt { ...Verdict } }
  }
`);

export function Plan({ plan }: { plan: TasksFragment }) {
  const [room, viewer, renegotiate] = [useRoom(), useViewer(), useRenegotiate()];
  const inside = hasMember(room, viewer.id);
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
      <Meter label="Done" value={done / (plan.tasks.length || 1)} />
      <ul className="list">
        {plan.tasks.map((task) => (
          <Task key={task.id} task={task} open={open} inside={inside} />
        ))}
      </ul>
      <div className="row spread">
        <p className="row muted small">
          {open && !inside && "Join the room to tick off tasks."}
          {plan.memory && <Link to={`/memories/${plan.memory.id}`}>See the plan in memory</Link>}
          {plan.supersededBy && (
            <Link to={negotiationPath(room.name, plan.supersededBy.negotiation.id)}>See the plan that replaced it</Link>
          )}
        </p>
        {open && (
          <Button small onClick={() => renegotiate(plan)}>
            Renegotiate
          </Button>
        )}
      </div>
    </Card>
  );
}

function Task({ task, open, inside }: { task: TasksFragment["tasks"][number]; open: boolean; inside: boolean }) {
  const { id: taskId, text, done, seat, freed, owner, claimedBy, blockedBy } = task;
  const [viewer, tick] = [useViewer(), useMutation(TICK)];
  const claim = useAction(async (wanted: boolean) => {
    if (wanted) await write(CLAIM, { input: { taskId, sessionId: await ownSession() } }, { subject: taskId });
    else await write(RELEASE, { input: { taskId } });
  });
  const mayClaim = !claimedBy && blockedBy.length === 0 && (!owner || owner.id === viewer.id);
  const mayRelease = claimedBy && (viewer.isAdmin || claimedBy.id === viewer.id);
  const verb = claimedBy ? "Release" : "Claim";
  return (
    <li className="stack tight">
      <div className="row spread">
        <label className="rooms-check">
          <input
            type="checkbox"
            checked={tick.isPending ? tick.variables.input.done !== false : done}
            disabled={!open || !(inside || [owner, claimedBy].some((holder) => holder?.id === viewer.id))}
            onChange={(event) => tick.mutate({ input: { taskId, done: event.target.checked } })}
          />
          <span className={done ? "rooms-done" : undefined}>{text}</span>
        </label>
        <span className="row small">
          {!done && blockedBy.length > 0 && (
            <span className="muted">Waits for {blockedBy.map((earlier) => earlier.text).join("; ")}</span>
          )}
          {!done && freed && <Badge tone="warn">Its owner left</Badge>}
          {!done && claimedBy && <Badge tone="info">{claimedBy.name} is on it</Badge>}
          {owner && <Person name={seat ?? owner.name} />}
          {open && !done && (mayClaim || mayRelease) && (
            <Button small aria-label={`${verb} ${text}`} busy={claim.isPending} onClick={() => claim.mutate(mayClaim)}>
              {verb}
            </Button>
          )}
        </span>
      </div>
      <Failure error={tick.submittedAt > claim.submittedAt ? tick.error : claim.error} />
    </li>
  );
}
