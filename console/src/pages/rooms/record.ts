import type { TalkFragment } from "@/generated/graphql";

/** Each move with the number, from 1, of the proposal that it answers or, for an offer, that it makes. 0 is none. */
export function numbered({ moves, proposals }: TalkFragment) {
  const numberOf = (id?: string | null) => proposals.findIndex((proposal) => proposal.id === id) + 1;
  let latest = 0;
  return moves.map((move, place) => {
    let number = numberOf(move.proposalId);
    latest = Math.max(latest, number);
    if (move.kind === "OFFER") {
      // The next answer tells which proposal an offer became. One that only delegates saw is not among `proposals`.
      const next = moves.slice(place + 1).find((later) => later.proposalId || later.kind === "TIMEOUT");
      if (!next) number = proposals.length;
      else number = next.proposalId ? numberOf(next.proposalId) : ++latest;
    }
    return { ...move, place, number };
  });
}
