import { useParameter } from "@/ui/filters";

/** A checkbox that narrows a list, by setting the parameter `filter` of the address. */
export function Only({ filter, children }: { filter: string; children: string }) {
  const [value, set] = useParameter(filter);
  return (
    <label className="rooms-check">
      <input type="checkbox" checked={Boolean(value)} onChange={({ target }) => set(target.checked ? "1" : "")} />
      {children}
    </label>
  );
}
