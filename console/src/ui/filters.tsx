// A list's filters are kept in the page's address, so that Back, a reload and a link keep them.
import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";

/** One parameter of the address. An empty value removes it. */
export function useParameter(name: string) {
  const [params, setParams] = useSearchParams();
  const set = (value: string, replace = false) => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace });
  };
  return [params.get(name), set] as const;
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
