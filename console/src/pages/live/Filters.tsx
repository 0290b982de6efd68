import { useSearchParams } from "react-router";
import { Button } from "@/ui/controls";
import { useParameter } from "@/ui/filters";

/** The key of `choices` that the address has under `name`. By default, the first. */
export function useChoice<Key extends string>(name: string, choices: Record<Key, string>): Key {
  const [keys, given] = [Object.keys(choices) as Key[], useSearchParams()[0].get(name)];
  return keys.find((key) => key === given) ?? (keys[0] as Key);
}

/** Buttons that narrow a list. `choices` maps each value to its text. The choice is kept in the address. */
export function Filters({ name, label, choices }: { name: string; label: string; choices: Record<string, string> }) {
  const [[, choose], chosen] = [useParameter(name), useChoice(name, choices)];
  return (
    <fieldset className="row live-filters" aria-label={label}>
      {Object.entries(choices).map(([key, text]) => (
        <Button key={key} small aria-pressed={key === chosen} onClick={() => choose(key)}>
          {text}
        </Button>
      ))}
    </fieldset>
  );
}
