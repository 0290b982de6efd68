import { useEffect } from "react";

const EVERY_MS = 3000;

/** For what changes without any activity, such as an acknowledgement or an "I don't know". */
export function usePolling(refetch: (options: { cancelRefetch: boolean }) => unknown, enabled = true) {
  useEffect(() => {
    if (!enabled) return;
    const timer = setInterval(() => document.hidden || refetch({ cancelRefetch: false }), EVERY_MS);
    return () => clearInterval(timer);
  }, [refetch, enabled]);
}
