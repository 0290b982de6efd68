import { type RefObject, useLayoutEffect } from "react";
import { keep, kept } from "@/api/kept";

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;
type Typed = Record<string, string | boolean>;

const NEVER_KEPT = ["password", "hidden", "file"];

const entryOf = (form: string) => `form:${form}`;
const isTicked = (control: Control): control is HTMLInputElement => ["checkbox", "radio"].includes(control.type);
const keyOf = (control: Control) => (isTicked(control) ? `${control.name}=${control.value}` : control.name);
const stateOf = (control: Control) => (isTicked(control) ? control.checked : control.value);

function controlsOf(form: HTMLFormElement): Control[] {
  const named = form.querySelectorAll<Control>("input[name], textarea[name], select[name]");
  return [...named].filter((control) => !NEVER_KEPT.includes(control.type));
}

/** Changes a control as its user would, so that React's `onChange` runs too. */
function enter(control: Control, state: string | boolean) {
  if (stateOf(control) === state) return;
  if (isTicked(control)) return control.type === "radio" && !state ? undefined : control.click();
  // React hides the control's own setter, and ignores an event that follows a use of its replacement.
  Reflect.set(Object.getPrototypeOf(control), "value", state, control);
  control.dispatchEvent(new Event("change", { bubbles: true }));
}

export const hasTyping = (form: string) => kept(entryOf(form)) !== undefined;
export const discardTyping = (form: string | undefined) => form && keep(entryOf(form), undefined);

/** Keeps what the user changes in a form's named controls under `name`, and enters it again when they next appear. */
export function useKeptTyping(ref: RefObject<HTMLFormElement>, name: string | undefined) {
  useLayoutEffect(() => {
    const form = ref.current;
    if (!form || !name) return;
    const typed = () => kept<Typed>(entryOf(name)) ?? {};
    const restored = new WeakSet<Control>();

    const restore = () => {
      for (const control of controlsOf(form)) {
        const state = typed()[keyOf(control)];
        if (state === undefined || restored.has(control)) continue;
        if (control instanceof HTMLSelectElement && ![...control.options].some(({ value }) => value === state))
          continue;
        restored.add(control);
        enter(control, state);
      }
    };
    const save = ({ target }: Event) => {
      const changed = controlsOf(form).filter((control) => control.name === (target as Control).name);
      for (const control of changed) restored.add(control);
      keep(entryOf(name), { ...typed(), ...Object.fromEntries(changed.map((each) => [keyOf(each), stateOf(each)])) });
    };

    // React delivers no event to a form until its first render is complete.
    queueMicrotask(restore);
    // Controls and their options may appear later, once a query has loaded.
    const additions = new MutationObserver(restore);
    additions.observe(form, { childList: true, subtree: true });
    form.addEventListener("input", save);
    return () => {
      additions.disconnect();
      form.removeEventListener("input", save);
    };
  }, [ref, name]);
}
