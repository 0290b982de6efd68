import { useState } from "react";
import { noteChange } from "@/api/refreshing";
import { useSubscription } from "@/api/socket";
import { graphql } from "@/generated";

const EVENTS = graphql(`
  subscription RoomEvents($room: String!, $after: String) {
    room(name: $room, after: $after) { cursor }
  }
`);

/**
 * Has the page refreshed whenever the room has an event.
 * The subscription starts at the cursor of the room's first read, so that no event in between is missed.
 */
export function useRoomUpdates(room: string, cursor: string | null) {
  const [after] = useState(cursor);
  useSubscription(EVENTS, { room, after }, noteChange);
}
