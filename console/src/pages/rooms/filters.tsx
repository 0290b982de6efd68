import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";
import { Field } from "@/ui/controls";

/** One filter of a list. It is in the address, so that Back and links keep it. An empty value is no filter. */
export function useFilter(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? "", set];
}

export function Only({ filter, children }: { filter: string; children: string }) {
  const [value, set] = useFilter(filter);
  return (
    <label className="rooms-check">
      <input type="checkbox" checked={Boolean(value)} onChange={({ target }) => set(target.checked ? "1" : "")} />
      {children}
    </label>
  );
}

/** A text filter. The address lags behind the typing, so it sets the box only while nobody types there. */
export function Find({ filter, label, placeholder }: { filter: string; label: string; placeholder: string }) {
  const [[value, set], box] = [useFilter(filter), useRef<HTMLInputElement>(null)];
  useEffect(() => {
    if (box.current && box.current !== document.activeElement) box.current.value = value;
  }, [value, box]);
  return (
    <Field label={label} hideLabel>
      <input ref={box} type="search" placeholder={placeholder} onChange={({ target }) => set(target.value)} />
    </Field>
  );
}
