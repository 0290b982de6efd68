const KNOWN = /myc_[\w-]{45}|myc-operator_|xox[a-z]-/;
const ID_OR_COMMIT = /(_[0-9a-f]{20}|(?<![0-9a-f])[0-9a-f]{40})(?![0-9a-f])/g;
const LONG_WORD = /[\w~+/=.-]{24,}/g;
/** A turn between lower case, upper case and digits. Names and paths have few, and random text has many. */
const TURN = /[a-z](?=[A-Z\d])|[A-Z](?=\d)|\d(?=[a-zA-Z])/g;

const looksRandom = (word: string) => (word.match(TURN)?.length ?? 0) >= Math.max(6, word.length / 6);

/** An operator key that someone chose, or a provider's client secret, has no prefix. So any random word counts. */
export function mayHoldSecret(text: string): boolean {
  return KNOWN.test(text) || (text.replace(ID_OR_COMMIT, " ").match(LONG_WORD) ?? []).some(looksRandom);
}
