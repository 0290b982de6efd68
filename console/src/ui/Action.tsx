import { useState } from "react";
import { Button } from "./controls";
import { FormDialog, type FormDialogProps } from "./FormDialog";

type Asking = Omit<FormDialogProps, "onClose">;

/**
 * A button that opens a confirmation dialog before it writes. `title` names the action, as in "Resolve the flag".
 * The dialog keeps the props that it opened with, so a refresh of the page cannot change what is being confirmed.
 */
export function Action({ text, ...props }: Asking & { text?: string }) {
  const [asking, setAsking] = useState<Asking>();
  const close = () => setAsking(undefined);
  return (
    <>
      <Button
        small
        look={props.danger ? "danger" : undefined}
        aria-label={props.title}
        onClick={() => setAsking(props)}
      >
        {text ?? props.verb}
      </Button>
      {asking && (
        <FormDialog
          {...asking}
          title={asking.danger ? `${asking.title}?` : asking.title}
          // Close without waiting for the refetch, because the result may open another dialog.
          send={(value, data) => asking.send(value, data).then(close)}
          onClose={close}
        />
      )}
    </>
  );
}
