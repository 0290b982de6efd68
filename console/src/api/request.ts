import type { DocumentTypeDecoration } from "@graphql-typed-document-node/core";
import { ApiError, bearer, current, PROOF_HEADER, ROOT, refused } from "@pages/sign-in.js";
import { store } from "./store";

export type Document<Result, Variables> = DocumentTypeDecoration<Result, Variables> & { toString(): string };

export const ENDPOINT = `${ROOT}graphql`;

/** Longer than the server lets a request take. A connection that is cut silently would otherwise wait for minutes. */
const TIMEOUT_MS = 60_000;

export { ApiError };

/** When the server last answered, by `performance.now()`, and whether a request has failed to reach it since. */
export const contact = store({ at: 0, lost: false });

/** The server, or its database, did not answer. */
export class Unreachable extends ApiError {
  readonly at = performance.now();

  constructor(message = "The server cannot be reached.") {
    super(message, "UNAVAILABLE");
  }
}

/** Whether an error says nothing about the request itself, so that the same request may yet succeed. */
export const isTransient = (error: unknown) =>
  error instanceof ApiError && ["UNAVAILABLE", "RATE_LIMITED", "INTERNAL"].includes(error.code);

export const operationName = (document: { toString(): string }) =>
  /^\s*\w+ (\w+)/.exec(document.toString())?.[1] ?? "Operation";

export interface Trace {
  totalMs: number;
  queries: { name: string; cypher: string; ms: number }[];
}

export interface Sent {
  name: string;
  query: string;
  variables: unknown;
  trace?: Trace;
}

/** The latest run of each operation since the page was opened, for "Show query". */
export const sent = store<Sent[]>([]);

export function record(document: { toString(): string }, variables: unknown, trace?: Trace) {
  const query = document.toString().trim();
  const name = operationName(document);
  const [all, entry] = [sent.get(), { name, query, variables, trace }];
  const known = all.some((each) => each.name === name);
  sent.set(known ? all.map((each) => (each.name === name ? entry : each)) : [...all, entry]);
}

export interface Options {
  signal?: AbortSignal;
  /** A key to send in place of the sign-in. */
  as?: string;
  /** Leave this request out of the "Show query" dialog. */
  quiet?: boolean;
}

function unreachable(message?: string) {
  contact.set({ ...contact.get(), lost: true });
  return new Unreachable(message);
}

/** Rethrows an error of `sign-in.js`. One about the connection then goes away like a request's, once that is back. */
export function noteOutage(error: unknown): never {
  throw error instanceof ApiError && error.code === "UNAVAILABLE" ? unreachable(error.message) : error;
}

export async function request<Result, Variables>(
  document: Document<Result, Variables>,
  variables: Variables,
  { signal, as, quiet }: Options = {},
): Promise<Result> {
  const { proof } = current();
  const credential = as === undefined ? { [PROOF_HEADER]: proof ?? "" } : bearer(as);
  let body: {
    data?: Result;
    errors?: { message: string; extensions?: { code?: string } }[];
    extensions?: { trace?: Trace };
  };
  try {
    const response = await fetch(ENDPOINT, {
      method: "POST",
      headers: { "content-type": "application/json", ...credential, "x-mycelium-trace": "1" },
      body: JSON.stringify({ query: document.toString(), variables }),
      signal: AbortSignal.any([AbortSignal.timeout(TIMEOUT_MS), ...(signal ? [signal] : [])]),
    });
    body = await response.json();
    if (!body.data && !body.errors) throw new Error("A proxy answered.");
  } catch (error) {
    throw signal?.aborted ? error : unreachable();
  }
  // Nothing of a late answer may reach the next person, and an action's later steps must not run as them.
  if (as === undefined && current().proof !== proof) throw new ApiError("You have signed out.", "UNAUTHENTICATED");
  if (!quiet) record(document, variables, body.extensions?.trace);
  const [error] = body.errors ?? [];
  if (error?.extensions?.code === "UNAVAILABLE") throw unreachable(error.message);
  contact.set({ at: performance.now(), lost: false });
  if (as === undefined && error?.extensions?.code === "UNAUTHENTICATED") refused(proof, error.message);
  if (error) throw new ApiError(error.message, error.extensions?.code ?? "INTERNAL");
  return body.data as Result;
}
