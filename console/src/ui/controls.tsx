import {
  type ButtonHTMLAttributes,
  cloneElement,
  type FormEvent,
  type ReactElement,
  type ReactNode,
  useId,
} from "react";
import { useFieldErrors } from "./fieldErrors";

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  look?: "primary" | "quiet" | "danger";
  small?: boolean;
  /** Ignore presses. Unlike `disabled`, this lets the button keep the focus. */
  busy?: boolean;
}

export function Button({ look, small, busy, onClick, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={["button", look, small && "small"].filter(Boolean).join(" ")}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    />
  );
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  /** Where the value goes in the mutation's input, as in `teams.0.name`, if that is not the control's `name`. */
  path?: string;
  /** Leave the label to screen readers, where the place or a placeholder already says it. */
  hideLabel?: boolean;
  children: ReactElement;
}

/** A label, a hint and the errors for one input, select or textarea. */
export function Field({ label, hint, hideLabel, children, path = children.props.name }: FieldProps) {
  const id = useId();
  const errors = useFieldErrors(path, label);
  const invalid = errors.length > 0;
  const described = [invalid && `${id}-errors`, hint && `${id}-hint`].filter(Boolean).join(" ");
  return (
    <div className="field" data-path={path}>
      <label htmlFor={id} className={hideLabel ? "visually-hidden" : undefined}>
        {label}
      </label>
      {cloneElement(children, { id, "aria-describedby": described || undefined, "aria-invalid": invalid || undefined })}
      <Errors id={`${id}-errors`} messages={errors} />
      {hint && (
        <span id={`${id}-hint`} className="muted small">
          {hint}
        </span>
      )}
    </div>
  );
}

/** Shows the errors of a part of the input that has no single control, such as a row or a list. */
export function ErrorsAt({ path, label }: { path: string; label: string }) {
  return (
    <div className="errors-at" data-path={path}>
      <Errors messages={useFieldErrors(path, label)} />
    </div>
  );
}

function Errors({ id, messages }: { id?: string; messages: string[] }) {
  if (!messages.length) return null;
  return (
    <span id={id} className="field-errors prose small" role="alert">
      {messages.join("\n")}
    </span>
  );
}

/** Gives a named control's text, trimmed. */
export type Values = (name: string) => string;

export function entered(data: FormData): Values {
  return (name) => String(data.get(name) ?? "").trim();
}

interface FormProps {
  onSubmit: (value: Values, form: HTMLFormElement) => void;
  className?: string;
  children: ReactNode;
}

/** A form that only reads, such as a search. One that writes is a `WriteForm`. */
export function Form({ onSubmit, className = "stack", children }: FormProps) {
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = event.currentTarget;
    onSubmit(entered(new FormData(form, (event.nativeEvent as SubmitEvent).submitter)), form);
  };
  return (
    <form className={className} onSubmit={submit}>
      {children}
    </form>
  );
}
