// State that survives navigation and a reload. It is the tab's own, and `sign-in.js` deletes it when the sign-in ends.
import { onSwitch } from "@pages/sign-in.js";
import { useSyncExternalStore } from "react";
import { mayHoldSecret } from "./secrets";
import { store } from "./store";

const PREFIX = "mycelium-kept:";

const values = new Map<string, unknown>();
const changes = store(0);

onSwitch(() => values.clear());

export function kept<Value>(name: string): Value | undefined {
  if (!values.has(name)) values.set(name, JSON.parse(sessionStorage.getItem(PREFIX + name) ?? "null") ?? undefined);
  return values.get(name) as Value | undefined;
}

/**
 * Keeps a JSON value, or drops it if it is undefined. One that may hold a secret lasts only until a reload, because a
 * secret can be pasted into any field, and browsers write `sessionStorage` to disk.
 */
export function keep(name: string, value: unknown) {
  values.set(name, value);
  sessionStorage.removeItem(PREFIX + name);
  const text = JSON.stringify(value);
  try {
    if (value !== undefined && !mayHoldSecret(text)) sessionStorage.setItem(PREFIX + name, text);
  } catch {
    // The storage is full. The value still lasts until a reload.
  }
  changes.set(changes.get() + 1);
}

/** Like `useState`, for a value kept under `name`. Setting undefined returns it to `initial`. */
export function useKept<Value>(name: string, initial: Value): [Value, (value: Value | undefined) => void] {
  const value = useSyncExternalStore(changes.subscribe, () => kept<Value>(name));
  return [value ?? initial, (next) => keep(name, next)];
}
