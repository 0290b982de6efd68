import { current, onSwitch, PROOF_HEADER } from "@pages/sign-in.js";
import { check } from "@pages/watch.js";
import { type Client, createClient } from "graphql-ws";
import { useEffect, useRef } from "react";
import { type Document, ENDPOINT, record } from "./request";
import { store } from "./store";

const LONGEST_PAUSE_MS = 5000;
const PONG_TIMEOUT_MS = 10_000;
const REFUSED = 4403;

export const connection = store<"connecting" | "live" | "reconnecting">("connecting");

let client: Client | undefined;

onSwitch(() => {
  Promise.resolve(client?.dispose()).catch(() => {}); // It rejects if a connection under way is then refused.
  client = undefined;
  connection.set("connecting");
});

/** The shared websocket client. Its own retries are off, because they would resubscribe with a stale cursor. */
function socket(): Client {
  let unanswered = 0;
  client ??= createClient({
    url: ENDPOINT.replace(/^http/, "ws"),
    connectionParams: { [PROOF_HEADER]: current().proof },
    retryAttempts: 0,
    lazyCloseTimeout: 1000,
    keepAlive: 15_000,
    on: {
      connected: () => connection.set("live"),
      // A connection that is cut silently stays open, so close one that stops answering.
      ping: (received) => {
        if (!received) unanswered = window.setTimeout(() => client?.terminate(), PONG_TIMEOUT_MS);
      },
      pong: (received) => received && clearTimeout(unanswered),
      closed: (event) => {
        clearTimeout(unanswered);
        if ((event as CloseEvent).code === REFUSED) void check();
      },
    },
  });
  return client;
}

type Stream = Record<string, { cursor: string } | string>;

/**
 * Follows a subscription that takes `$after` and selects `cursor`. After a disconnect it resumes from the last cursor,
 * so no item is missed or repeated. Pass null as `variables` to stay unsubscribed.
 */
export function useSubscription<Result extends Stream, Variables extends { after?: string | null }>(
  document: Document<Result, Variables>,
  variables: NoInfer<Variables> | null,
  onNext: (result: Result) => void,
) {
  const handler = useRef(onNext);
  handler.current = onNext;
  const given = JSON.stringify(variables);

  useEffect(() => {
    const values: Variables | null = JSON.parse(given);
    if (!values) return;
    let [failures, timer, stop, stopped] = [0, 0, () => {}, false];
    const retry = (error?: unknown) => {
      if (stopped) return;
      if (Array.isArray(error) && error[0]?.extensions?.code === "CURSOR_EXPIRED") values.after = null;
      else if (!Array.isArray(error)) connection.set("reconnecting");
      timer = window.setTimeout(follow, Math.min(LONGEST_PAUSE_MS, 250 * 2 ** failures++));
    };
    const follow = () => {
      stop = socket().subscribe<Result>(
        { query: document.toString(), variables: values },
        {
          next: ({ data }) => {
            const [item] = Object.values(data ?? {});
            if (!data || typeof item !== "object") return;
            [failures, values.after] = [0, item.cursor];
            handler.current(data);
          },
          error: retry,
          complete: () => retry([]),
        },
      );
    };
    record(document, { ...values });
    follow();
    return () => {
      stopped = true;
      clearTimeout(timer);
      stop();
    };
  }, [document, given]);
}
