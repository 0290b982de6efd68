import { type ReactNode, useState } from "react";
import { useAction } from "@/api/hooks";
import { Button, Form } from "@/ui/controls";
import { Dialog } from "@/ui/layout";
import { Failure } from "@/ui/states";

interface Props {
  /** On the button that opens it, and on the one that does it. */
  verb: string;
  /** The verb with its object. */
  title: string;
  lead?: string;
  danger?: boolean;
  run: (value: (name: string) => string, data: FormData) => Promise<unknown>;
  children?: ReactNode;
}

/** A button that asks in a dialog, with any fields, before it writes. */
export function Action({ text, ...props }: Props & { text?: string }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small look={props.danger ? "danger" : undefined} aria-label={props.title} onClick={() => setOpen(true)}>
        {text ?? props.verb}
      </Button>
      {open && <Asking {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Asking({ verb, title, lead, danger, run, children, onClose }: Props & { onClose: () => void }) {
  const action = useAction(async (given: Parameters<Props["run"]>) => {
    await run(...given);
    onClose();
  });
  return (
    <Dialog title={danger ? `${title}?` : title} lead={lead} onClose={onClose}>
      <Form onSubmit={(value, form) => action.isPending || action.mutate([value, new FormData(form)])}>
        {children}
        <Failure error={action.error} />
        <div className="row admin-end">
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" look={danger ? "danger" : "primary"} busy={action.isPending}>
            {verb}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
