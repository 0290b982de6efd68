import { ShieldCheck } from "lucide-react";
import { Link } from "react-router";
import { graphql } from "@/generated";
import type { FixAtRiskFragment } from "@/generated/graphql";
import { count, duration } from "@/ui/format";
import { MemoryLink, Person } from "@/ui/marks";
import { Empty } from "@/ui/states";
import { Capped } from "./Capped";

graphql(`
  fragment FixAtRisk on KnowledgeRisk {
    holder { name }
    memory { id title expired effortMinutes attempts }
  }
`);

export function Fixes({ fixes }: { fixes: FixAtRiskFragment[] }) {
  if (fixes.length === 0) return <Empty icon={ShieldCheck} title="Nothing is at risk here" />;
  return (
    <Capped items={fixes}>
      {(shown) => (
        <ul className="list" aria-label="Fixes at risk">
          {shown.map(({ memory, holder }) => (
            <li key={memory.id} className="stack tight">
              <MemoryLink memory={memory} />
              <div className="row muted small">
                <Link
                  className="brain-holder"
                  to={`?${new URLSearchParams({ person: holder.name })}`}
                  aria-label={`If ${holder.name} left`}
                  onClick={() => scrollTo(0, 0)}
                >
                  <Person name={holder.name} />
                </Link>
                {[
                  memory.effortMinutes && duration(memory.effortMinutes),
                  memory.attempts && count(memory.attempts, "attempt"),
                ]
                  .filter(Boolean)
                  .join(" · ")}
              </div>
            </li>
          ))}
        </ul>
      )}
    </Capped>
  );
}
