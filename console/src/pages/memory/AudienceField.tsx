import { useState } from "react";
import type { RememberInput } from "@/generated/graphql";
import { audienceOf, type Scoped } from "@/ui/Audience";
import { Field } from "@/ui/controls";

interface Choice {
  text: string;
  input: Pick<RememberInput, "visibility" | "team">;
}

const ONLY_ME: Choice = { text: "Only me", input: { visibility: "PRIVATE" } };

/** Visibility choices, default first. With an `origin` the default is empty, so that the server copies its audience. */
export function audiences(teams: string[], origin?: Scoped, originIsGone = false): Choice[] {
  const all: Choice[] = [
    { text: audienceOf({ visibility: "ORG" }), input: { visibility: "ORG" } },
    ...teams.map((name) => ({
      text: audienceOf({ visibility: "TEAM", visibleToTeam: { name } }),
      input: { team: name },
    })),
    ONLY_ME,
  ];
  if (!origin) return all;
  const text = audienceOf(origin, "Private, to the same people as the old one");
  // With no audience left to copy, an empty input would mean the whole org.
  const first = originIsGone ? (all.find((choice) => choice.text === text) ?? ONLY_ME) : { text, input: {} };
  return [first, ...all.filter((choice) => choice.text !== first.text)];
}

export function AudienceField({ choices, origin }: { choices: Choice[]; origin?: Scoped }) {
  const [text, setText] = useState<string>();
  const chosen = choices.find((choice) => choice.text === text) ?? choices[0];
  const widens = origin && origin.visibility !== "ORG" && chosen !== choices[0] && chosen !== ONLY_ME;
  return (
    <Field label="Who may see it" hint={widens && "Some of them may not see the old memory. Check what you copied."}>
      <select name="visibility" value={chosen?.text} onChange={({ target }) => setText(target.value)}>
        {choices.map(({ text }) => (
          <option key={text}>{text}</option>
        ))}
      </select>
    </Field>
  );
}
