import { useState } from "react";
import { useNavigate } from "react-router";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { RememberInput, WholeMemoryFragment } from "@/generated/graphql";
import { audienceOf, type Scoped } from "@/ui/Audience";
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

interface Choice {
  text: string;
  input: Pick<RememberInput, "visibility" | "team">;
}

/** Visibility choices, default first. A successor's default is empty, so the server copies the old memory's. */
function audiences(teams: string[], old?: Scoped): Choice[] {
  const all: Choice[] = [
    { text: audienceOf({ visibility: "ORG" }), input: { visibility: "ORG" } },
    ...teams.map((name) => ({
      text: audienceOf({ visibility: "TEAM", visibleToTeam: { name } }),
      input: { team: name },
    })),
    { text: "Only me", input: { visibility: "PRIVATE" } },
  ];
  if (!old) return all;
  const text = audienceOf(old, "Private, to the same people as the old one");
  return [{ text, input: {} }, ...all.filter((choice) => choice.text !== text)];
}

/** The dialog that saves a new memory or, given `old`, a successor to it. */
export function Save({ old, onClose }: { old?: WholeMemoryFragment; onClose: () => void }) {
  const [navigate, { teams }] = [useNavigate(), useViewer()];
  const [choices] = useState(() => audiences(teams, old));
  const [chosen, setChosen] = useState(0);
  const widens = old && old.visibility !== "ORG" && chosen > 0 && choices[chosen]?.input.visibility !== "PRIVATE";
  const send = async (value: (name: string) => string) => {
    const { remember } = await write(SAVE, {
      input: {
        problem: value("problem"),
        solution: value("solution"),
        components: listed(value("components")),
        lessons: value("deadEnd") ? [{ kind: "DEAD_END", text: value("deadEnd") }] : [],
        ...choices[chosen]?.input,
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
          ? "Recall will lead to yours instead. Against someone else's fix that has more evidence, yours starts as a proposal."
          : "Agents that meet the same problem will find it."
      }
      verb="Save"
      keep={`save:${old?.id ?? "new"}`}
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
        <Field label="Why the old fix no longer works">
          <input name="reason" />
        </Field>
      )}
      <Field label="A dead end (optional)">
        <input name="deadEnd" placeholder="What you tried that did not work" />
      </Field>
      <Field label="Components (optional)" hint="Separate them with commas.">
        <input name="components" defaultValue={old?.components.map((each) => each.name).join(", ")} />
      </Field>
      <Field
        label="Who may see it"
        hint={widens && "Some of them may not see the old memory, whose problem is copied above."}
      >
        <select value={chosen} onChange={(event) => setChosen(Number(event.target.value))}>
          {choices.map(({ text }, index) => (
            <option key={text} value={index}>
              {text}
            </option>
          ))}
        </select>
      </Field>
    </FormDialog>
  );
}
