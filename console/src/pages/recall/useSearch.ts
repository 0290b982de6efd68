import { useSearchParams } from "react-router";
import { queries } from "@/api/hooks";
import type { Values } from "@/ui/controls";

/** A search form whose fields are the address's parameters, so that a search has a link and Back returns to it. */
export function useSearch(...names: string[]) {
  const [params, setParams] = useSearchParams();
  const given = (name: string) => params.get(name)?.trim() ?? "";
  return {
    given,
    submit: (value: Values) => {
      // The same search would not change the address, and so would send nothing.
      const isRepeat = names.every((name) => value(name) === given(name));
      if (isRepeat) void queries.invalidateQueries();
      const entries = names.filter(value).map((name): [string, string] => [name, value(name)]);
      setParams(entries, { replace: isRepeat });
    },
    /** Props that keep an input in step with the address without remounting it, which would lose the focus. */
    input: (name: string) => ({
      name,
      ref: (input: HTMLInputElement | HTMLTextAreaElement | null) => {
        if (input && input.dataset.shown !== given(name)) input.value = input.dataset.shown = given(name);
      },
    }),
  };
}
