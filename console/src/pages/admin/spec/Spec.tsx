import { useMutation } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { useRef, useState } from "react";
import { queries, useQuery } from "@/api/hooks";
import { useKept } from "@/api/kept";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Callout, Empty, Failure, Loaded, Loading } from "@/ui/states";
import { Differences } from "./Differences";
import { Editor, selectLine } from "./Editor";
import type { Mistake } from "./parseYaml";
import { type Draft, preview } from "./preview";

const CURRENT = graphql(`
  query TheOrgAsASpec {
    orgSpec { text }
  }
`);

const EXAMPLE = `teams:
  - name: payments
    people: [cy, dee]
    components:
      - ledger
      - name: billing
        repositories: [github.com/acme/shop]
        paths: [/billing/]
dependencies:
  - {component: billing, dependsOn: ledger}`;

export function Spec() {
  return <Loaded query={useQuery(CURRENT, {})}>{({ orgSpec }) => <Workbench current={orgSpec.text} />}</Loaded>;
}

/** The editor follows the org until its text is edited. From then on it is a draft, kept until applied or discarded. */
function Workbench({ current }: { current: string }) {
  const [edited, setEdited] = useKept<Draft | null>("spec", null);
  const draft = edited ?? { text: current, loaded: current };
  const [applied, setApplied] = useState(false);
  const check = useMutation({ mutationFn: preview });
  const area = useRef<HTMLTextAreaElement>(null);

  const edit = (text: string) => {
    setEdited(text === current ? undefined : { ...draft, text });
    setApplied(false);
    // Mistakes stay while they are being corrected, but a plan is only good for the text that it was made from.
    if (!check.data?.mistakes.length) check.reset();
  };
  const startAfresh = async (wasApplied: boolean) => {
    await queries.invalidateQueries();
    setEdited(undefined);
    setApplied(wasApplied);
    check.reset();
    area.current?.focus();
  };

  const { mistakes = [], plan } = check.data ?? {};
  const discard = (
    <Action
      danger
      verb="Discard my edits"
      text="Load the current org"
      title="Load the current org"
      lead="It replaces the text in the editor, and your edits are lost."
      send={() => startAfresh(false)}
    />
  );
  return (
    <div className="admin-spec">
      <Card
        title="The whole org at once"
        lead="What the spec lists is added. What it leaves out is retired, except org-admin, named agents and imported authors. Aliases are only ever added."
        actions={edited && discard}
      >
        {draft.loaded !== current && (
          <Callout tone="warn" role="status">
            The org has changed since you began to edit. The preview marks whatever this text would undo.
          </Callout>
        )}
        <Editor area={area} text={draft.text} marked={mistakes.flatMap(({ line }) => line ?? [])} onChange={edit} />
        <div>
          <Button look="primary" busy={check.isPending} onClick={() => check.mutate(draft)}>
            Preview
          </Button>
        </div>
        <details className="small">
          <summary>An example</summary>
          <pre>{EXAMPLE}</pre>
        </details>
      </Card>
      <Card title="What would change">
        {check.isPending && <Loading />}
        {check.isIdle && applied && (
          <Callout tone="good" role="status">
            The spec was applied.
          </Callout>
        )}
        {check.isIdle && !applied && (
          <Empty icon={FileDiff} title="Edit the spec, or paste your own, and preview it">
            Nothing changes until you apply it.
          </Empty>
        )}
        <Failure error={check.error} />
        {mistakes.length > 0 && (
          <Mistakes of={mistakes} goTo={(line) => area.current && selectLine(area.current, line)} />
        )}
        {plan && <Differences {...plan} onApplied={() => startAfresh(true)} />}
      </Card>
    </div>
  );
}

function Mistakes({ of, goTo }: { of: Mistake[]; goTo: (line: number) => void }) {
  return (
    <div className="stack" role="alert">
      <Callout tone="bad">{count(of.length, "mistake")}. Correct the spec, and preview it again.</Callout>
      <ul className="list small">
        {of.map(({ line, message }) => (
          <li key={`${line} ${message}`} className="admin-mistake">
            {line && (
              <Button small onClick={() => goTo(line)}>
                Line {line}
              </Button>
            )}
            <span className="prose">{message}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
