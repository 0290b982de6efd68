// The filters of Admin's lists. Each is kept in the page's address.
import { useEffect, useRef } from "react";
import { useSearchParams } from "react-router";
import { Button } from "@/ui/controls";
import { useTeams } from "./Directory";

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

/** A filter kept in `?show=`. Returns the chosen label (by default the first) and the buttons that change it. */
export function useFilter<Label extends string>(...labels: [Label, ...Label[]]) {
  const [show, setShow] = useParameter("show");
  const chosen = labels.find((label) => label.toLowerCase() === show) ?? labels[0];
  const buttons = labels.map((label) => (
    <Button key={label} small aria-pressed={label === chosen} onClick={() => setShow(label.toLowerCase())}>
      {label}
    </Button>
  ));
  return [chosen, buttons] as const;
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

/** Returns the chosen team, if any, and the select that changes it. */
export function useTeamFilter() {
  const [team, setTeam] = useParameter("team");
  const names = useTeams().data?.map(({ name }) => name) ?? [];
  const control = (
    <select aria-label="Which team" value={team ?? ""} onChange={(event) => setTeam(event.target.value)}>
      <option value="">All teams</option>
      {(team && !names.includes(team) ? [team, ...names] : names).map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
    </select>
  );
  return [team, control] as const;
}
