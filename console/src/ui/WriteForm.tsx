import { createContext, type FormEvent, type ReactNode, useContext, useEffect, useRef, useState } from "react";
import { useAction } from "@/api/hooks";
import { Rejected } from "@/api/write";
import { Button, type ButtonProps, entered, type Values } from "./controls";
import { FieldErrors, type PlacedErrors, placeErrors } from "./fieldErrors";
import { Failure } from "./states";
import { discardTyping, useKeptTyping } from "./typing";

export interface WriteFormProps {
  /** Names what is being written and its subject, as in `answer:${id}`. What is typed is kept until it is sent. */
  keep?: string;
  send: (value: Values, data: FormData) => Promise<unknown>;
  /** Runs once the write is accepted and the page shows its result. */
  onSent?: () => void;
  className?: string;
  children?: ReactNode;
}

const Sending = createContext({ busy: false, error: null as Error | null });

const asText = (form: HTMLFormElement) => JSON.stringify([...new FormData(form)]);

/** A form that writes. Name each control by its path in the mutation's input, and a `Field` shows its errors. */
export function WriteForm(props: WriteFormProps) {
  // Another subject gets a new form, so that it inherits no text or error.
  return <SubjectForm key={props.keep} {...props} />;
}

function SubjectForm({ keep, send, onSent, className = "stack", children }: WriteFormProps) {
  const ref = useRef<HTMLFormElement>(null);
  const [placed, setPlaced] = useState<PlacedErrors>({});
  useKeptTyping(ref, keep);

  const action = useAction(async ({ form, data }: { form: HTMLFormElement; data: FormData }) => {
    const submitted = asText(form);
    setPlaced({});
    try {
      await send(entered(data), data);
    } catch (error) {
      if (error instanceof Rejected) setPlaced(placeErrors(form, error.errors));
      throw error;
    }
    if (form.isConnected && asText(form) !== submitted) return; // The user has gone on typing.
    discardTyping(keep);
    form.reset();
  });

  useEffect(() => {
    if (!action.error) return;
    ref.current?.querySelector("[role=alert]")?.scrollIntoView({ block: "nearest" });
    ref.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
  }, [action.error]);

  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    event.stopPropagation(); // A dialog's form can be rendered inside another form's components.
    const form = event.currentTarget;
    const data = new FormData(form, (event.nativeEvent as SubmitEvent).submitter);
    if (!action.isPending) action.mutate({ form, data }, { onSuccess: () => onSent?.() });
  };
  const clearErrorsOfField = ({ target }: FormEvent) => {
    const path = (target as HTMLElement).closest<HTMLElement>("[data-path]")?.dataset.path;
    if (path && placed[path]) setPlaced({ ...placed, [path]: [] });
  };

  const unplaced = placed[""] ? new Rejected(placed[""]) : null;
  const error = action.error instanceof Rejected ? unplaced : action.error;
  return (
    <form ref={ref} className={className} onSubmit={submit} onChange={clearErrorsOfField}>
      <Sending.Provider value={{ busy: action.isPending, error }}>
        <FieldErrors.Provider value={placed}>{children}</FieldErrors.Provider>
      </Sending.Provider>
    </form>
  );
}

/** Shows the errors of a `WriteForm` that belong to none of its fields. Every such form needs one. */
export function FormFailure() {
  return <Failure error={useContext(Sending).error} />;
}

/** Sends its `WriteForm`. With a `name` and a `value`, `send` can tell which button it was. */
export function Submit(props: ButtonProps) {
  return <Button type="submit" look="primary" busy={useContext(Sending).busy} {...props} />;
}
