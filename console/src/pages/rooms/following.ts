import { useState } from "react";
import { queries } from "@/api/hooks";
import { useRounds } from "@/api/refreshing";
import { useSubscription } from "@/api/socket";
import { graphql } from "@/generated";

const EVENTS = graphql(`
  subscription RoomEvents($room: String!, $after: String) {
    room(name: $room, after: $after) { cursor }
  }
`);

/**
 * Whenever something happens in the room, runs the queries that take `$room` or `$negotiation` again, one round at a time.
 * It starts from the cursor at which the room was first read, so that nothing falls between the two.
 */
export function useFollowing(room: string, cursor: string | null) {
  const [after] = useState(cursor);
  const refresh = useRounds(() =>
    queries.invalidateQueries({
      predicate: ({ queryKey: [, variables] }) => ["room", "negotiation"].some((name) => name in Object(variables)),
    }),
  );
  useSubscription(EVENTS, { room, after }, refresh);
}
