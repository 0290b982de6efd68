import { type RefObject, useEffect, useRef } from "react";

/** When a row's dialog closes and its button has gone, moves the focus to the list, so that the keyboard's place is kept. */
export function useFocusAfter(dialog: unknown, list: RefObject<HTMLElement>) {
  const wasOpen = useRef(false);
  useEffect(() => {
    if (wasOpen.current && !dialog && document.activeElement === document.body) list.current?.focus();
    wasOpen.current = Boolean(dialog);
  }, [dialog, list]);
}
