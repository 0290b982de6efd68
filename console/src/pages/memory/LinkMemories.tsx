import { useState } from "react";
import { useViewer } from "@/api/viewer";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { RelativeFragment, WholeMemoryFragment } from "@/generated/graphql";
import { ErrorsAt, Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Expired } from "@/ui/marks";
import { Loaded } from "@/ui/states";
import { SUPERSEDE } from "./Decision";
import { useById, useSimilar } from "./similar";

const BUILD_ON = graphql(`
  mutation BuildOnMemory($input: BuildOnInput!) {
    buildOn(input: $input) { receipt { ...Verdict } }
  }
`);

const ID = /memory_[0-9a-f]{20}/;

interface Props {
  memory: WholeMemoryFragment;
  otherId?: string;
  onClose: () => void;
}

/** The dialog that links two memories which are both saved already. */
export function LinkMemories({ memory, otherId, onClose }: Props) {
  const viewer = useViewer();
  const [relation, setRelation] = useState("supersedes");
  const [search, setSearch] = useState("");
  const namedId = search ? ID.exec(search)?.[0] : otherId;
  const named = useById(namedId);
  const similar = useSimilar(namedId ? "" : search || memory.title, 6);

  const send = (value: Values) => {
    const [other, reason] = [value("other"), value("reason") || null];
    const otherPath = relation === "buildsOn" ? "baseId" : "successorId";
    if (!other) throw new Rejected([{ path: [otherPath], message: "Choose the other memory." }]);
    if (relation === "buildsOn") return write(BUILD_ON, { input: { memoryId: memory.id, baseId: other } });
    const [memoryId, successorId] = relation === "supersedes" ? [other, memory.id] : [memory.id, other];
    return write(SUPERSEDE, { input: { memoryId, successorId, reason } });
  };
  return (
    <FormDialog
      title="Link to another memory"
      lead="You must have written one of the two, or be an admin."
      verb="Link"
      keep={`link:${memory.id}:${otherId ?? ""}`}
      send={send}
      onClose={onClose}
    >
      <Field label="This memory">
        <select name="relation" value={relation} onChange={({ target }) => setRelation(target.value)}>
          <option value="supersedes">supersedes the other</option>
          <option value="supersededBy">is superseded by the other</option>
          {(viewer.isAdmin || memory.author.id === viewer.id) && <option value="buildsOn">builds on the other</option>}
        </select>
      </Field>
      <Field label="Find the other" hint="By its words, or by its link.">
        <input
          name="search"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          // In a search box Enter means "search". It must not link whichever memory an earlier search left chosen.
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      </Field>
      <fieldset className="memory-choices stack tight small">
        <legend className="visually-hidden">The other memory</legend>
        <Loaded query={namedId ? named : similar}>
          {(found) => {
            const others = found.filter(({ id }) => id !== memory.id);
            if (!others.length) return <p className="muted">No other memory is like that.</p>;
            return others.map((each) => <Choice key={each.id} memory={each} chosen={each.id === namedId} />);
          }}
        </Loaded>
        <ErrorsAt path={relation === "buildsOn" ? "baseId" : "successorId"} label="The other memory" />
      </fieldset>
      <div hidden={relation === "buildsOn"}>
        <Field label="Why the older one no longer holds (optional)">
          <input name="reason" />
        </Field>
      </div>
    </FormDialog>
  );
}

function Choice({ memory, chosen }: { memory: RelativeFragment; chosen: boolean }) {
  return (
    <label>
      <input type="radio" name="other" value={memory.id} defaultChecked={chosen} />
      <span>
        <strong>{memory.title}</strong> by {memory.author.name} <Expired of={memory} />
        {memory.kind !== "PLAN" && <span className="muted memory-excerpt">{memory.solution}</span>}
      </span>
    </label>
  );
}
