import { type ReactNode, useState } from "react";
import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { GivenWarningsQuery, GivenWarningsQueryVariables } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { Button, Field } from "@/ui/controls";
import { FileLink } from "@/ui/FileLink";
import { FormDialog } from "@/ui/FormDialog";
import { Badge, Person, Simulated, Time } from "@/ui/marks";
import { Callout } from "@/ui/states";
import { List } from "./List";
import { Excerpt, Subject } from "./Subject";

const WARNINGS = graphql(`
  query GivenWarnings(
    $mine: Boolean! = false, $project: String, $file: String, $memoryId: ID, $overridden: Boolean, $after: String
  ) {
    warnings(
      mine: $mine, project: $project, file: $file, subjectId: $memoryId, overridden: $overridden
      first: 15, after: $after
    ) {
      nodes {
        id kind deadEnd at project path branch pullRequest visibility visibleToTeam { name }
        person { id name } session { task simulated }
        memory { ...NamedMemory } attempt { ...NamedAttempt }
        overriddenBy { name } overriddenAt overrideReason
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const OVERRIDE = graphql(`
  mutation OverrideGivenWarning($input: OverrideGivenWarningInput!) {
    overrideGivenWarning(input: $input) { receipt { ...Verdict } }
  }
`);

type Warning = GivenWarningsQuery["warnings"]["nodes"][number];

export function WarningList({ filter, none }: { filter: GivenWarningsQueryVariables; none: ReactNode }) {
  const pages = usePages(WARNINGS, filter, (result) => result.warnings, { keep: true });
  const viewer = useViewer();
  // The dialog is not in the warning's row, so that it keeps its text if a refresh takes the row away.
  const [chosen, setChosen] = useState<Warning>();
  return (
    <div className="stack">
      <List pages={pages} none={none}>
        {(warning) => (
          <Row key={warning.id} of={warning} withFile={!filter.file}>
            {viewer.canWrite && warning.person.id === viewer.id && !warning.overriddenAt && (
              <Button small aria-label={`Override the warning in ${warning.path}`} onClick={() => setChosen(warning)}>
                Override
              </Button>
            )}
          </Row>
        )}
      </List>
      {chosen && <Override of={chosen} onClose={() => setChosen(undefined)} />}
    </div>
  );
}

function Row({ of, withFile, children }: { of: Warning; withFile: boolean; children: ReactNode }) {
  const repeats = of.deadEnd ? "Repeats a dead end of" : "Repeats what failed";
  return (
    <li className="stack tight">
      <div className="row spread">
        <span className="row small">
          <Person name={of.person.name} />
          <Badge tone={of.overriddenAt ? "plain" : "warn"}>{of.kind === "UNDOES_FIX" ? "Undoes a fix" : repeats}</Badge>
          {withFile && <FileLink project={of.project} path={of.path} />}
          {of.branch && <span className="chip">{of.branch}</span>}
          <Simulated session={of.session} />
          <Restricted of={of} />
        </span>
        {children}
      </div>
      <Subject of={of} />
      <span className="muted small prose">
        <Time at={of.at} />
        {withFile && ` · ${of.project}`}
        {of.pullRequest != null && ` · pull request #${of.pullRequest}`}
        {of.session && ` · in the session “${of.session.task}”`}
      </span>
      {of.overriddenAt && (
        <Callout tone="plain">
          <span className="muted small">
            Overridden by {of.overriddenBy?.name}, <Time at={of.overriddenAt} />
          </span>
          <Excerpt>{of.overrideReason ?? ""}</Excerpt>
        </Callout>
      )}
    </li>
  );
}

function Override({ of, onClose }: { of: Warning; onClose: () => void }) {
  const outcome = of.memory && !of.deadEnd ? "a memory that supersedes this one" : "a memory";
  return (
    <FormDialog
      title="Override the warning"
      lead={`This silences it for your work, in hooks and in CI. Once the work is merged, your reason becomes ${outcome}.`}
      verb="Override"
      keep={`override:${of.id}`}
      send={(value) => write(OVERRIDE, { input: { warningId: of.id, reason: value("reason") } })}
      onClose={onClose}
    >
      <Subject of={of} />
      <Field
        label="Why is it on purpose?"
        hint={`Whoever sees this warning will see your reason. After the merge, so will whoever sees the ${of.memory ? "memory" : "attempt"}.`}
      >
        <textarea name="reason" rows={3} required />
      </Field>
    </FormDialog>
  );
}
