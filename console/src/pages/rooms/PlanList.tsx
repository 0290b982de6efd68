import { ListChecks } from "lucide-react";
import { Link } from "react-router";
import { useEveryPage, usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { ListedPlanFragment, PlanStatus } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { useParameter } from "@/ui/filters";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, ComponentLinks, Meter, Person, Time } from "@/ui/marks";
import { negotiationPath, roomPath } from "@/ui/paths";
import { Empty, Loaded, More } from "@/ui/states";
import { Only } from "./Only";
import { roomTitle, useRoom } from "./place";

graphql(`
  fragment ListedPlan on Plan {
    id topic agreedAt
    room { name }
    negotiation { id }
    agreedBy { name }
    components { name }
    supersededBy { id }
    tasks { done }
  }
`);

const PLANS = graphql(`
  query PlanList(
    $room: String, $component: String, $mine: Boolean!, $status: PlanStatus, $withOpenTasks: Boolean!, $after: String
  ) {
    plans(
      first: 20, after: $after
      room: $room, component: $component, mine: $mine, status: $status, withOpenTasks: $withOpenTasks
    ) {
      nodes { ...ListedPlan }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const COMPONENTS = graphql(`
  query ComponentsOfPlans($after: String) {
    org {
      components(first: 500, after: $after) {
        nodes { name }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const STATUSES: Record<PlanStatus, string> = { CURRENT: "Current", SUPERSEDED: "Superseded" };

export function RoomPlans() {
  return <PlanList room={useRoom().name} />;
}

/** The plans of the org or, with `room`, of that room. */
export function PlanList({ room }: { room?: string }) {
  const [[component, setComponent], [status, setStatus]] = [useParameter("component"), useParameter("status")];
  const [[mine], [open]] = [useParameter("mine"), useParameter("open")];
  const filters = {
    room,
    component: component || null,
    status: status && status in STATUSES ? (status as PlanStatus) : null,
    mine: Boolean(mine),
    withOpenTasks: Boolean(open),
  };
  const plans = usePages(PLANS, filters, (data) => data.plans, { keep: true });
  const components = useEveryPage(usePages(COMPONENTS, {}, ({ org }) => org.components, { once: true }));
  const names = components.data?.map(({ name }) => name) ?? [];
  return (
    <>
      <search className="rooms-filters">
        <Field label="Component" hideLabel>
          <select value={component ?? ""} onChange={({ target }) => setComponent(target.value)}>
            <option value="">Any component</option>
            {(component && !names.includes(component) ? [component, ...names] : names).map((name) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
        </Field>
        <Field label="Status" hideLabel>
          <select value={status ?? ""} onChange={({ target }) => setStatus(target.value)}>
            <option value="">Current or superseded</option>
            {Object.entries(STATUSES).map(([value, text]) => (
              <option key={value} value={value}>
                {text}
              </option>
            ))}
          </select>
        </Field>
        <Only filter="mine">Mine</Only>
        <Only filter="open">With open tasks</Only>
      </search>
      <Card>
        <Loaded query={plans}>
          {(all) =>
            all.length === 0 ? (
              <Empty icon={ListChecks} title={component || status || mine || open ? "No plan matches" : "No plans yet"}>
                A plan is what a negotiation agrees on.
              </Empty>
            ) : (
              <ul className="list" aria-label="Plans">
                {all.map((plan) => (
                  <Listed key={plan.id} plan={plan} withRoom={!room} />
                ))}
              </ul>
            )
          }
        </Loaded>
        <More pages={plans} />
      </Card>
    </>
  );
}

function Listed({ plan, withRoom }: { plan: ListedPlanFragment; withRoom: boolean }) {
  const { room, tasks, agreedBy } = plan;
  const done = tasks.filter((task) => task.done).length;
  const parties = agreedBy.map((person) => ({ person }));
  return (
    <li className="rooms-listed-plan">
      <div className="stack tight">
        <div className="row">
          <Link className="title-link rooms-clamp" to={negotiationPath(room.name, plan.negotiation.id)}>
            {plan.topic}
          </Link>
          {plan.supersededBy && <Badge tone="warn">Superseded</Badge>}
        </div>
        <div className="row small">
          {agreedBy.map(({ name }) => (
            <Person key={name} name={name} />
          ))}
          <span className="muted">
            agreed <Time at={plan.agreedAt} />
            {withRoom && (
              <>
                {" in "}
                <Link to={roomPath(room.name)}>{roomTitle(room.name, parties)}</Link>
              </>
            )}
          </span>
          <ComponentLinks names={plan.components.map(({ name }) => name)} />
        </div>
      </div>
      <div className="stack tight small muted">
        {done} of {count(tasks.length, "task")} done
        <Meter label="Done" value={done / (tasks.length || 1)} />
      </div>
    </li>
  );
}
