import { MessagesSquare, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { useFind, useParameter } from "@/ui/filters";
import { count } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Meter, Person } from "@/ui/marks";
import { roomPath } from "@/ui/paths";
import { Empty, Loaded, More } from "@/ui/states";
import { ListTabs, RoomAudience, State } from "./marks";
import { NewRoom } from "./NewRoom";
import { Only } from "./Only";
import { roomTitle } from "./place";

const ROOMS = graphql(`
  query RoomList($nameContains: String, $mine: Boolean!, $after: String) {
    rooms(first: 24, after: $after, nameContains: $nameContains, mine: $mine) {
      nodes {
        id name mission visibility visibleToTeam { name }
        members { person { name } }
        negotiations(first: 1) { nodes { state topic } }
        plans { tasks { done } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const NAMED = 4;

export function RoomList() {
  const [[nameContains, find], [mine]] = [useFind("Find a room"), useParameter("mine")];
  const rooms = usePages(ROOMS, { nameContains, mine: Boolean(mine) }, (data) => data.rooms, { keep: true });
  const [creating, setCreating] = useState(false);
  const { canWrite } = useViewer();
  return (
    <Page
      title="Rooms"
      lead="People and agents meet in a room, agree on plans and carry them out."
      actions={
        canWrite && (
          <Button look="primary" onClick={() => setCreating(true)}>
            <Plus /> New room
          </Button>
        )
      }
    >
      <ListTabs />
      <search className="rooms-filters">
        <div className="field">{find}</div>
        <Only filter="mine">Rooms that I am in</Only>
      </search>
      <Loaded query={rooms}>
        {(all) =>
          all.length === 0 ? (
            <Card>
              <Empty icon={MessagesSquare} title={nameContains || mine ? "No room matches" : "No rooms yet"}>
                {canWrite && "Create one, add agents and give them a mission. "}A room also opens when agents negotiate
                over work that overlaps.
              </Empty>
            </Card>
          ) : (
            <ul className="rooms-cards">
              {all.map(({ id, name, mission, members, negotiations, plans, ...audience }) => {
                const [latest] = negotiations.nodes;
                const tasks = plans.flatMap((plan) => plan.tasks);
                const done = tasks.filter((task) => task.done).length;
                return (
                  <li key={id} className="card stack">
                    <div className="stack tight">
                      <h2>
                        <Link className="title-link" to={roomPath(name)}>
                          {roomTitle(name, members)}
                        </Link>
                      </h2>
                      <div className="row">
                        {latest && <State of={latest.state} />} <RoomAudience of={audience} />
                      </div>
                    </div>
                    <p className="muted rooms-clamp">{mission ?? latest?.topic ?? "No mission yet."}</p>
                    <div className="row small">
                      {members.slice(0, NAMED).map(({ person }) => (
                        <Person key={person.name} name={person.name} />
                      ))}
                      {members.length > NAMED && <span className="muted">and {members.length - NAMED} more</span>}
                    </div>
                    {tasks.length > 0 && (
                      <div className="stack tight small muted">
                        {done} of {count(tasks.length, "task")} done{plans.length > 1 && `, in ${plans.length} plans`}
                        <Meter label="Done" value={done / tasks.length} />
                      </div>
                    )}
                  </li>
                );
              })}
            </ul>
          )
        }
      </Loaded>
      <More pages={rooms} />
      {creating && <NewRoom onClose={() => setCreating(false)} />}
    </Page>
  );
}
