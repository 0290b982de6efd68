import { useMutation } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { useState } from "react";
import { request } from "@/api/request";
import { Rejected, write } from "@/api/write";
import { graphql } from "@/generated";
import type { DifferenceKind } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field, Form } from "@/ui/controls";
import { count, words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, type Tone } from "@/ui/marks";
import { Callout, Empty, Failure, Loading } from "@/ui/states";
import { InputErrors } from "./InputErrors";
import { readSpec } from "./readSpec";

const PREVIEW = graphql(`
  query PreviewTheSpec($teams: [TeamInput!]!, $people: [PersonInput!], $dependencies: [DependencyInput!]) {
    previewOrgSpec(teams: $teams, people: $people, dependencies: $dependencies) {
      directoryVersion
      differences { kind subject name summary }
      problems { path message }
    }
  }
`);

const APPLY = graphql(`
  mutation ApplyTheSpec($input: ApplyOrgSpecInput!) {
    applyOrgSpec(input: $input) { receipt { ...Verdict } }
  }
`);

const EXAMPLE = `{
  "teams": [
    {
      "name": "payments",
      "people": ["cy", "dee"],
      "components": ["billing", "ledger"]
    }
  ],
  "dependencies": [
    {"component": "billing", "dependsOn": "ledger"}
  ]
}`;

const TONES: Partial<Record<DifferenceKind, Tone>> = { ADDED: "good", RESTORED: "good", RETIRED: "bad" };

async function compare(text: string) {
  const spec = readSpec(text);
  const { problems, differences, directoryVersion } = (await request(PREVIEW, spec)).previewOrgSpec;
  if (problems.length > 0) throw new Rejected(problems);
  return { differences, input: { ...spec, expectedVersion: directoryVersion } };
}

export function Spec() {
  const preview = useMutation({ mutationFn: compare });
  const [applied, setApplied] = useState(false);
  const settle = (done: boolean) => {
    preview.reset();
    setApplied(done);
  };
  const { data, error } = preview;
  return (
    <div className="grid">
      <Card title="The whole org at once" lead="What the spec lists is added. What it leaves out is retired.">
        <Form onSubmit={(value) => preview.mutate(value("spec"))}>
          <Field label="Spec, as JSON">
            <textarea
              name="spec"
              className="admin-spec"
              rows={16}
              placeholder={EXAMPLE}
              spellCheck={false}
              onChange={() => settle(false)}
              required
            />
          </Field>
          <Button type="submit" look="primary" busy={preview.isPending}>
            Preview
          </Button>
        </Form>
      </Card>
      <Card title="What would change">
        {preview.isPending && <Loading />}
        {preview.isIdle && applied && (
          <Callout tone="good" role="status">
            The spec was applied.
          </Callout>
        )}
        {preview.isIdle && !applied && (
          <Empty icon={FileDiff} title="Paste a spec and preview it">
            Nothing changes until you apply it.
          </Empty>
        )}
        {error instanceof Rejected ? (
          <Callout tone="bad" role="alert">
            <strong>{count(error.errors.length, "problem")}</strong>
            <InputErrors of={error.errors} />
          </Callout>
        ) : (
          <Failure error={error} />
        )}
        {data && <Differences {...data} onApplied={() => settle(true)} />}
      </Card>
    </div>
  );
}

function Differences({
  differences,
  input,
  onApplied,
}: Awaited<ReturnType<typeof compare>> & { onApplied: () => void }) {
  const [limit, setLimit] = useState(50);
  if (differences.length === 0) return <Callout tone="good">The org already matches this spec.</Callout>;
  const retired = differences.filter((each) => each.kind === "RETIRED");
  const ordered = [...retired, ...differences.filter((each) => each.kind !== "RETIRED")];
  const loss = `It retires ${count(retired.length, "entry", "entries")}. Retired people lose their keys for good.`;
  return (
    <>
      {retired.length > 0 && <Callout tone="warn">{loss}</Callout>}
      <div className="row spread">
        <strong>{count(differences.length, "change")}</strong>
        <Action
          verb="Apply"
          title="Apply the spec"
          lead={retired.length > 0 ? loss : "All of its changes are made together. Nothing is retired."}
          danger={retired.length > 0}
          send={() => write(APPLY, { input }).then(onApplied)}
        />
      </div>
      <ul className="list small" aria-label="Changes">
        {ordered.slice(0, limit).map(({ kind, subject, name, summary }) => (
          <li key={summary} className="prose">
            <Badge tone={TONES[kind] ?? "info"}>{words(kind)}</Badge>{" "}
            {kind in TONES ? `${words(subject)} ${name}` : summary}
          </li>
        ))}
      </ul>
      {ordered.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 4)}>
          Show more
        </Button>
      )}
    </>
  );
}
