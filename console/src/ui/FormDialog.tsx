import { Button } from "./controls";
import { Dialog } from "./layout";
import { discardTyping } from "./typing";
import { FormFailure, Submit, WriteForm, type WriteFormProps } from "./WriteForm";

export interface FormDialogProps extends Pick<WriteFormProps, "keep" | "send" | "children"> {
  title: string;
  lead?: string;
  /** The submit button's text. */
  verb: string;
  danger?: boolean;
  wide?: boolean;
  /** Runs on Cancel, to drop what the form keeps with `useKept`. */
  onDiscard?: () => void;
  onClose: () => void;
}

/** A `WriteForm` in a dialog, which closes when the write is accepted. Only Cancel discards what was typed. */
export function FormDialog({
  title,
  lead,
  verb,
  danger,
  wide,
  keep,
  send,
  onDiscard,
  onClose,
  children,
}: FormDialogProps) {
  const cancel = () => {
    discardTyping(keep);
    onDiscard?.();
    onClose();
  };
  return (
    <Dialog title={title} lead={lead} wide={wide} onClose={onClose}>
      <WriteForm keep={keep} send={send} onSent={onClose}>
        {children}
        <FormFailure />
        <div className="row">
          <Submit look={danger ? "danger" : "primary"}>{verb}</Submit>
          <Button look="quiet" onClick={cancel}>
            Cancel
          </Button>
        </div>
      </WriteForm>
    </Dialog>
  );
}
