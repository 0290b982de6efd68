import { Check, Hourglass, SearchX } from "lucide-react";
import { useEffect, useState } from "react";
import { useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { TalkFragment } from "@/generated/graphql";
import { duration, words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person } from "@/ui/marks";
import { Callout, Empty, Loaded } from "@/ui/states";
import { Moves } from "./Moves";
import { State } from "./marks";
import { Outcomes } from "./Outcomes";
import { Plan } from "./Plan";
import { useRoom } from "./place";
import { Turn } from "./Turn";

graphql(`
  fragment Talk on Negotiation {
    id topic state protocol deadline expects reason blockingIssues
    room { id }
    issues { name options }
    seats { name person { id } }
    bound { name person { id } }
    awaitingSeats { name person { id } session { task client } }
    proposal { id tasks choices { issue option } }
    proposals { id choices { issue option } }
    moves { kind seats byDelegate proposalId choices { issue option } reason at }
    agreement { issue option }
    plan { ...Tasks }
  }
`);

const NEGOTIATION = graphql(`
  query RoomNegotiation($negotiation: ID!) {
    negotiation(id: $negotiation) { ...Talk }
  }
`);

export function Negotiation({ id, withPlan }: { id: string; withPlan?: boolean }) {
  const room = useRoom();
  return (
    <Loaded query={useQuery(NEGOTIATION, { negotiation: id })}>
      {({ negotiation: talk }) =>
        talk?.room.id === room.id ? (
          <>
            {withPlan && talk.plan && <Plan plan={talk.plan} />}
            <Standing talk={talk} />
            <Outcomes talk={talk} />
            <Moves talk={talk} />
          </>
        ) : (
          <Empty icon={SearchX} title="This room has no such negotiation" />
        )
      }
    </Loaded>
  );
}

function Standing({ talk }: { talk: TalkFragment }) {
  const [room, viewer] = [useRoom(), useViewer()];
  return (
    <Card
      title="Negotiation"
      lead={!room.mission?.includes(talk.topic) && <span className="prose">{talk.topic}</span>}
      actions={
        <>
          <Badge>{words(talk.protocol.toUpperCase())}</Badge>
          <span role="status">
            <State of={talk.state} />
          </span>
        </>
      }
    >
      <Seats talk={talk} />
      {talk.deadline && talk.reason && <p className="prose">This round: {talk.reason}</p>}
      {talk.deadline && (
        <p className="muted small">
          <Countdown to={talk.deadline} />{" "}
          {talk.state === "AGENDA"
            ? "Then the agenda closes."
            : room.onSilence === "GO_ON"
              ? "Then anyone who has not moved is left out."
              : "A missing move then means no deal."}
        </p>
      )}
      {talk.agreement && <Callout tone="good">Agreed by {talk.bound.map((seat) => seat.name).join(", ")}.</Callout>}
      {talk.state === "NO_DEAL" && (
        <Callout tone="bad">
          <p className="prose">{talk.reason}</p>
          {talk.blockingIssues.length > 0 && <p>In the way: {talk.blockingIssues.join(", ")}.</p>}
        </Callout>
      )}
      <Agenda talk={talk} />
      {viewer.canWrite && <Turn talk={talk} />}
    </Card>
  );
}

function Seats({ talk }: { talk: TalkFragment }) {
  const among = (seats: { name: string }[], name: string) => seats.some((seat) => seat.name === name);
  return (
    <ul className="rooms-seats" aria-label="Seats">
      {talk.seats.map(({ name }) => (
        <li key={name}>
          <Person name={name} />
          {among(talk.awaitingSeats, name) ? (
            <Badge tone="warn">
              <Hourglass /> Awaited
            </Badge>
          ) : talk.bound.length > 0 && !among(talk.bound, name) ? (
            <Badge>Left out</Badge>
          ) : (
            talk.deadline && talk.state !== "NEGOTIATING" && <Check role="img" aria-label="Has moved" />
          )}
        </li>
      ))}
    </ul>
  );
}

function Agenda({ talk }: { talk: TalkFragment }) {
  if (talk.issues.length === 0) return talk.deadline && <p className="muted">Nobody has raised an issue yet.</p>;
  const chosen = talk.agreement ?? talk.proposal?.choices ?? [];
  return (
    <div className="stack tight">
      <h3>Agenda</h3>
      {chosen.length > 0 && (
        <p className="muted small">
          {talk.agreement ? "The agreement" : `Proposal ${talk.proposals.length}`} is marked.
        </p>
      )}
      <dl className="rooms-choices">
        {talk.issues.flatMap(({ name, options }) => [
          <dt key={`issue ${name}`} className="muted">
            {name}
          </dt>,
          <dd key={`options ${name}`} className="row">
            {options.map((option) => {
              const Tag = chosen.some((choice) => choice.issue === name && choice.option === option) ? "mark" : "span";
              return (
                <Tag key={option} className="rooms-option">
                  {option}
                </Tag>
              );
            })}
          </dd>,
        ])}
      </dl>
      {talk.proposal?.tasks.map((task) => (
        <p key={task} className="prose">
          {task}
        </p>
      ))}
    </div>
  );
}

function Countdown({ to }: { to: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.floor((Date.parse(to) - now) / 1000));
  return (
    <time dateTime={to} title={new Date(to).toLocaleString()}>
      This turn ends in {seconds < 90 ? `${seconds} s` : duration(seconds / 60)}.
    </time>
  );
}
