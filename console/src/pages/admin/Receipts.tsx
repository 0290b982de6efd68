import { ReceiptText } from "lucide-react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { Faults } from "./Faults";
import { useFilter } from "./Filter";

const RECEIPTS = graphql(`
  query Receipts($accepted: Boolean, $after: String) {
    receipts(first: 30, accepted: $accepted, after: $after) {
      nodes { id mutation accepted at person { name } errors { path message } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Receipts() {
  const [shown, filter] = useFilter("All", "Rejected");
  const pages = usePages(RECEIPTS, { accepted: shown === "All" ? null : false }, (result) => result.receipts);
  return (
    <Card
      title="Receipts"
      lead="Every write leaves one, for 30 days. A rejected write changed nothing."
      actions={
        <>
          {filter}
          <Button small look="quiet" busy={pages.isRefetching} onClick={() => pages.refetch()}>
            Refresh
          </Button>
        </>
      }
    >
      <Loaded query={pages}>
        {(receipts) =>
          receipts.length === 0 ? (
            <Empty icon={ReceiptText} title={shown === "All" ? "No writes yet" : "No write was rejected"} />
          ) : (
            <ul className="list" aria-label="Receipts">
              {receipts.map(({ id, mutation, accepted, at, person, errors }) => (
                <li key={id} className="stack tight">
                  <div className="row spread">
                    <div className="row">
                      <Badge tone={accepted ? "good" : "bad"}>{accepted ? "Accepted" : "Rejected"}</Badge>
                      <code>{mutation}</code>
                    </div>
                    <div className="row muted small">
                      {person ? <Person name={person.name} /> : <span>The operator</span>}
                      <Time at={at} />
                    </div>
                  </div>
                  {errors.length > 0 && <Faults of={errors} />}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
