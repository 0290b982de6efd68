import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { TestRunFragment, WholeMemoryFragment } from "@/generated/graphql";
import { count, percent, words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Meter, Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";

graphql(`
  fragment TestRun on Evidence {
    verdict counts byCi command commit testsRun testsFailed durationSeconds fault outputTail
    attestedBy { name }
  }
`);

const REPORTS = graphql(`
  query MemoryReports($id: ID!, $after: String) {
    memory(id: $id) {
      reports(first: 10, after: $after) {
        nodes { id worked reverted note environment at person { name } evidence { ...TestRun } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export function Confidence({ memory: { confidence } }: { memory: WholeMemoryFragment }) {
  const { value, factors } = confidence;
  return (
    <Card title="Confidence" actions={<strong className="memory-figure">{percent(value)}</strong>}>
      <Meter value={value} label="Confidence" tone={value < 0.4 ? "warn" : "good"} />
      <ul className="list small">
        {factors.map(({ text, effect }) => (
          <li key={text} className="memory-factor">
            <span>{text.charAt(0).toUpperCase() + text.slice(1)}</span>
            <strong className="number">
              {effect < 0 ? "−" : "+"}
              {percent(Math.abs(effect))}
            </strong>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function Evidence({ memory: { id } }: { memory: WholeMemoryFragment }) {
  const pages = usePages(REPORTS, { id }, ({ memory }) => memory?.reports);
  return (
    <Card title="Evidence" lead="What people found when they used it. A test run is proof; a bare report is a claim.">
      <Loaded query={pages}>
        {(outcomes) =>
          outcomes.length ? (
            <ul className="list">
              {outcomes.map((outcome) => (
                <li key={outcome.id} className="stack tight">
                  <div className="row">
                    <Person name={outcome.person.name} />
                    <Badge tone={outcome.worked ? "good" : "bad"}>
                      {outcome.reverted ? "Reverted" : outcome.worked ? "Worked" : "Failed"}
                    </Badge>
                    <span className="muted small">
                      <Time at={outcome.at} />
                      {outcome.environment.length > 0 && `, on ${outcome.environment.join(", ")}`}
                    </span>
                  </div>
                  {outcome.note && <p className="prose">{outcome.note}</p>}
                  {outcome.evidence && <TestRun run={outcome.evidence} />}
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted">Nobody has reported on it yet.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function TestRun({ run }: { run: TestRunFragment }) {
  return (
    <details className="small">
      <summary>
        {run.counts ? "Proof" : "A run that is not proof"}: {count(run.testsRun, "test")}, {run.testsFailed} failed
      </summary>
      <p className="muted">
        {words(run.verdict)} in {run.durationSeconds.toFixed(1)} s{run.commit && ` at ${run.commit.slice(0, 10)}`}.
        Attested by {run.attestedBy.name}
        {run.byCi && " (CI)"}.{run.fault && ` Fault: ${words(run.fault)}.`}
      </p>
      <pre>{`$ ${run.command}\n${run.outputTail ?? ""}`.trim()}</pre>
    </details>
  );
}
