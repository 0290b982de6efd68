import { DoorClosed, Target } from "lucide-react";
import { useEffect, useState } from "react";
import { Link, Outlet, useLocation } from "react-router";
import { queries, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { TasksFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Page, Tabs } from "@/ui/layout";
import { roomNameIn, roomPath } from "@/ui/paths";
import { Callout, Empty, Loaded } from "@/ui/states";
import { Mission } from "./Mission";
import { RoomAudience } from "./marks";
import { hasMember, type InRoom, type OpenRoom, roomTitle } from "./place";

const ROOM = graphql(`
  query Room($room: String!) {
    room(name: $room) {
      id name mission visibility visibleToTeam { name } onSilence
      creator { id }
      members { role person { id ...Actor owner { name } } }
      plans { ...Tasks }
      negotiations(first: 10) { nodes { id deadline } }
    }
  }
`);

/** Whether `condition` has held since the component appeared, and does no longer. */
function useHasEnded(condition: boolean): boolean {
  const [held, setHeld] = useState(condition);
  if (condition && !held) setHeld(true);
  return held && !condition;
}

export function Room() {
  const name = roomNameIn(useLocation().pathname);
  return (
    <Loaded key={name} query={useQuery(ROOM, { room: name })}>
      {({ room }) => <IfVisible room={room} />}
    </Loaded>
  );
}

function IfVisible({ room }: { room?: OpenRoom | null }) {
  const isLost = useHasEnded(Boolean(room));
  useEffect(() => {
    // Other pages would show their cached copies of the room until their next refresh.
    if (isLost) queries.removeQueries({ type: "inactive" });
  }, [isLost]);
  if (room) return <Inside key={room.id} room={room} />;
  return (
    <Page title={isLost ? "You are no longer in this room" : "Room not found"}>
      <div role="status">
        <Empty
          icon={DoorClosed}
          title={isLost ? "You may no longer see this room" : "There is no such room, or you may not see it"}
        >
          {isLost && "To come back, ask one of its members. "}
          <Link to="/rooms">All rooms</Link>
        </Empty>
      </div>
    </Page>
  );
}

function Inside({ room }: { room: OpenRoom }) {
  // The dialog is the room's and not a plan's, so that it stays open if someone else replaces that plan.
  const [mission, setMission] = useState<{ plan?: TasksFragment }>();
  const viewer = useViewer();
  const isOut = useHasEnded(hasMember(room, viewer.id));
  const path = roomPath(room.name);
  return (
    <Page
      title={roomTitle(room.name, room.members)}
      lead={room.mission && <span className="rooms-clamp">{room.mission}</span>}
      actions={
        <>
          <RoomAudience of={room} />
          {viewer.canWrite && (
            <Button look={room.negotiations.nodes.length ? undefined : "primary"} onClick={() => setMission({})}>
              <Target /> Give a mission
            </Button>
          )}
        </>
      }
    >
      {isOut && (
        <Callout tone="warn" role="status">
          You are no longer a member of this room. It is not private, so you can still read it.
        </Callout>
      )}
      <Tabs
        label="Room"
        links={{ Now: path, Notes: `${path}/notes`, Negotiations: `${path}/negotiations`, Plans: `${path}/plans` }}
      />
      <Outlet context={{ room, renegotiate: (plan) => setMission({ plan }) } satisfies InRoom} />
      {mission && <Mission room={room} plan={mission.plan} onClose={() => setMission(undefined)} />}
    </Page>
  );
}
