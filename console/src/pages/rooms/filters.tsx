import { useSearchParams } from "react-router";

/** One filter of a list. It is in the address, so that Back and links keep it. An empty value is no filter. */
export function useFilter(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string) => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true, flushSync: true });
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
