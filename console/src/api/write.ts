import { graphql } from "@/generated";
import { keep, kept } from "./kept";
import { type Document, isTransient, type Options, operationName, request, Unreachable } from "./request";
import { store } from "./store";

graphql(`
  fragment Verdict on Receipt { accepted errors { code path message } removals { message } }
`);

export interface InputError {
  code?: string;
  path: string[];
  message: string;
}

interface Receipt {
  accepted: boolean;
  errors: InputError[];
  removals?: { message: string }[];
}

/** The result of a mutation that selects `receipt { ...Verdict }`. */
export type Written = Record<string, { receipt: Receipt } | string>;

/** A mutation's variables. It must take its whole input as `$input`, so that `write` can add the idempotency key. */
export interface WithInput {
  input: object;
}

/** Messages about text that the server removed from the user's writes, such as secrets. Shown until dismissed. */
export const removed = store<string[]>([]);

/** Input that was rejected, with all its errors. A form may throw one itself, to mark its fields before it sends. */
export class Rejected extends Error {
  constructor(readonly errors: InputError[]) {
    super(errors.map((error) => error.message).join(" "));
  }

  has(code: string): boolean {
    return this.errors.some((error) => error.code === code);
  }
}

/** A write that got no reply, and so may or may not be stored. */
export class Unconfirmed extends Unreachable {}

const EARLIER_WAS_STORED = {
  code: "IDEMPOTENCY_CONFLICT",
  path: [],
  message: "Your earlier try was saved, though its reply was lost. This one was not. Send it again to save it too.",
};

const inFlight = new Set<string>();

/** The ids in a write's input, which say what it is about. */
function subjectOf(input: object): string {
  const ids = Object.entries(input).filter(([name]) => /(^id|Id)s?$/.test(name));
  return ids.map(([, value]) => value).join();
}

/**
 * Runs `send` with an idempotency key, which is kept until the server has answered. So the same action after a lost
 * reply repeats the key, even after a reload, and the server does not store the write twice.
 */
async function withIdempotencyKey<Result>(action: string, send: (key: string) => Promise<Result>) {
  const entry = `unanswered:${action}`;
  const earlier = kept<string>(entry);
  // `randomUUID` is missing from pages that are served without TLS.
  const key = earlier && !inFlight.has(earlier) ? earlier : crypto.getRandomValues(new Uint32Array(4)).join("-");
  keep(entry, key);
  inFlight.add(key);
  let answered = true;
  try {
    return await send(key);
  } catch (error) {
    // A refusal of the caller, as for a mistyped key, says nothing about an earlier try.
    answered = key !== earlier && !isTransient(error);
    throw error instanceof Unreachable ? new Unconfirmed(error.message) : error;
  } finally {
    inFlight.delete(key);
    if (answered && kept(entry) === key) keep(entry, undefined);
  }
}

interface WriteOptions extends Options {
  /** What the write is about, where its input's ids may differ in a retry. */
  subject?: string;
}

/** Sends a mutation. It throws `Rejected` unless the receipt is accepted. */
export async function write<Result extends Written, Variables extends WithInput>(
  document: Document<Result, Variables>,
  variables: NoInfer<Variables>,
  { subject = subjectOf(variables.input), ...options }: WriteOptions = {},
): Promise<Result> {
  const action = `${operationName(document)}:${subject}`;
  const result = await withIdempotencyKey(action, (idempotencyKey) =>
    request(document, { ...variables, input: { ...variables.input, idempotencyKey } }, options),
  );
  for (const payload of Object.values(result)) {
    if (typeof payload === "string") continue;
    const { accepted, errors, removals = [] } = payload.receipt;
    if (!accepted)
      throw new Rejected(errors.map((each) => (each.code === EARLIER_WAS_STORED.code ? EARLIER_WAS_STORED : each)));
    if (removals.length) removed.set(removals.map((removal) => removal.message.replaceAll("`", "")));
  }
  return result;
}
