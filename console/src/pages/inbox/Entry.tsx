import type { ReactNode } from "react";
import { Link } from "react-router";
import type { NotificationFragment } from "@/generated/graphql";
import { Badge, Path, Time } from "@/ui/marks";
import { Failure } from "@/ui/states";
import { ClearButton, useClear } from "./Clear";
import { describe, type Summary } from "./events";
import "./inbox.css";

interface Props extends Summary {
  when: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

/** One thing that waits for the user, as a row of a list. */
export function Entry({ kind, tone, title, text, to, path, when, action, children }: Props) {
  return (
    <li className="inbox-entry">
      <div className="stack tight">
        <div className="row muted small">
          <Badge tone={tone}>{kind}</Badge>
          <span>{when}</span>
        </div>
        {to ? (
          <Link className="title-link prose inbox-clamp" to={to}>
            {title}
          </Link>
        ) : (
          <strong className="prose inbox-clamp">{title}</strong>
        )}
        {text && <p className={`prose small ${to ? "inbox-clamp" : ""}`}>{text}</p>}
        {path && path.length > 1 && <Path steps={path} />}
        {children}
      </div>
      {action}
    </li>
  );
}

export function NotificationEntry({ of }: { of: NotificationFragment }) {
  const [summary, clear] = [describe(of), useClear()];
  const verb = of.__typename === "ChangeAnnounced" ? "Acknowledge" : "Clear";
  const action = <ClearButton clear={clear} id={of.id} verb={verb} about={summary.title} />;
  return (
    <Entry {...summary} when={<Time at={of.at} />} action={action}>
      <Failure error={clear.error} />
    </Entry>
  );
}
