import { DoorClosed } from "lucide-react";
import { Link, Navigate } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Page } from "@/ui/layout";
import { negotiationPath } from "@/ui/paths";
import { Empty, Loaded } from "@/ui/states";

const ROOM_OF = graphql(`
  query RoomOfNegotiation($id: ID!) {
    negotiation(id: $id) { id room { name } }
  }
`);

/** Opens a negotiation from its id alone, for links that must not show its room's name. */
export function NegotiationLink({ id }: { id: string }) {
  return (
    <Loaded query={useQuery(ROOM_OF, { id })}>
      {({ negotiation }) =>
        negotiation ? (
          <Navigate to={negotiationPath(negotiation.room.name, negotiation.id)} replace />
        ) : (
          <Page title="Negotiation not found">
            <Empty icon={DoorClosed} title="There is no such negotiation, or you may not see it">
              <Link to="/rooms">All rooms</Link>
            </Empty>
          </Page>
        )
      }
    </Loaded>
  );
}
