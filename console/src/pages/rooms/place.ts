import { useOutletContext } from "react-router";
import type { RoomQuery, TasksFragment } from "@/generated/graphql";

export type OpenRoom = NonNullable<RoomQuery["room"]>;

/** What a room gives its tabs. */
export interface InRoom {
  room: OpenRoom;
  renegotiate: (plan: TasksFragment) => void;
}

/** A room's display name. An overlap's room is named by an opaque id, so its members are shown instead. */
export function roomTitle(name: string, members: { person: { name: string } }[]): string {
  const who = members.slice(0, 3).map(({ person }) => person.name);
  return /^overlap_[0-9a-f]{20}$/.test(name) && who.length > 0 ? `Overlap: ${who.join(", ")}` : name;
}

export const hasMember = (room: OpenRoom, id?: string) => room.members.some(({ person }) => person.id === id);

/** The room of the current route. */
export const useRoom = () => useOutletContext<InRoom>().room;

export const useRenegotiate = () => useOutletContext<InRoom>().renegotiate;
