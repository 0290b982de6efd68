import type { ReactNode } from "react";
import { useAction } from "@/api/hooks";
import { Button, Form } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";

interface Props {
  title: string;
  lead: string;
  /** The button's text. */
  verb: string;
  danger?: boolean;
  send: (value: (name: string) => string) => Promise<unknown>;
  onClose: () => void;
  children?: ReactNode;
}

/** A form in a dialog. It closes once its write is accepted, and keeps what was typed if not. */
export function Ask({ title, lead, verb, danger, send, onClose, children }: Props) {
  const action = useAction(send);
  return (
    <Dialog title={title} lead={lead} onClose={onClose}>
      <Form onSubmit={(value) => action.mutate(value, { onSuccess: onClose })}>
        {children}
        <Failure error={action.error} />
        <div className="row">
          <Button type="submit" look={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
          <Button look="quiet" onClick={onClose}>
            Cancel
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}

/** "a, b" as a list. */
export const listed = (text: string) => text.split(",").flatMap((part) => part.trim() || []);
