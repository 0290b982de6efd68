import { type KeyboardEvent, type RefObject, type TextareaHTMLAttributes, useId, useRef, useState } from "react";
import { Person } from "@/ui/marks";

interface Props extends TextareaHTMLAttributes<HTMLTextAreaElement> {
  value: string;
  onText: (text: string) => void;
  /** The names to suggest after an @, most likely first. */
  names: string[];
  /** If set, Enter submits the form and Shift+Enter adds a line. */
  sends?: boolean;
  box?: RefObject<HTMLTextAreaElement>;
}

const SUGGESTED = 6;

/** Replaces a part of the box's text as typing would, so that its form keeps the result. */
export function typeInto(box: HTMLTextAreaElement | null, text: string, start: number, end = start) {
  box?.focus();
  box?.setRangeText(text, start, end, "end");
  box?.dispatchEvent(new Event("input", { bubbles: true }));
}

export function MentionBox({ value, onText, names, sends, box: given, ...rest }: Props) {
  const [own, id] = [useRef<HTMLTextAreaElement>(null), useId()];
  const box = given ?? own;
  const [caret, setCaret] = useState<number | null>(null);
  const [place, setPlace] = useState(0);
  const typed = caret === null ? undefined : /(?<![\w.@-])@([^@\n]*)$/.exec(value.slice(0, caret))?.[1];
  const fitting = typed === undefined ? [] : names.filter((name) => name.toLowerCase().startsWith(typed.toLowerCase()));
  const offered = fitting.slice(0, SUGGESTED);
  const active = offered[place];

  const choose = (name: string) => {
    const end = caret ?? 0;
    typeInto(box.current, `${name} `, end - (typed?.length ?? 0), end);
    setCaret(null);
  };

  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>) => {
    const { key, shiftKey, nativeEvent, currentTarget } = event;
    if (nativeEvent.isComposing || shiftKey) return;
    if (active && (key === "Enter" || key === "Tab")) choose(active);
    else if (active && key === "ArrowDown") setPlace((place + 1) % offered.length);
    else if (active && key === "ArrowUp") setPlace((place + offered.length - 1) % offered.length);
    else if (active && key === "Escape") setCaret(null);
    else if (sends && key === "Enter") currentTarget.form?.requestSubmit();
    else return;
    event.preventDefault();
  };

  return (
    <div className="rooms-mention-box">
      <textarea
        {...rest}
        ref={box}
        value={value}
        aria-autocomplete="list"
        aria-controls={active && id}
        aria-activedescendant={active && `${id}-${place}`}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(null)}
        onClick={() => setCaret(null)}
        onChange={({ target }) => {
          onText(target.value);
          setCaret(target.selectionStart);
          setPlace(0);
        }}
      />
      {active && (
        <div id={id} role="listbox" aria-label="Suggestions" className="rooms-suggestions">
          {offered.map((name, index) => (
            <div
              key={name}
              id={`${id}-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === place}
              onMouseDown={(event) => {
                event.preventDefault();
                choose(name);
              }}
            >
              <Person name={name} />
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
