import { useSearchParams } from "react-router";
import { Button } from "@/ui/controls";

/** Which of the labels is chosen, as `?show=`, and the buttons that choose. The first is the default. */
export function useFilter<Label extends string>(...labels: [Label, ...Label[]]) {
  const [params, setParams] = useSearchParams();
  const chosen = labels.find((label) => label.toLowerCase() === params.get("show")) ?? labels[0];
  const buttons = labels.map((label) => (
    <Button key={label} small aria-pressed={label === chosen} onClick={() => setParams({ show: label.toLowerCase() })}>
      {label}
    </Button>
  ));
  return [chosen, buttons] as const;
}
