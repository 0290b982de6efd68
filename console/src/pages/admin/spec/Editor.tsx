import { type CSSProperties, type RefObject, useMemo, useRef } from "react";

interface Props {
  area: RefObject<HTMLTextAreaElement>;
  text: string;
  /** The lines that have a mistake. */
  marked: number[];
  onChange: (text: string) => void;
}

/** A text area with line numbers. */
export function Editor({ area, text, marked, onChange }: Props) {
  const gutter = useRef<HTMLDivElement>(null);
  const length = text.split("\n").length;
  const numbers = useMemo(() => Array.from({ length }, (_, n) => n + 1).join("\n"), [length]);
  return (
    <div className="admin-editor">
      <div className="admin-gutter" aria-hidden>
        <div ref={gutter}>
          {numbers}
          {[...new Set(marked)].map((line) => (
            <mark key={line} style={{ "--line-number": line } as CSSProperties}>
              {line}
            </mark>
          ))}
        </div>
      </div>
      <textarea
        ref={area}
        aria-label="Spec, as YAML or JSON"
        aria-invalid={marked.length > 0 || undefined}
        value={text}
        rows={24}
        wrap="off"
        spellCheck={false}
        autoCapitalize="none"
        onChange={(event) => onChange(event.target.value)}
        onScroll={(event) => gutter.current?.style.setProperty("translate", `0 ${-event.currentTarget.scrollTop}px`)}
      />
    </div>
  );
}

export function selectLine(area: HTMLTextAreaElement, line: number) {
  const lines = area.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
  area.focus();
  area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
  area.scrollTo(0, (area.scrollHeight * line) / lines.length - area.clientHeight / 2);
}
