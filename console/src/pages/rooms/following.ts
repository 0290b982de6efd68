import { useRef, useState } from "react";
import { queries } from "@/api/hooks";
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
  const round = useRef({ running: false, due: false });
  useSubscription(EVENTS, { room, after }, async () => {
    round.current.due = true;
    if (round.current.running) return;
    round.current.running = true;
    while (round.current.due) {
      round.current.due = false;
      await queries.invalidateQueries({
        predicate: ({ queryKey: [, variables] }) => ["room", "negotiation"].some((name) => name in Object(variables)),
      });
    }
    round.current.running = false;
  });
}
