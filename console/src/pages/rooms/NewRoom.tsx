import { useState } from "react";
import { useNavigate } from "react-router";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { SilenceRule, Visibility } from "@/generated/graphql";
import { Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { roomPath } from "@/ui/paths";

const CREATE = graphql(`
  mutation CreateRoom($input: CreateRoomInput!) {
    createRoom(input: $input) { receipt { ...Verdict } room { name } }
  }
`);

export function NewRoom({ onClose }: { onClose: () => void }) {
  const [navigate, { teams }] = [useNavigate(), useViewer()];
  const [visibility, setVisibility] = useState<Visibility>("ORG");
  const create = async (value: (name: string) => string) => {
    const input = {
      name: value("name"),
      visibility,
      team: value("team") || null,
      turnSeconds: Number(value("turnSeconds")),
      onSilence: value("onSilence") as SilenceRule,
      recallable: Boolean(value("recallable")),
    };
    const { createRoom } = await write(CREATE, { input });
    navigate(roomPath(createRoom.room?.name ?? ""));
  };
  return (
    <FormDialog
      title="New room"
      lead="Next you add people and agents, and give them a mission."
      verb="Create room"
      keep="new-room"
      send={create}
      onClose={onClose}
    >
      <Field label="Name">
        <input name="name" required autoComplete="off" placeholder="spring-launch" />
      </Field>
      <Field label="Who can see it">
        <select
          name="visibility"
          value={visibility}
          onChange={(event) => setVisibility(event.target.value as Visibility)}
        >
          <option value="ORG">The whole org</option>
          {teams.length > 0 && <option value="TEAM">My team</option>}
          <option value="PRIVATE">Its members only</option>
        </select>
      </Field>
      {visibility === "TEAM" && (
        <Field label="Team">
          <select name="team">
            {teams.map((team) => (
              <option key={team} value={team}>
                {team}
              </option>
            ))}
          </select>
        </Field>
      )}
      <div className="rooms-pair">
        <Field label="A turn may take">
          <select name="turnSeconds" defaultValue="1800">
            <option value="300">5 minutes</option>
            <option value="1800">30 minutes</option>
            <option value="14400">4 hours</option>
            <option value="86400">A day</option>
          </select>
        </Field>
        <Field label="If someone stays silent">
          <select name="onSilence">
            <option value="NO_DEAL">There is no deal</option>
            <option value="GO_ON">The rest go on</option>
          </select>
        </Field>
      </div>
      <label className="rooms-check">
        <input type="checkbox" name="recallable" defaultChecked /> Recall finds its notes, for those who may see it
      </label>
    </FormDialog>
  );
}
