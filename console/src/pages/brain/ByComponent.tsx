import { Link } from "react-router";
import { graphql } from "@/generated";
import type { ComponentAtRiskFragment } from "@/generated/graphql";
import { count, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Meter } from "@/ui/marks";
import { Capped } from "./Capped";

graphql(`
  fragment ComponentAtRisk on ComponentRisk { component { name } fixCount effortMinutes holders { name } }
`);

const NAMED_HOLDERS = 3;

export function ByComponent({ risks }: { risks: ComponentAtRiskFragment[] }) {
  if (!risks.length) return null;
  return (
    <Card
      title="By component"
      lead="The work that would have to be done again. A fix counts for each of its components."
    >
      <Capped items={risks}>
        {(shown) => (
          <ul className="list">
            {shown.map(({ component, fixCount, effortMinutes, holders }) => (
              <li key={component?.name ?? ""} className="stack tight">
                <div className="row spread">
                  {component ? (
                    <Link
                      className="title-link"
                      to={`?${new URLSearchParams({ component: component.name })}`}
                      onClick={() => scrollTo(0, 0)}
                    >
                      {component.name}
                    </Link>
                  ) : (
                    <span>No component</span>
                  )}
                  <span className="small">
                    {count(fixCount, "fix", "fixes")} · {duration(effortMinutes)}
                  </span>
                </div>
                <Meter
                  tone="warn"
                  label="Effort, against the largest"
                  value={effortMinutes / (risks[0]?.effortMinutes || 1)}
                />
                <span className="muted small">
                  Held by{" "}
                  {holders
                    .slice(0, NAMED_HOLDERS)
                    .map((holder) => holder.name)
                    .join(", ")}
                  {holders.length > NAMED_HOLDERS && ` and ${holders.length - NAMED_HOLDERS} more`}
                </span>
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
