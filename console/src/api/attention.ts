// Whether anyone is looking at the page. A page that is only left open should cost the server little.
import { store } from "./store";

const ATTENTIVE_MS = 60_000;
const SLOWEST = 24;

export const visible = store(!document.hidden);

let usedAt = performance.now();

for (const name of ["pointermove", "pointerdown", "keydown", "wheel", "focus", "visibilitychange"]) {
  window.addEventListener(name, () => (usedAt = performance.now()), { capture: true, passive: true });
}
document.addEventListener("visibilitychange", () => visible.set(!document.hidden));

/** How many times more slowly to refresh: 1 while the page is in use, and then the minutes since it last was. */
export function slowdown() {
  return Math.min(SLOWEST, Math.max(1, (performance.now() - usedAt) / ATTENTIVE_MS));
}
