import { useState } from "react";
import { Button } from "@/ui/controls";
import { FormDialog, type FormDialogProps } from "@/ui/FormDialog";

/** A button that asks in a dialog, with any fields, before it writes. `title` is the verb with its object. */
export function Action({ text, title, send, ...props }: Omit<FormDialogProps, "onClose"> & { text?: string }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button small look={props.danger ? "danger" : undefined} aria-label={title} onClick={() => setOpen(true)}>
        {text ?? props.verb}
      </Button>
      {open && (
        <FormDialog
          {...props}
          title={props.danger ? `${title}?` : title}
          // At once, since the result may open a dialog of its own.
          send={(value, data) => send(value, data).then(close)}
          onClose={close}
        />
      )}
    </>
  );
}
