// The filters of Admin's lists. Each is kept in the page's address.

import { Button } from "@/ui/controls";
import { useParameter } from "@/ui/filters";
import { useTeams } from "@/ui/teams";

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
