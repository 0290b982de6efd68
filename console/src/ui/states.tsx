import { CircleAlert, CircleCheck, Info, type LucideIcon, Sprout, TriangleAlert } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { contact, isTransient, Unreachable } from "@/api/request";
import { Rejected, Unconfirmed } from "@/api/write";
import { Button } from "./controls";
import type { Tone } from "./marks";

const ICONS = { good: CircleCheck, warn: TriangleAlert, bad: CircleAlert, info: Info, plain: Info };

export function Callout({
  tone = "info",
  role,
  children,
}: {
  tone?: Tone;
  role?: "alert" | "status";
  children: ReactNode;
}) {
  const Icon = ICONS[tone];
  return (
    <div className={`callout ${tone}`} role={role}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** An empty state, which says what would appear here and how to add it. */
export function Empty({
  icon: Icon = Sprout,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <div className="muted">{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface FailureProps {
  error: Error | null;
  retry?: () => void;
}

/** Shows an error, if there is one. For a rejected write it shows every message. */
export function Failure({ error, retry }: FailureProps) {
  return error && <CurrentFailure error={error} retry={retry} />;
}

function CurrentFailure({ error, retry }: FailureProps & { error: Error }) {
  const answeredAt = contact.use().at;
  if (error instanceof Unreachable && answeredAt > error.at) {
    if (!(error instanceof Unconfirmed)) return null; // A query runs again by itself.
    return (
      <Callout tone="warn" role="alert">
        The connection is back, but this was not confirmed. Send it again: it will be saved only once.
      </Callout>
    );
  }
  const messages = error instanceof Rejected ? error.errors.map((each) => each.message) : [error.message];
  return (
    <Callout tone="bad" role="alert">
      <div className="row spread">
        <span className="prose">{[...new Set(messages)].join("\n")}</span>
        {retry && (
          <Button small onClick={() => retry()}>
            Try again
          </Button>
        )}
      </div>
    </Callout>
  );
}

interface Query<Data> {
  data: Data | undefined;
  error: Error | null;
  errorUpdateCount?: number;
  refetch: () => void;
}

/** Renders a query's data, or its loading or error state. The previous data stays through an outage, not a refusal. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  // A query without data forgets its error whenever it runs again, which would make the message flicker.
  const last = useRef<Error | null>(null);
  if (query.error || query.data !== undefined || !query.errorUpdateCount) last.current = query.error;
  const error = last.current;
  if (query.data !== undefined && (!error || isTransient(error))) return children(query.data);
  return error ? <Failure error={error} retry={query.refetch} /> : <Loading />;
}

export function More({
  pages,
}: {
  pages: { hasNextPage: boolean; isFetchingNextPage: boolean; fetchNextPage: () => void };
}) {
  if (!pages.hasNextPage) return null;
  return (
    <Button look="quiet" busy={pages.isFetchingNextPage} onClick={() => pages.fetchNextPage()}>
      Show more
    </Button>
  );
}
