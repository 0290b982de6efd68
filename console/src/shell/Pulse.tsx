import { useEffect, useRef } from "react";
import { queries } from "@/api/hooks";
import { connection, useSubscription } from "@/api/socket";
import { graphql } from "@/generated";
import { Badge } from "@/ui/marks";

const PULSE = graphql(`
  subscription Pulse($after: String) { activity(after: $after) { cursor } }
`);

const GATHER_MS = 400;
const REST_MS = 1000;
const LOOKS = {
  connecting: ["plain", "Connecting"],
  live: ["good", "Live"],
  reconnecting: ["warn", "Reconnecting"],
} as const;

/** Shows whether the websocket is up, and runs the live queries again when the org stirs: one round at a time. */
export function Pulse() {
  const state = connection.use();
  const round = useRef({ running: false, due: false });

  useSubscription(PULSE, {}, async () => {
    round.current.due = true;
    if (round.current.running) return;
    round.current.running = true;
    for (let pause = GATHER_MS; round.current.due; pause = REST_MS) {
      await new Promise((resolve) => setTimeout(resolve, pause));
      round.current.due = false;
      await queries.invalidateQueries({ predicate: (query) => Boolean(query.meta?.live) });
    }
    round.current.running = false;
  });

  // What happened before the subscription began is fetched, and a key that was revoked is found out.
  useEffect(() => {
    if (state === "connecting") return;
    const wanted =
      state === "live"
        ? {}
        : {
            predicate: (query: { queryKey: readonly unknown[] }) => String(query.queryKey[0]).includes("query Viewer "),
          };
    void queries.invalidateQueries(wanted);
  }, [state]);

  const [tone, text] = LOOKS[state];
  return (
    <span className="row" role="status" aria-label="Connection">
      <Badge tone={tone}>
        <i className="dot" /> {text}
      </Badge>
    </span>
  );
}
