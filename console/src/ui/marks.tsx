import { ChevronRight } from "lucide-react";
import type { CSSProperties, ReactNode } from "react";
import { Link } from "react-router";
import { graphql } from "@/generated";
import type { ActorFragment, MemoryStatus, Severity } from "@/generated/graphql";
import { ago, percent, series, words } from "./format";
import { componentPath } from "./paths";

export type Tone = "good" | "warn" | "bad" | "info" | "plain";

export function Badge({ tone = "plain", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

const STATUS: Record<MemoryStatus, Tone> = { VERIFIED: "good", CLAIMED: "plain", DISPUTED: "warn", FAILED: "bad" };

export function Status({ of }: { of: MemoryStatus }) {
  return <Badge tone={STATUS[of]}>{words(of)}</Badge>;
}

export function Person({ name }: { name: string }) {
  return (
    <span className="person" data-initial={[...name][0]} style={{ "--mark": series(name) } as CSSProperties}>
      {name}
    </span>
  );
}

export function Simulated({ session }: { session?: { simulated: boolean } | null }) {
  return session?.simulated ? <Badge>Simulated</Badge> : null;
}

graphql(`
  fragment Actor on Person { name sessions(first: 1, liveOnly: false) { nodes { simulated } } }
`);

/** The person's latest session. It shows whether they are simulated when an item has no session of its own. */
export const latestSession = (person: ActorFragment) => person.sessions.nodes[0];

export function Expired({ of }: { of: { expired?: boolean } }) {
  return of.expired ? <Badge tone="warn">Expired</Badge> : null;
}

export function MemoryLink({ memory }: { memory: { id: string; title: string; expired: boolean } }) {
  const link = (
    <Link className="title-link" to={`/memories/${memory.id}`}>
      {memory.title}
    </Link>
  );
  if (!memory.expired) return link;
  return (
    <span>
      {link} <Expired of={memory} />
    </span>
  );
}

export function Time({ at }: { at: string }) {
  return (
    <time dateTime={at} title={new Date(at).toLocaleString()}>
      {ago(at)}
    </time>
  );
}

/** A bar that shows a value from 0 to 1. */
export function Meter({ value, label, tone = "good" }: { value: number; label: string; tone?: Tone }) {
  return (
    <span className={`meter ${tone}`} role="img" aria-label={`${label}: ${percent(value)}`}>
      <span style={{ width: percent(Math.min(1, Math.max(0, value))) }} />
    </span>
  );
}

/** A row of headline figures. `of` maps each label to its value. */
export function Stats({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="stats">
      {Object.entries(of).map(([label, value]) => (
        <div className="stat" key={label}>
          <dt className="muted small">{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export const TONES: Record<Severity, Tone> = { INFO: "info", WARNING: "warn", BREAKING: "bad" };

export function SeverityBadge({ of }: { of: Severity }) {
  return <Badge tone={TONES[of]}>{words(of)}</Badge>;
}

export function ComponentLinks({ names }: { names: string[] }) {
  return names.map((name) => (
    <Link key={name} className="chip" to={componentPath(name)}>
      {name}
    </Link>
  ));
}

/** A path through the graph, as chips joined by arrows. */
export function Path({ steps }: { steps: string[] }) {
  return (
    <span className="path">
      {steps.map((step, index) => (
        <span key={index}>
          {index > 0 && <ChevronRight role="img" aria-label="to" />}
          <span className="chip">{step}</span>
        </span>
      ))}
    </span>
  );
}
