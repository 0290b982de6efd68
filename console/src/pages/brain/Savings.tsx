import { ArrowRight, PiggyBank } from "lucide-react";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { WhatReuseSavedQuery } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { useParameters } from "@/ui/filters";
import { compact, count, duration } from "@/ui/format";
import { Card, Table } from "@/ui/layout";
import { Meter, Stats } from "@/ui/marks";
import { Callout, Empty, Loaded } from "@/ui/states";
import { Capped } from "./Capped";
import { Chart } from "./Chart";

const SAVINGS = graphql(`
  query WhatReuseSaved($since: DateTime, $period: Period!) {
    brain {
      totalSavings(since: $since) {
        reuses minutesSaved tokensSaved method
        series(period: $period) { start minutesSaved tokensSaved }
      }
      savings(since: $since) {
        team { id name }
        reuses minutesSaved tokensSaved
        series(period: $period) { start minutesSaved tokensSaved }
      }
      teamLearning(since: $since) { teacher { name } learner { name } reuses minutesSaved }
    }
  }
`);

const DAY_MS = 86_400_000;
const RANGES = [
  { id: "all", label: "All time", days: null, period: "MONTH" },
  { id: "90", label: "90 days", days: 90, period: "WEEK" },
  { id: "30", label: "30 days", days: 30, period: "DAY" },
] as const;

export default function Savings() {
  const [params, change] = useParameters();
  const range = RANGES.find(({ id }) => id === params.get("range")) ?? RANGES[0];
  const tokens = params.get("unit") === "tokens";
  const since = range.days && new Date((Math.ceil(Date.now() / DAY_MS) - range.days) * DAY_MS).toISOString();
  const choice = (name: string, value: string, label: string, chosen: boolean) => (
    <Button key={value} small aria-pressed={chosen} onClick={() => change({ [name]: value })}>
      {label}
    </Button>
  );
  return (
    <>
      <div className="row">{RANGES.map(({ id, label }) => choice("range", id, label, id === range.id))}</div>
      <Loaded query={useQuery(SAVINGS, { since, period: range.period })}>
        {({ brain }) =>
          brain.totalSavings.reuses === 0 ? (
            <Empty icon={PiggyBank} title="No reuse in this period">
              Savings start when someone reports that another person's fix worked.
            </Empty>
          ) : (
            <>
              <Card>
                <Stats
                  of={{
                    "Time saved": duration(brain.totalSavings.minutesSaved),
                    "Tokens saved": compact(brain.totalSavings.tokensSaved),
                    Reuses: brain.totalSavings.reuses.toLocaleString("en"),
                  }}
                />
                <Callout tone="plain">
                  <details className="small">
                    <summary>These savings are estimates, not measurements. See the method.</summary>
                    <p>{brain.totalSavings.method}</p>
                  </details>
                </Callout>
              </Card>
              <Card
                title={`Estimated ${tokens ? "tokens" : "hours"} saved by ${range.period.toLowerCase()}`}
                actions={[choice("unit", "hours", "Hours", !tokens), choice("unit", "tokens", "Tokens", tokens)]}
              >
                <Chart brain={brain} period={range.period} tokens={tokens} />
              </Card>
              <div className="grid">
                <Teams {...brain} />
                <Learning {...brain} />
              </div>
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Teams({ savings }: WhatReuseSavedQuery["brain"]) {
  return (
    <Card title="By team" lead="A saving counts for the team that reused the fix.">
      <Capped items={savings}>
        {(shown) => (
          <Table label="Savings by team">
            <thead>
              <tr>
                <th>Team</th>
                <th className="number">Reuses</th>
                <th className="number">Time</th>
                <th className="number">Tokens</th>
              </tr>
            </thead>
            <tbody>
              {shown.map(({ team, reuses, minutesSaved, tokensSaved }) => (
                <tr key={team.id}>
                  <td>{team.name}</td>
                  <td className="number">{reuses}</td>
                  <td className="number">{duration(minutesSaved)}</td>
                  <td className="number">{compact(tokensSaved)}</td>
                </tr>
              ))}
            </tbody>
          </Table>
        )}
      </Capped>
    </Card>
  );
}

function Learning({ teamLearning: pairs }: WhatReuseSavedQuery["brain"]) {
  return (
    <Card title="Who learns from whom" lead="From the team that solved it to the team that reused it.">
      {pairs.length === 0 && <Empty title="No team has reused another's work yet" />}
      <Capped items={pairs}>
        {(shown) => (
          <ul className="list">
            {shown.map(({ teacher, learner, reuses, minutesSaved }) => (
              <li key={`${teacher.name}\n${learner.name}`} className="stack tight">
                <div className="row spread">
                  <span>
                    {teacher.name} <ArrowRight role="img" aria-label="taught" /> {learner.name}
                  </span>
                  <span className="muted small">
                    {count(reuses, "reuse")} · {duration(minutesSaved)}
                  </span>
                </div>
                <Meter label="Reuses, against the most" value={reuses / (pairs[0]?.reuses || 1)} />
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
