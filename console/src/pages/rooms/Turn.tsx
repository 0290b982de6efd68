import type { ReactNode } from "react";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { TalkFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Bargain, UnsentReason } from "./Bargain";
import { RaiseIssues, TakeSeat, UnraisedIssues, useIssueRows } from "./Issues";
import { Rank } from "./Rank";

const APPOINT = graphql(`
  mutation AppointDelegate($input: AppointDelegateInput!) {
    appointDelegate(input: $input) { receipt { ...Verdict } }
  }
`);

type Seat = TalkFragment["awaitingSeats"][number];

/** The user's controls in a negotiation. Moves name no session, so they count for a seat that an agent holds too. */
export function Turn({ talk }: { talk: TalkFragment }) {
  const viewer = useViewer();
  const isOwn = (seat: { person: { id: string } }) => seat.person.id === viewer.id;
  const awaited = talk.awaitingSeats.find(isOwn);
  const seat = awaited ?? talk.seats.find(isOwn);
  if (talk.state === "AGENDA") return <AgendaTurn talk={talk} seated={Boolean(seat)} awaited={awaited} />;
  return (
    <>
      <UnraisedIssues talk={talk} />
      {!awaited && <UnsentReason talk={talk} />}
      {talk.deadline &&
        (seat ? (
          <LaterTurn talk={talk} seat={seat.name} awaited={awaited} bound={talk.bound.some(isOwn)} />
        ) : (
          <p className="muted small">You are watching. Seats can be taken only while the agenda is gathered.</p>
        ))}
    </>
  );
}

function AgendaTurn({ talk, seated, awaited }: { talk: TalkFragment; seated: boolean; awaited?: Seat }) {
  const { filled } = useIssueRows(talk);
  if (!seated) {
    return (
      <details className="rooms-aside">
        <summary>Take a seat</summary>
        <TakeSeat talk={talk} />
      </details>
    );
  }
  // An open agenda takes more issues even from a seat that has moved, as it has if its agent was quicker.
  if (!awaited && filled.length === 0) return <Waiting talk={talk} />;
  return (
    <Yours
      seat={awaited}
      title={awaited ? "Your turn: what has to be decided?" : "Your seat has moved. You can still add these."}
    >
      <RaiseIssues talk={talk} />
    </Yours>
  );
}

interface LaterTurnProps {
  talk: TalkFragment;
  seat: string;
  awaited?: Seat;
  bound: boolean;
}

function LaterTurn({ talk, seat, awaited, bound }: LaterTurnProps) {
  const ballots = talk.moves.filter((move) => move.kind === "PREFERENCES" && move.seats.includes(seat)).length;
  const takesPreferences = talk.expects.includes("PREFERENCES");
  const isSuggested = takesPreferences && talk.expects.includes("RESPONSE");
  if (awaited && takesPreferences && !isSuggested) {
    return (
      <Yours seat={awaited} title="Your turn: what do you prefer?">
        <Rank key={`${seat} ${ballots}`} talk={talk} />
      </Yours>
    );
  }
  const asked = talk.proposal ? `do you accept proposal ${talk.proposals.length}?` : "make the first offer";
  return (
    <>
      {awaited ? (
        <Yours seat={awaited} title={`Your turn: ${asked}`}>
          <Bargain talk={talk} />
        </Yours>
      ) : (
        <Waiting talk={talk} />
      )}
      {awaited && ballots > 0 && (
        <div className="row small muted">
          <Action
            title="Appoint a delegate"
            lead="It makes all your remaining moves, on the preferences that you sealed. What it accepts binds you."
            verb="Appoint a delegate"
            send={() => write(APPOINT, { input: { negotiationId: talk.id } })}
          />
          It moves for you from here.
        </div>
      )}
      {bound && (isSuggested || talk.protocol === "alternating") && (
        <details className="rooms-aside" key={ballots}>
          <summary>
            Rank the options, {isSuggested ? "to set the suggestion aside" : "to score offers or send a delegate"}
          </summary>
          <Rank talk={talk} />
        </details>
      )}
    </>
  );
}

function Waiting({ talk }: { talk: TalkFragment }) {
  return <p className="muted small">Waiting for {talk.awaitingSeats.map(({ name }) => name).join(", ")}.</p>;
}

function Yours({ title, seat, children }: { title: string; seat?: Seat; children: ReactNode }) {
  return (
    <div className="rooms-turn stack">
      <h3>{title}</h3>
      {seat?.session && seat.session.client !== "console" && (
        <p className="muted small">
          The seat {seat.name} is held by your session “{seat.session.task}”. A move that you make here counts for it.
        </p>
      )}
      {children}
    </div>
  );
}
