import { UserPlus } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, latestSession, Person, Simulated } from "@/ui/marks";
import { Failure } from "@/ui/states";
import { ADD_MEMBER, Invite } from "./Invite";
import { hasMember, useRoom } from "./place";

const REMOVE = graphql(`
  mutation RemoveFromRoom($input: RemoveRoomMemberInput!) {
    removeRoomMember(input: $input) { receipt { ...Verdict } }
  }
`);

const AT_FIRST = 8;

export function Members() {
  const [room, viewer, adding] = [useRoom(), useViewer(), useMutation(ADD_MEMBER)];
  const { members } = room;
  const [inviting, setInviting] = useState(false);
  const [all, setAll] = useState(false);
  const mayRemove = viewer.isAdmin || room.creator.id === viewer.id;
  const add = (person: string) => adding.mutate({ input: { room: room.name, person } });
  return (
    <Card
      title="Members"
      actions={
        viewer.canWrite && (
          <>
            {!hasMember(room, viewer.id) && (
              <Button small busy={adding.isPending} onClick={() => add(viewer.name)}>
                Join
              </Button>
            )}
            <Button small onClick={() => setInviting(true)}>
              <UserPlus /> Add
            </Button>
          </>
        )
      }
    >
      {members.length === 0 && <p className="muted">Nobody is here.</p>}
      <ul className="rooms-members">
        {(all ? members : members.slice(0, AT_FIRST)).map(({ person, role }) => (
          <li key={person.id}>
            <span className="row">
              <Person name={person.name} />
              {person.owner && <Badge tone="info">Agent</Badge>}
              <Simulated session={latestSession(person)} />
              {role && <span className="muted small">{role}</span>}
            </span>
            {viewer.canWrite && (person.id === viewer.id ? <Leave /> : mayRemove && <Remove person={person.name} />)}
          </li>
        ))}
      </ul>
      {!all && members.length > AT_FIRST && (
        <Button look="quiet" small onClick={() => setAll(true)}>
          Show all {members.length}
        </Button>
      )}
      <Failure error={adding.error} />
      {inviting && <Invite onMade={add} onClose={() => setInviting(false)} />}
    </Card>
  );
}

function Leave() {
  const [room, viewer, navigate] = [useRoom(), useViewer(), useNavigate()];
  const isPrivate = room.visibility === "PRIVATE";
  const leave = async () => {
    await write(REMOVE, { input: { room: room.name, person: viewer.name } });
    if (isPrivate) navigate("/rooms");
  };
  return (
    <Action
      danger
      title="Leave the room"
      lead={
        isPrivate
          ? "It is private. You lose its chat, notes and plans, and only a member can let you back in."
          : "You can still read it, and join again."
      }
      verb="Leave"
      send={leave}
    />
  );
}

function Remove({ person }: { person: string }) {
  const room = useRoom();
  return (
    <Action
      danger
      title={`Remove ${person}`}
      lead={
        room.visibility === "PRIVATE"
          ? "They lose the room's chat, notes and plans at once. What they wrote stays."
          : "The room is not private, so they can still read it, and join again."
      }
      verb="Remove"
      send={() => write(REMOVE, { input: { room: room.name, person } })}
    />
  );
}
