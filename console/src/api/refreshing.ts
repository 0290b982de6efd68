import { useEffect, useRef } from "react";

const EVERY_MS = 3000;

/** For what changes without any activity, such as an acknowledgement or an "I don't know". */
export function usePolling(refetch: (options: { cancelRefetch: boolean }) => unknown, enabled = true) {
  useEffect(() => {
    if (!enabled) return;
    const timer = setInterval(() => document.hidden || refetch({ cancelRefetch: false }), EVERY_MS);
    return () => clearInterval(timer);
  }, [refetch, enabled]);
}

/** Gives a function that asks for a round. Rounds never overlap, and all who ask during one share the next. */
export function useRounds(run: () => Promise<unknown>, { gatherMs = 0, restMs = 0 } = {}) {
  const round = useRef({ running: false, due: false }).current;
  return async () => {
    round.due = true;
    if (round.running) return;
    round.running = true;
    for (let pause = gatherMs; round.due; pause = restMs) {
      if (pause) await new Promise((resolve) => setTimeout(resolve, pause));
      round.due = false;
      await run();
    }
    round.running = false;
  };
}
