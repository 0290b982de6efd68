import { Handshake } from "lucide-react";
import { Link, useParams } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Person } from "@/ui/marks";
import { negotiationPath, roomPath } from "@/ui/paths";
import { Empty, Loaded, More } from "@/ui/states";
import { State } from "./marks";
import { Negotiation } from "./Negotiation";
import { useRoom } from "./place";

const HISTORY = graphql(`
  query RoomNegotiations($room: String!, $after: String) {
    room(name: $room) {
      negotiations(first: 20, after: $after) {
        nodes {
          id topic state reason
          seats { name }
          agreement { issue option }
        }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export function History() {
  const room = useRoom();
  const history = usePages(HISTORY, { room: room.name }, (data) => data.room?.negotiations);
  return (
    <Card>
      <Loaded query={history}>
        {(all) =>
          all.length === 0 ? (
            <Empty icon={Handshake} title="No negotiations yet">
              Each mission starts one, and it stays here with its moves and its result.
            </Empty>
          ) : (
            <ul className="list">
              {all.map(({ id, topic, state, reason, seats, agreement }) => (
                <li key={id} className="stack tight">
                  <div className="row spread">
                    <Link className="title-link rooms-clamp" to={negotiationPath(room.name, id)}>
                      {topic}
                    </Link>
                    <State of={state} />
                  </div>
                  <p className="muted rooms-clamp">
                    {agreement?.map(({ issue, option }) => `${issue}: ${option}`).join(" · ") ?? reason}
                  </p>
                  <div className="row small">
                    {seats.map(({ name }) => (
                      <Person key={name} name={name} />
                    ))}
                  </div>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={history} />
    </Card>
  );
}

export function Past() {
  const { id = "" } = useParams();
  const room = useRoom();
  return (
    <>
      <Link to={`${roomPath(room.name)}/negotiations`}>All of this room's negotiations</Link>
      <Negotiation key={id} id={id} withPlan />
    </>
  );
}
