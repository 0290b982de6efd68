import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { listed } from "@/ui/format";

export const REPORT = graphql(`
  mutation ReportOutcome($input: ReportOutcomeInput!) {
    reportOutcome(input: $input) { receipt { ...Verdict } }
  }
`);

export function Report({ memoryId, worked, onClose }: { memoryId: string; worked: boolean; onClose: () => void }) {
  return (
    <FormDialog
      title={`Report that it ${worked ? "worked" : "failed"}`}
      lead="Your report counts as a claim. A test run from mycelium verify counts as proof."
      verb="Report"
      keep={`report:${memoryId}:${worked}`}
      onClose={onClose}
      send={(value) =>
        write(REPORT, {
          input: {
            memoryId,
            worked,
            note: value("note") || null,
            environment: listed(value("environment")),
            wordings: value("wordings") ? [value("wordings")] : [],
          },
        })
      }
    >
      <Field label="What happened (optional)">
        <textarea name="note" rows={2} />
      </Field>
      <Field label="Environment (optional)" hint="As in: postgres 16, python 3.12">
        <input name="environment" />
      </Field>
      {worked && (
        <Field label="A search that should have found it (optional)" hint="Recall will find it by these words too.">
          <input name="wordings" />
        </Field>
      )}
    </FormDialog>
  );
}
