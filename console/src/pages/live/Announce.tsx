import { useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ImpactQuery, Severity } from "@/generated/graphql";
import { Field, type Values } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { count, words } from "@/ui/format";
import { Path, TONES } from "@/ui/marks";
import { noticePath } from "@/ui/paths";
import { Callout, Failure, Loaded } from "@/ui/states";
import { useComponents, useImpact } from "./org";

const ANNOUNCE = graphql(`
  mutation Announce($input: AnnounceInput!) {
    announce(input: $input) {
      receipt { ...Verdict }
      notice { id }
    }
  }
`);

const DEPTHS = {
  "Only the component": 0,
  "Direct dependents": 1,
  "Two steps": 2,
  "Three steps": 3,
  "All dependents": 50,
};
const PREVIEWED = 6;
/** Without a limit, browsers take years of six digits. */
const LATEST = "9999-12-31T23:59";

export function Announce({ onClose }: { onClose: () => void }) {
  const navigate = useNavigate();
  const [params] = useSearchParams();
  const components = useComponents();
  const [chosen, setChosen] = useState(params.get("component"));
  const [depth, setDepth] = useState(3);
  const component = components.data?.find((each) => each.name === chosen)?.name ?? "";
  const preview = useImpact(component, depth, true);
  const announce = async (value: Values) => {
    const [text, severity] = [value("text"), value("severity") as Severity];
    const [effectiveAt, expiresAt] = [value("effectiveAt"), value("expiresAt")].map((local) =>
      local ? new Date(local).toISOString() : null,
    );
    const result = await write(ANNOUNCE, { input: { component, text, severity, depth, effectiveAt, expiresAt } });
    navigate(noticePath(result.announce.notice?.id as string));
  };

  return (
    <FormDialog
      title="Announce a change"
      lead="It reaches the component and what depends on it, and nobody else."
      verb="Announce"
      keep="announce"
      send={announce}
      onClose={onClose}
    >
      <Field label="Component">
        <select name="component" required value={component} onChange={(event) => setChosen(event.target.value)}>
          <option value="">Choose one</option>
          {components.data?.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      </Field>
      <Field label="What changes">
        <textarea name="text" rows={3} required />
      </Field>
      <div className="live-pair">
        <Field label="Severity">
          <select name="severity" defaultValue="WARNING">
            {Object.keys(TONES).map((severity) => (
              <option key={severity} value={severity}>
                {words(severity)}
              </option>
            ))}
          </select>
        </Field>
        <Field label="How far">
          <select name="depth" value={depth} onChange={(event) => setDepth(Number(event.target.value))}>
            {Object.entries(DEPTHS).map(([text, steps]) => (
              <option key={steps} value={steps}>
                {text}
              </option>
            ))}
          </select>
        </Field>
      </div>
      <div className="live-pair">
        <Field label="Takes effect (optional)" hint="By default, now.">
          <input type="datetime-local" name="effectiveAt" max={LATEST} />
        </Field>
        <Field label="Warn until (optional)" hint="By default, a week later.">
          <input type="datetime-local" name="expiresAt" max={LATEST} />
        </Field>
      </div>
      {component && <Loaded query={preview}>{({ impact }) => <Preview impact={impact} />}</Loaded>}
      <Failure error={components.error} />
    </FormDialog>
  );
}

function Preview({ impact }: ImpactQuery) {
  const agents = new Set(impact.flatMap((each) => each.sessions.map((agent) => agent.id)));
  const owners = new Set(impact.flatMap((each) => each.owners.map((owner) => owner.name)));
  return (
    <div className="stack tight">
      <Callout role="status">
        Reaches {count(impact.length - 1, "dependent")}. Warns {count(agents.size, "agent")} now
        {owners.size > 0 && `, and waits for ${count(owners.size, "owner")}`}.
      </Callout>
      {impact.slice(0, PREVIEWED).map(({ component, chain, sessions }) => (
        <div key={component.name} className="row spread">
          <Path steps={[...chain].reverse()} />
          <span className="muted small">{[...new Set(sessions.map((each) => each.person.name))].join(", ")}</span>
        </div>
      ))}
      {impact.length > PREVIEWED && <p className="muted small">And {impact.length - PREVIEWED} more.</p>}
    </div>
  );
}
