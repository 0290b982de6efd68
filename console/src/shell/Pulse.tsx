import { useEffect } from "react";
import { visible } from "@/api/attention";
import { queries } from "@/api/hooks";
import { noteChange } from "@/api/refreshing";
import { contact } from "@/api/request";
import { connection, useSubscription } from "@/api/socket";
import { graphql } from "@/generated";
import { Badge } from "@/ui/marks";

const PULSE = graphql(`
  subscription Pulse($after: String) { activity(after: $after) { cursor } }
`);

const LOOKS = {
  connecting: ["plain", "Connecting"],
  live: ["good", "Live"],
  reconnecting: ["warn", "Reconnecting"],
} as const;

/** Shows whether the page is in touch with the server, and has it refreshed whenever the org has new activity. */
export function Pulse() {
  const [socket, { lost }] = [connection.use(), contact.use()];
  const state = lost ? "reconnecting" : socket;
  const isVisible = visible.use();
  useSubscription(PULSE, isVisible ? {} : null, noteChange);

  // A hidden tab does not follow the org, so anything may have changed by the time that it is shown again.
  useEffect(() => {
    if (!isVisible) return noteChange;
  }, [isVisible]);

  // On connecting, refetch whatever was missed.
  useEffect(() => {
    if (socket === "live") void queries.invalidateQueries();
  }, [socket]);

  const [tone, text] = LOOKS[state];
  return (
    <span className="row" role="status" aria-label="Connection">
      <Badge tone={tone}>
        <i className="dot" /> {text}
      </Badge>
    </span>
  );
}
