import { X } from "lucide-react";
import { useState } from "react";
import { Button, Field } from "@/ui/controls";
import { lines } from "@/ui/format";

/** An issue as it is typed. Each list has one entry on each line. */
export const BLANK = { name: "", options: "", after: "", files: "" };

type Row = typeof BLANK;

export const textOf = (row: Row) => Object.values(row).flatMap(lines);

interface Props {
  row: Row;
  number: number;
  /** Where the row goes in the mutation's input. */
  path: string;
  autoFocus: boolean;
  onChange: (row: Row) => void;
  onRemove?: () => void;
}

/** One row of the agenda form. */
export function IssueFields({ row, number, path, autoFocus, onChange, onRemove }: Props) {
  const [hasOpened, setHasOpened] = useState(false);
  const list = (field: keyof Row, label: string, hint: string, placeholder?: string) => (
    <Field label={label} hint={hint} path={`${path}.${field}`}>
      <textarea
        placeholder={placeholder}
        value={row[field]}
        onChange={({ target }) => onChange({ ...row, [field]: target.value })}
      />
    </Field>
  );
  return (
    <div className="rooms-issue">
      <div className="stack tight">
        <div className="rooms-pair">
          <Field label={`Issue ${number}`} path={`${path}.name`}>
            <input
              // biome-ignore lint/a11y/noAutofocus: The user has just asked for this row.
              autoFocus={autoFocus}
              autoComplete="off"
              placeholder="Rollout"
              value={row.name}
              onChange={({ target }) => onChange({ ...row, name: target.value })}
            />
          </Field>
          {list("options", `Options for issue ${number}`, "One on each line.", "All at once\nIn stages")}
        </div>
        <details
          className="rooms-aside"
          open={hasOpened || Boolean(row.after || row.files)}
          onToggle={({ currentTarget }) => setHasOpened(currentTarget.open)}
        >
          <summary className="small">Order and files</summary>
          <div className="rooms-pair">
            {list("after", `Issue ${number} waits for`, "Issues whose tasks come first. One on each line.")}
            {list("files", `Files of issue ${number}`, "Its task's owner gets a lease on each file or glob.")}
          </div>
        </details>
      </div>
      {onRemove && (
        <Button look="quiet" small aria-label={`Remove issue ${number}`} onClick={onRemove}>
          <X />
        </Button>
      )}
    </div>
  );
}
