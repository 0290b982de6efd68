import { createContext, useContext } from "react";
import type { InputError } from "@/api/write";

/** Errors by the path of the field that shows them, such as `teams.0.name`. Those with no field are under "". */
export type PlacedErrors = Record<string, InputError[]>;

export const FieldErrors = createContext<PlacedErrors>({});

/** Gives each error to the form's field with the longest path that its own path starts with. */
export function placeErrors(form: HTMLFormElement, errors: InputError[]): PlacedErrors {
  const fields = [...form.querySelectorAll<HTMLElement>("[data-path]")].map((field) => field.dataset.path as string);
  const placed: PlacedErrors = {};
  for (const error of errors) {
    const prefixes = error.path.map((_, index) => error.path.slice(0, error.path.length - index).join("."));
    const place = prefixes.find((prefix) => fields.includes(prefix)) ?? "";
    placed[place] = [...(placed[place] ?? []), error];
  }
  return placed;
}

/** The messages for one field. They call it by its label, where the API used its own name for it. */
export function useFieldErrors(path: string | undefined, label: string): string[] {
  const placed = useContext(FieldErrors);
  const name = `“${label.replace(/ \(optional\)$/, "")}”`;
  const messages = ((path && placed[path]) || []).map(({ message, path }) =>
    message.replace(/^`([\w.[\]]+)`/, (quoted, word) => (path.some((part) => word.endsWith(part)) ? name : quoted)),
  );
  return [...new Set(messages)];
}
