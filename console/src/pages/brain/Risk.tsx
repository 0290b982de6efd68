import { ShieldCheck } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { useQuery } from "@/api/hooks";
import { isTransient } from "@/api/request";
import { graphql } from "@/generated";
import { useSearch } from "@/pages/recall/useSearch";
import { Button, Field, Form } from "@/ui/controls";
import { FieldErrors } from "@/ui/fieldErrors";
import { duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Stats } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { ByComponent } from "./ByComponent";
import { Fixes } from "./Fixes";

// Each view gets both of its panels from one query, so that they are always of the same moment and the same fixes.
const RISK = graphql(`
  query KnowledgeAtRisk($component: String) {
    brain {
      knowledgeAtRisk(component: $component, first: 100) { ...FixAtRisk }
      riskByComponent(first: 500) { ...ComponentAtRisk }
    }
  }
`);

const DEPARTURE = graphql(`
  query IfTheyLeft($person: String!) {
    brain {
      ifLeft(person: $person) {
        fixCount effortMinutes
        fixes(first: 100) { ...FixAtRisk }
        components(first: 500) { ...ComponentAtRisk }
      }
    }
  }
`);

const ALL = (
  <Link className="small" to="/brain/risk">
    Show all
  </Link>
);

export function Risk() {
  const search = useSearch("person");
  const [person, component] = [search.given("person"), useSearchParams()[0].get("component")];
  const risk = useQuery(RISK, { component }, { enabled: !person });
  const departure = useQuery(DEPARTURE, { person }, { enabled: Boolean(person) });
  const refusal = departure.error && !isTransient(departure.error) && departure.error;
  const holders = risk.data?.brain.riskByComponent.flatMap((each) => each.holders.map(({ name }) => name));
  return (
    <>
      <Card>
        <Form className="brain-search" onSubmit={search.submit}>
          <FieldErrors.Provider value={refusal ? { person: [{ path: [], message: refusal.message }] } : {}}>
            <Field label="What if this person left?">
              <input {...search.input("person")} list="brain-holders" placeholder="A name" />
            </Field>
          </FieldErrors.Provider>
          <Button type="submit">Show the loss</Button>
        </Form>
        <datalist id="brain-holders">
          {[...new Set(holders)].map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </Card>
      {person && !refusal && (
        <Loaded query={departure}>
          {({ brain: { ifLeft } }) => (
            <div className="split">
              <Card
                title={`If ${person} left`}
                lead="The memories would stay, but nobody else has used them."
                actions={ALL}
              >
                <Stats
                  of={{
                    "Fixes only they know": ifLeft.fixCount,
                    "Time that they took": duration(ifLeft.effortMinutes),
                  }}
                />
                <Fixes fixes={ifLeft.fixes} />
              </Card>
              <ByComponent risks={ifLeft.components} />
            </div>
          )}
        </Loaded>
      )}
      {!person && (
        <Loaded query={risk}>
          {({ brain }) =>
            brain.riskByComponent.length === 0 ? (
              <Empty icon={ShieldCheck} title="No knowledge is at risk">
                A fix shows here if it took 30 minutes or 3 attempts, and nobody but its author has used it.
              </Empty>
            ) : (
              <div className="split">
                <Card
                  title={component ? `At risk on ${component}` : "Hard fixes that only one person knows"}
                  lead="Each took 30 minutes or 3 attempts, and nobody else has used it. Up to 100, hardest first."
                  actions={component && ALL}
                >
                  <Fixes fixes={brain.knowledgeAtRisk} />
                </Card>
                <ByComponent risks={brain.riskByComponent} />
              </div>
            )
          }
        </Loaded>
      )}
    </>
  );
}
