import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { AgentAtWorkFragment, Severity } from "@/generated/graphql";
import { words } from "@/ui/format";
import { Badge, Person, Simulated, type Tone } from "@/ui/marks";
import "./live.css";

export const TONES: Record<Severity, Tone> = { INFO: "info", WARNING: "warn", BREAKING: "bad" };

export const componentPath = (name: string) => `/live?${new URLSearchParams({ component: name })}`;
export const noticePath = (id: string) => `/live?notice=${id}`;
export const questionPath = (id: string) => `/live/questions/${id}`;

export function SeverityBadge({ of }: { of: Severity }) {
  return <Badge tone={TONES[of]}>{words(of)}</Badge>;
}

export function ComponentLinks({ names }: { names: string[] }) {
  return names.map((name) => (
    <Link key={name} className="live-chip" to={componentPath(name)}>
      {name}
    </Link>
  ));
}

/** A way through the graph. */
export function Path({ steps }: { steps: string[] }) {
  return (
    <span className="live-path">
      {steps.map((step, index) => (
        <span key={index}>
          {index > 0 && <ChevronRight role="img" aria-label="to" />}
          <span className="live-chip">{step}</span>
        </span>
      ))}
    </span>
  );
}

export function Agent({ of, mark, children }: { of: AgentAtWorkFragment; mark?: ReactNode; children?: ReactNode }) {
  return (
    <li className="stack tight">
      <div className="row spread">
        <span className="row">
          <Person name={of.person.name} /> <Simulated session={of} />
        </span>
        {mark}
      </div>
      <p className="muted small live-clamp">{of.task}</p>
      {children}
    </li>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <div className="stack tight">
      <h3 className="live-heading">{title}</h3>
      {children}
    </div>
  );
}
