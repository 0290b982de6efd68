import { ShieldCheck, X } from "lucide-react";
import { Link } from "react-router";
import { Button, Field } from "@/ui/controls";
import { useParameters } from "@/ui/filters";
import { Card } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { WarningList } from "./WarningList";

export function Warnings() {
  const [address, set] = useParameters();
  const given = (name: string) => address.get(name) || null;
  const [project, file, memoryId, overridden] = [given("project"), given("path"), given("memory"), given("overridden")];
  const filter = {
    mine: Boolean(given("mine")),
    project,
    file,
    memoryId,
    overridden: overridden ? overridden === "yes" : null,
  };
  return (
    <Card
      title="Warnings that were given"
      lead={
        <>
          Edits that undid a fix or repeated a failure. Work that collides with other work is under{" "}
          <Link to="/live">Live org</Link>.
        </>
      }
    >
      <div className="code-filters">
        <Field label="Given to">
          <select value={filter.mine ? "1" : ""} onChange={({ target }) => set({ mine: target.value })}>
            <option value="">Anyone</option>
            <option value="1">Me</option>
          </select>
        </Field>
        <Field label="Overridden">
          <select value={overridden ?? ""} onChange={({ target }) => set({ overridden: target.value })}>
            <option value="">Either way</option>
            <option value="yes">Yes</option>
            <option value="no">No</option>
          </select>
        </Field>
      </div>
      {(project || file || memoryId) && (
        <div className="row">
          {(project || file) && <Narrowed to={`In ${file ?? project}`} clear={() => set({ project: "", path: "" })} />}
          {memoryId && <Narrowed to="About one memory" clear={() => set({ memory: "" })} />}
        </div>
      )}
      <WarningList
        filter={filter}
        none={
          <Empty icon={ShieldCheck} title={address.size ? "No warning passes these filters" : "No warnings lately"}>
            Hooks, <code>mycelium check</code> and pull request checks record each warning that they show.
          </Empty>
        }
      />
    </Card>
  );
}

function Narrowed({ to, clear }: { to: string; clear: () => void }) {
  return (
    <Button small aria-label={`Remove the filter: ${to}`} onClick={clear}>
      <span className="prose">{to}</span> <X />
    </Button>
  );
}
