import { ArrowRightLeft } from "lucide-react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Empty, Loaded, More } from "@/ui/states";
import { Filters, useChoice } from "./Filters";
import { HandoffItem } from "./HandoffItem";

const HANDOFFS = graphql(`
  query Handoffs($forMe: Boolean!, $mine: Boolean!, $after: String) {
    handoffs(forMe: $forMe, mine: $mine, first: 10, after: $after) {
      nodes { ...OfferedWork }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const WHOSE = { all: "Everyone's", forMe: "Offered to me", mine: "Offered by me" };

export function Handoffs() {
  const whose = useChoice("whose", WHOSE);
  const pages = usePages(HANDOFFS, { forMe: whose === "forMe", mine: whose === "mine" }, (result) => result.handoffs);
  return (
    <div className="stack live-column">
      <Filters name="whose" label="Whose handoffs" choices={WHOSE} />
      <Card title="Handoffs">
        <Loaded query={pages}>
          {(handoffs) =>
            handoffs.length ? (
              <ul className="list">
                {handoffs.map((handoff) => (
                  <HandoffItem key={handoff.id} of={handoff} />
                ))}
              </ul>
            ) : (
              <Empty icon={ArrowRightLeft} title="No handoffs here">
                A session's unfinished work can be offered to a person or a team.
              </Empty>
            )
          }
        </Loaded>
        <More pages={pages} />
      </Card>
    </div>
  );
}
