import type { TalkFragment } from "@/generated/graphql";

/** Each move with the number, from 1, of the proposal that it answers or, for an offer, that it makes. 0 is none. */
export function numbered({ moves, proposals }: TalkFragment) {
  const numberOf = (id?: string | null) => proposals.findIndex((proposal) => proposal.id === id) + 1;
  return moves.map((move, place) => {
    const answered = numberOf(move.proposalId);
    if (move.kind !== "OFFER") return { ...move, place, number: answered };
    if (answered) return { ...move, place, number: answered + 1 };
    // An opening offer names nothing, so the move after it tells which proposal it became.
    const next = moves.slice(place + 1).find((later) => later.proposalId || later.kind === "TIMEOUT");
    return { ...move, place, number: next ? numberOf(next.proposalId) : proposals.length };
  });
}
