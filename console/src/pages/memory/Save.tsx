import { useNavigate } from "react-router";
import { write } from "@/api/request";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { listed } from "@/ui/format";

const SAVE = graphql(`
  mutation SaveMemory($input: RememberInput!) {
    remember(input: $input) {
      receipt { ...Verdict }
      memory { id }
    }
  }
`);

/** A new memory, or with `old` its successor, which by default no more people may see. */
export function Save({ old, onClose }: { old?: WholeMemoryFragment; onClose: () => void }) {
  const [navigate, { teams }] = [useNavigate(), useViewer()];
  const team = teams.find((name) => name === old?.team?.name);
  const audience = old?.visibility === "TEAM" ? (team ? `TEAM ${team}` : "PRIVATE") : old?.visibility;
  const send = async (value: (name: string) => string) => {
    const chosen = value("audience");
    const { remember } = await write(SAVE, {
      input: {
        problem: value("problem"),
        solution: value("solution"),
        components: listed(value("components")),
        lessons: value("deadEnd") ? [{ kind: "DEAD_END", text: value("deadEnd") }] : [],
        ...(chosen === "ORG" || chosen === "PRIVATE"
          ? { visibility: chosen }
          : { visibility: "TEAM", team: chosen.slice("TEAM ".length) }),
        ...(old && { supersedes: [old.id], supersedeReason: value("reason") || null }),
      },
    });
    navigate(`/memories/${remember.memory?.id}`);
  };
  return (
    <FormDialog
      title={old ? "Supersede with a better fix" : "Save a memory"}
      lead={
        old
          ? "Recall will lead to yours instead. If this is someone else's verified fix, yours is a proposal at first."
          : "Agents that meet the same problem will find it."
      }
      verb="Save"
      send={send}
      onClose={onClose}
    >
      <Field label="Problem" hint="Its first line is the title. Include the exact error.">
        <textarea name="problem" rows={2} required defaultValue={old?.problem} />
      </Field>
      <Field label="Solution">
        <textarea name="solution" rows={4} required />
      </Field>
      {old && (
        <Field label="Why the old fix no longer holds">
          <input name="reason" />
        </Field>
      )}
      <Field label="A dead end (optional)">
        <input name="deadEnd" placeholder="What you tried in vain" />
      </Field>
      <Field label="Components (optional)" hint="Separate them with commas.">
        <input name="components" defaultValue={old?.components.map((each) => each.name).join(", ")} />
      </Field>
      <Field label="Who may see it">
        <select name="audience" defaultValue={audience}>
          <option value="ORG">Everyone in the org</option>
          {teams.map((name) => (
            <option key={name} value={`TEAM ${name}`}>
              Team {name}
            </option>
          ))}
          <option value="PRIVATE">Only me</option>
        </select>
      </Field>
    </FormDialog>
  );
}
