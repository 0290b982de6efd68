import { Braces, ExternalLink } from "lucide-react";
import { useLayoutEffect, useState } from "react";
import { useLocation } from "react-router";
import { ENDPOINT, type Sent, sent } from "@/api/request";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Dialog } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { noteNavigation, operationsOfView } from "./viewOperations";

export function ShowQuery() {
  const [open, setOpen] = useState(false);
  // Layout effects run before the new view's queries start.
  useLayoutEffect(noteNavigation, [useLocation()]);
  return (
    <>
      <Button small onClick={() => setOpen(true)}>
        <Braces /> Show query
      </Button>
      {open && (
        <Dialog
          wide
          title="Behind this page"
          lead="The console uses only the public API."
          onClose={() => setOpen(false)}
        >
          <Operations />
        </Dialog>
      )}
    </>
  );
}

function Operations() {
  const all = operationsOfView(sent.use()).filter((each) => each.name !== "Pulse");
  const [chosen, choose] = useState<string>();
  const shown = all.find((each) => each.name === chosen) ?? all.find((each) => each.trace) ?? all[0];
  if (!shown) return <Empty title="This page has sent no queries yet" />;
  return (
    <>
      <div className="row">
        {all.map(({ name }) => (
          <Button key={name} small aria-pressed={name === shown.name} onClick={() => choose(name)}>
            {name}
          </Button>
        ))}
      </div>
      <Operation {...shown} />
    </>
  );
}

function Operation({ query, variables, trace }: Sent) {
  const values = JSON.stringify(variables ?? {}, null, 2);
  const steps = [...new Map(trace?.queries.map((each) => [each.name, each])).values()];
  return (
    <div className="grid">
      <section className="stack tight" aria-label="GraphQL">
        <div className="row spread">
          <h3>GraphQL</h3>
          <a href={`${ENDPOINT}#${new URLSearchParams({ query, variables: values })}`} target="_blank" rel="noopener">
            Open in GraphiQL <ExternalLink />
          </a>
        </div>
        <pre>{query}</pre>
        {values !== "{}" && <pre>{values}</pre>}
      </section>
      <section className="stack tight" aria-label="Cypher">
        <div className="row spread">
          <h3>Cypher</h3>
          <span className="muted small">
            {trace
              ? `${count(trace.queries.length, "query", "queries")}, ${Math.round(trace.totalMs)} ms in all`
              : "Run it in GraphiQL for each event's trace"}
          </span>
        </div>
        {steps.map((step, position) => (
          <details key={step.name} open={position === steps.length - 1}>
            <summary>
              <code>{step.name}</code> <span className="muted small">{step.ms.toFixed(1)} ms</span>
            </summary>
            <pre>{step.cypher}</pre>
          </details>
        ))}
      </section>
    </div>
  );
}
