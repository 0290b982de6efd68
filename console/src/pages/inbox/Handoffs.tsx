import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { HandoffItem } from "@/pages/live/HandoffItem";
import { Failure } from "@/ui/states";
import { ClearAll, ClearButton, useClear } from "./Clear";
import { Group } from "./Group";

const HANDOFFS = graphql(`
  query HandoffsForMe($after: String) {
    notifications(kinds: [HANDOFF], first: 10, after: $after) {
      nodes { __typename id at ... on HandoffOffered { handoff { ...OfferedWork } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Handoffs() {
  const [pages, clear] = [usePages(HANDOFFS, {}, (result) => result.notifications), useClear()];
  const actions = <ClearAll verb="Clear" what="handoffs" kind="HANDOFF" shown={pages.data} />;
  return (
    <Group title="Handoffs offered to me" pages={pages} actions={actions}>
      {pages.data?.map(
        (each) =>
          each.__typename === "HandoffOffered" && (
            <HandoffItem key={each.handoff.id} of={each.handoff}>
              <ClearButton clear={clear} id={each.id} about={each.handoff.task} />
              {clear.variables?.input.ids?.includes(each.id) && <Failure error={clear.error} />}
            </HandoffItem>
          ),
      )}
    </Group>
  );
}
