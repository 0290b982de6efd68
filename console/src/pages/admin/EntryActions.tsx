import type { ReactNode } from "react";
import { Action } from "@/ui/Action";
import { Button, type Values } from "@/ui/controls";
import { changeOrg } from "./Directory";

interface Props {
  kind: "people" | "components";
  entry: { id: string; name: string; retiredAt?: string | null };
  /** What follows from each action, for its dialog. */
  leads: { move: string; bringBack: string; retire: string };
  /** The controls that choose its teams. `placement` reads them. */
  children: ReactNode;
  placement: (value: Values, data: FormData) => object;
  onEdit: () => void;
}

/** The buttons of a person or a component. One that is retired is brought back by moving it to a team. */
export function EntryActions({ kind, entry: { id, name, retiredAt }, leads, children, placement, onEdit }: Props) {
  const change = (edit: object) => changeOrg({ [kind]: [{ name, ...edit }] });
  const verb = retiredAt ? "Bring back" : "Move";
  return (
    <>
      <Button small aria-label={`Edit ${name}`} onClick={onEdit}>
        Edit
      </Button>
      <Action
        verb={verb}
        title={`${verb} ${name}`}
        lead={retiredAt ? leads.bringBack : leads.move}
        keep={`move:${id}`}
        send={(value, data) => change({ retired: retiredAt ? false : null, ...placement(value, data) })}
      >
        {children}
      </Action>
      {!retiredAt && (
        <Action
          danger
          verb="Retire"
          title={`Retire ${name}`}
          lead={leads.retire}
          send={() => change({ retired: true })}
        />
      )}
    </>
  );
}
