import { Flag, Pencil, Replace, ThumbsDown, ThumbsUp, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Button, Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { listed } from "@/ui/format";
import { Callout } from "@/ui/states";
import { Amend } from "./Amend";
import { Save } from "./Save";

const REPORT = graphql(`
  mutation ReportOutcome($input: ReportOutcomeInput!) {
    reportOutcome(input: $input) { receipt { ...Verdict } }
  }
`);

const FLAG = graphql(`
  mutation FlagMemory($input: FlagMemoryInput!) {
    flagMemory(input: $input) { receipt { ...Verdict } }
  }
`);

const FORGET = graphql(`
  mutation ForgetMemory($input: ForgetInput!) {
    forget(input: $input) { receipt { ...Verdict } }
  }
`);

export function Actions({ memory }: { memory: WholeMemoryFragment }) {
  const [viewer, navigate] = [useViewer(), useNavigate()];
  const [open, setOpen] = useState<"worked" | "failed" | "amend" | "supersede" | "flag" | "forget">();
  const [flagged, setFlagged] = useState(false);
  if (!viewer.canWrite) return null;
  const { id } = memory;
  const mine = memory.author.id === viewer.id;
  const onClose = () => setOpen(undefined);
  return (
    <>
      <div className="row spread">
        <div className="row">
          <Button look="primary" onClick={() => setOpen("worked")}>
            <ThumbsUp /> It worked
          </Button>
          <Button onClick={() => setOpen("failed")}>
            <ThumbsDown /> It failed
          </Button>
        </div>
        <div className="row">
          {mine && memory.kind !== "PLAN" && (
            <Button look="quiet" small onClick={() => setOpen("amend")}>
              <Pencil /> Amend
            </Button>
          )}
          <Button look="quiet" small onClick={() => setOpen("supersede")}>
            <Replace /> Supersede
          </Button>
          <Button look="quiet" small onClick={() => setOpen("flag")}>
            <Flag /> Flag
          </Button>
          {(mine || viewer.isAdmin) && (
            <Button look="quiet" small onClick={() => setOpen("forget")}>
              <Trash2 /> Forget
            </Button>
          )}
        </div>
      </div>
      {flagged && (
        <Callout tone="good" role="status">
          Flagged for an admin to review.
        </Callout>
      )}
      {(open === "worked" || open === "failed") && (
        <FormDialog
          title={`Report that it ${open}`}
          lead="Your report counts as a claim. A test run from mycelium verify counts as proof."
          verb="Report"
          onClose={onClose}
          send={(value) =>
            write(REPORT, {
              input: {
                memoryId: id,
                worked: open === "worked",
                note: value("note") || null,
                environment: listed(value("environment")),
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
        </FormDialog>
      )}
      {open === "amend" && <Amend memory={memory} onClose={onClose} />}
      {open === "supersede" && <Save old={memory} onClose={onClose} />}
      {open === "flag" && (
        <FormDialog
          title="Flag for review"
          lead="Admins can read it, whatever its visibility, until they resolve the flag."
          verb="Send to admins"
          onClose={onClose}
          send={(value) =>
            write(FLAG, { input: { memoryId: id, reason: value("reason") } }).then(() => setFlagged(true))
          }
        >
          <Field label="What is wrong with it">
            <textarea name="reason" rows={2} required />
          </Field>
        </FormDialog>
      )}
      {open === "forget" && (
        <FormDialog
          title="Forget this memory?"
          lead="Its text, lessons, evidence and history are deleted for everyone. This cannot be undone."
          verb="Forget for good"
          danger
          onClose={onClose}
          send={() => write(FORGET, { input: { memoryId: id } }).then(() => navigate("/recall", { replace: true }))}
        />
      )}
    </>
  );
}
