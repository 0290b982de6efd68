// The questions that the user has begun to answer. Their forms stay on offer, whatever others do meanwhile.
import { keep, kept, useKept } from "@/api/kept";

const ENTRY = "unsent-answers";

/** When each question was asked, by its id. */
type Unsent = Record<string, string>;

export const useUnsentAnswers = () => useKept<Unsent>(ENTRY, {})[0];

export function markUnsent({ id, askedAt }: { id: string; askedAt: string }, isUnsent: boolean) {
  const { [id]: was, ...others } = kept<Unsent>(ENTRY) ?? {};
  if (Boolean(was) !== isUnsent) keep(ENTRY, isUnsent ? { ...others, [id]: askedAt } : others);
}
