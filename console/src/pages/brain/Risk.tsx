import { ShieldCheck } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button, Field, Form } from "@/ui/controls";
import { count, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Meter } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { Capped } from "./Capped";
import { Departure, Hardest } from "./Fixes";

const RISK = graphql(`
  query RiskByComponent {
    brain {
      riskByComponent(first: 500) { component { name } fixCount effortMinutes holders { name } }
    }
  }
`);

export function Risk() {
  const [params, setParams] = useSearchParams();
  const [person, component] = [params.get("person"), params.get("component")];
  return (
    <Loaded query={useQuery(RISK, {})}>
      {({ brain: { riskByComponent: risks } }) =>
        risks.length === 0 ? (
          <Empty icon={ShieldCheck} title="No knowledge is at risk">
            A fix shows here if it took 30 minutes or 3 attempts, and nobody but its author has used it.
          </Empty>
        ) : (
          <div className="split">
            <div className="stack">
              <Card>
                <Form className="brain-search" onSubmit={(value) => setParams({ person: value("person") })}>
                  <Field label="What if this person left?">
                    <input
                      key={person}
                      name="person"
                      list="brain-holders"
                      placeholder="A name"
                      defaultValue={person ?? ""}
                      required
                    />
                  </Field>
                  <Button type="submit">Show the loss</Button>
                </Form>
                <datalist id="brain-holders">
                  {[...new Set(risks.flatMap((risk) => risk.holders.map((holder) => holder.name)))].map((name) => (
                    <option key={name} value={name} />
                  ))}
                </datalist>
              </Card>
              {person ? <Departure key={person} person={person} /> : <Hardest key={component} component={component} />}
            </div>
            <Card title="By component" lead="The work that would have to be done again.">
              <Capped items={risks}>
                {(shown) => (
                  <ul className="list">
                    {shown.map((risk) => (
                      <li key={risk.component?.name ?? ""} className="stack tight">
                        <div className="row spread">
                          {risk.component ? (
                            <Link
                              className="title-link"
                              to={`?${new URLSearchParams({ component: risk.component.name })}`}
                              onClick={() => scrollTo(0, 0)}
                            >
                              {risk.component.name}
                            </Link>
                          ) : (
                            <span>No component</span>
                          )}
                          <span className="small">
                            {count(risk.fixCount, "fix", "fixes")} · {duration(risk.effortMinutes)}
                          </span>
                        </div>
                        <Meter
                          tone="warn"
                          label="Effort, against the largest"
                          value={risk.effortMinutes / (risks[0]?.effortMinutes || 1)}
                        />
                        <span className="muted small">
                          Held by{" "}
                          {risk.holders
                            .slice(0, 3)
                            .map((holder) => holder.name)
                            .join(", ")}
                          {risk.holders.length > 3 && ` and ${risk.holders.length - 3} more`}
                        </span>
                      </li>
                    ))}
                  </ul>
                )}
              </Capped>
            </Card>
          </div>
        )
      }
    </Loaded>
  );
}
