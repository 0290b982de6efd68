import { useNavigate } from "react-router";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Amend } from "./Amend";
import { forget } from "./forget";
import { LinkMemories } from "./LinkMemories";
import { Report } from "./Report";
import { Save } from "./Save";

const FLAG = graphql(`
  mutation FlagMemory($input: FlagMemoryInput!) {
    flagMemory(input: $input) { receipt { ...Verdict } }
  }
`);

export type DialogName = "worked" | "failed" | "amend" | "supersede" | "buildOn" | "link" | "flag" | "forget";

/** Opens a dialog. `otherId` is the memory that "link" starts with. */
export type Open = (dialog: DialogName, otherId?: string) => void;

export interface Opened {
  dialog: DialogName;
  otherId?: string;
  /** The memory as it was when the dialog opened. */
  memory: WholeMemoryFragment;
}

export function Dialogs({ dialog, otherId, memory, gone, onClose }: Opened & { gone: boolean; onClose: () => void }) {
  const navigate = useNavigate();
  const memoryId = memory.id;
  switch (dialog) {
    case "worked":
    case "failed":
      return <Report memoryId={memoryId} worked={dialog === "worked"} onClose={onClose} />;
    case "amend":
      return <Amend memory={memory} onClose={onClose} />;
    case "supersede":
    case "buildOn":
      return <Save from={{ memory, relation: dialog, gone }} onClose={onClose} />;
    case "link":
      return <LinkMemories memory={memory} otherId={otherId} onClose={onClose} />;
    case "flag":
      return (
        <FormDialog
          title="Flag for review"
          lead="Admins can read it, whatever its visibility, until they resolve the flag."
          verb="Send to admins"
          keep={`flag:${memoryId}`}
          onClose={onClose}
          send={(value) => write(FLAG, { input: { memoryId, reason: value("reason") } })}
        >
          <Field label="What is wrong with it">
            <textarea name="reason" rows={2} required />
          </Field>
        </FormDialog>
      );
    case "forget":
      return (
        <FormDialog
          title="Forget this memory?"
          lead="Its text, lessons, evidence and history are deleted for everyone. This cannot be undone."
          verb="Forget for good"
          danger
          onClose={onClose}
          send={() => forget(memoryId).then(() => navigate("/recall", { replace: true }))}
        />
      );
  }
}
