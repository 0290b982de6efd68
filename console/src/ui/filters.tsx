// A list's filters are kept in the page's address, so that Back, a reload and a link keep them.
import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";

/** The address's parameters, and a function that changes some and keeps the rest. An empty value removes one. */
export function useParameters() {
  const [params, setParams] = useSearchParams();
  const change = (values: Record<string, string>, replace = false) => {
    const next = new URLSearchParams(params);
    for (const [name, value] of Object.entries(values)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace });
  };
  return [params, change] as const;
}

export function useParameter(name: string) {
  const [params, change] = useParameters();
  return [params.get(name), (value: string, replace = false) => change({ [name]: value }, replace)] as const;
}

/** Searches as the user types. Returns the text, for `nameContains`, and its input. */
export function useFind(label: string, parameter = "name") {
  const [text, setText] = useParameter(parameter);
  const input = useRef<HTMLInputElement>(null);
  // The address lags behind the keys, so it is copied to the input only when something else has changed it.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = text ?? "";
  }, [text]);
  const control = (
    <input
      ref={input}
      type="search"
      aria-label={label}
      placeholder={label}
      onChange={(event) => setText(event.target.value, true)}
    />
  );
  return [text, control] as const;
}
