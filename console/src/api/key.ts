import { store } from "./store";

/** GraphiQL reads the same entry. */
const ENTRY = "mycelium-key";

export const key = store(sessionStorage.getItem(ENTRY) ?? localStorage.getItem(ENTRY));

/** For this tab, or for this browser if `remember`. */
export function signIn(secret: string, remember = false) {
  sessionStorage.setItem(ENTRY, secret);
  if (remember) localStorage.setItem(ENTRY, secret);
  key.set(secret);
}

export function signOut() {
  sessionStorage.removeItem(ENTRY);
  // With the key go the person's sealed preferences.
  for (const entry of Object.keys(localStorage)) {
    if (entry === ENTRY || entry.startsWith("mycelium-stance-")) localStorage.removeItem(entry);
  }
  key.set(null);
}

/** A link may carry `#key=...`, which browsers send to no server. It leaves the address bar and the history at once. */
function takeFromLink() {
  const linked = /^#key=([\w-]+)$/.exec(location.hash)?.[1];
  if (!linked) return;
  history.replaceState(null, "", `${location.pathname}#/`);
  signIn(linked);
}

takeFromLink();
addEventListener("popstate", takeFromLink);
