import { useKept } from "@/api/kept";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ChoiceInput, Decision, TalkFragment } from "@/generated/graphql";
import { Button, Field, type Values } from "@/ui/controls";
import { percent } from "@/ui/format";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { Choices } from "./marks";
import { isRuledOut, score, useStance } from "./stance";
import { Unsent } from "./Unsent";

const RESPOND = graphql(`
  mutation RespondToProposal($input: RespondInput!) {
    respond(input: $input) { receipt { ...Verdict } }
  }
`);

const PROPOSE = graphql(`
  mutation MakeOffer($input: ProposeInput!) {
    propose(input: $input) { receipt { ...Verdict } }
  }
`);

/** The move that is being written. It is kept for the negotiation, because the proposal can change meanwhile. */
const useDraft = (talk: TalkFragment) =>
  useKept<{ reason: string; counter?: ChoiceInput[] }>(`move:${talk.id}`, { reason: "" });

export function Bargain({ talk }: { talk: TalkFragment }) {
  const [[draft, setDraft], [stance]] = [useDraft(talk), useStance(talk.id)];
  const { id: negotiationId, proposal, issues } = talk;
  const start = proposal?.choices ?? issues.map(({ name, options: [option = ""] }) => ({ issue: name, option }));
  const mayOffer = talk.expects.includes("OFFER");
  const offer = mayOffer ? (draft.counter ?? (proposal ? undefined : start)) : undefined;
  const setOffer = (counter?: ChoiceInput[]) => setDraft({ ...draft, counter });
  const shown = offer ?? start;

  const send = async (value: Values) => {
    const move = { negotiationId, reason: value("reason") || null };
    const decision = value("decision") as Decision;
    if (offer) await write(PROPOSE, { input: { ...move, proposalId: proposal?.id, choices: offer } });
    else await write(RESPOND, { input: { ...move, proposalId: proposal?.id ?? "", decision } });
    setDraft(undefined);
  };

  return (
    <WriteForm send={send}>
      {offer ? (
        <div className="rooms-pair">
          {issues.map(({ name, options }, place) => (
            <Field key={name} label={name} path={`choices.${place}`}>
              <select
                value={offer[place]?.option}
                onChange={(event) => setOffer(offer.with(place, { issue: name, option: event.target.value }))}
              >
                {options.map((option) => (
                  <option key={option} value={option}>
                    {option}
                  </option>
                ))}
              </select>
            </Field>
          ))}
        </div>
      ) : (
        <Choices of={start} />
      )}
      {stance && (
        <p className="muted small">
          By your ranking it scores {percent(score(stance, shown))}
          {score(stance, shown) < stance.reservation - 1e-9 && `, below your minimum of ${percent(stance.reservation)}`}
          .{isRuledOut(stance, shown) && " It has an option that you ruled out."}
        </p>
      )}
      <Field label="Reason" hint="Optional. Everyone who can see the room reads it.">
        {/* In an input, Enter would press the first button, and so accept. */}
        <textarea
          name="reason"
          rows={1}
          value={draft.reason}
          onChange={({ target }) => setDraft({ ...draft, reason: target.value })}
        />
      </Field>
      <FormFailure />
      {/* A new proposal gets new buttons, so that a press of Enter that was meant for the last does not answer it. */}
      <div key={proposal?.id} className="row">
        {offer ? (
          <Submit>Send offer</Submit>
        ) : (
          <>
            <Submit name="decision" value="ACCEPT">
              Accept
            </Submit>
            <Submit name="decision" value="REJECT" look="danger">
              Reject
            </Submit>
          </>
        )}
        {proposal && mayOffer && (
          <Button onClick={() => setOffer(offer ? undefined : start)}>
            {offer ? "Back to the proposal" : "Counter"}
          </Button>
        )}
      </div>
    </WriteForm>
  );
}

/** The reason that was being written when the turn passed, unless it is among the moves. */
export function UnsentReason({ talk }: { talk: TalkFragment }) {
  const [{ reason }, setDraft] = useDraft(talk);
  if (talk.moves.some((move) => move.reason === reason.trim())) return null;
  return <Unsent why="Your turn passed before you sent this." text={reason} onDiscard={() => setDraft(undefined)} />;
}
