import { type RefObject, useEffect, useRef } from "react";

/** Moves the focus to the list if a row's dialog closes and the button that opened it has gone. */
export function useFocusAfter(dialog: unknown, list: RefObject<HTMLElement>) {
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current && !dialog && document.activeElement === document.body) list.current?.focus();
    wasOpen.current = Boolean(dialog);
  }, [dialog, list]);
}
