import { useEffect } from "react";
import { queries } from "@/api/hooks";
import { useRounds } from "@/api/refreshing";
import { connection, useSubscription } from "@/api/socket";
import { graphql } from "@/generated";
import { Badge } from "@/ui/marks";

const PULSE = graphql(`
  subscription Pulse($after: String) { activity(after: $after) { cursor } }
`);

const PACE = { gatherMs: 400, restMs: 1000 };
const LOOKS = {
  connecting: ["plain", "Connecting"],
  live: ["good", "Live"],
  reconnecting: ["warn", "Reconnecting"],
} as const;

/** Shows whether the websocket is up, and runs the live queries again when the org stirs: one round at a time. */
export function Pulse() {
  const state = connection.use();
  const refresh = useRounds(() => queries.invalidateQueries({ predicate: (query) => Boolean(query.meta?.live) }), PACE);
  useSubscription(PULSE, {}, refresh);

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
