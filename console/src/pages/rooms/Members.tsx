import { UserPlus, X } from "lucide-react";
import { useState } from "react";
import { useMutation } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, latestSession, Person, Simulated } from "@/ui/marks";
import { Failure } from "@/ui/states";
import { ADD_MEMBER, Invite } from "./Invite";
import { useRoom } from "./place";

const REMOVE = graphql(`
  mutation RemoveFromRoom($input: RemoveRoomMemberInput!) {
    removeRoomMember(input: $input) { receipt { ...Verdict } }
  }
`);

const AT_FIRST = 8;

export function Members() {
  const [{ name: room, members }, viewer] = [useRoom(), useViewer()];
  const [join, remove] = [useMutation(ADD_MEMBER), useMutation(REMOVE)];
  const [inviting, setInviting] = useState(false);
  const [all, setAll] = useState(false);
  const inside = members.some(({ person }) => person.id === viewer.id);
  return (
    <Card
      title="Members"
      actions={
        viewer.canWrite && (
          <>
            {!inside && (
              <Button small busy={join.isPending} onClick={() => join.mutate({ input: { room, person: viewer.name } })}>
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
            {viewer.canWrite && (viewer.isAdmin || person.id === viewer.id) && (
              <Button
                look="quiet"
                small
                aria-label={person.id === viewer.id ? "Leave the room" : `Remove ${person.name}`}
                busy={remove.isPending}
                onClick={() => remove.mutate({ input: { room, person: person.name } })}
              >
                {person.id === viewer.id ? "Leave" : <X />}
              </Button>
            )}
          </li>
        ))}
      </ul>
      {!all && members.length > AT_FIRST && (
        <Button look="quiet" small onClick={() => setAll(true)}>
          Show all {members.length}
        </Button>
      )}
      <Failure error={join.error ?? remove.error} />
      {inviting && <Invite onClose={() => setInviting(false)} />}
    </Card>
  );
}
