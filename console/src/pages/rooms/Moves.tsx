import { useState } from "react";
import type { TalkFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, Time } from "@/ui/marks";
import { numbered } from "./record";

const DEEDS: Record<string, string> = {
  PREFERENCES: "sealed their preferences",
  DELEGATE: "appointed a delegate",
  OFFER: "offered",
  ACCEPT: "accepted",
  REJECT: "rejected",
  TIMEOUT: "missed the deadline",
};

const STEP = 8;

export function Moves({ talk }: { talk: TalkFragment }) {
  const [limit, setLimit] = useState(STEP);
  const moves = numbered(talk).reverse();
  if (moves.length === 0) return null;
  return (
    <Card title="Moves" lead="Newest first.">
      <ol className="list">
        {moves.slice(0, limit).map(({ place, seats, kind, number, byDelegate, choices, reason, at }) => (
          <li key={place}>
            <div className="row spread">
              <span>
                <strong>{seats.join(", ")}</strong> {DEEDS[kind] ?? kind}
                {number > 0 ? ` proposal ${number}` : kind === "OFFER" && " a plan"}{" "}
                {byDelegate && <Badge>By delegate</Badge>}
              </span>
              <span className="muted small">
                <Time at={at} />
              </span>
            </div>
            {choices && (
              <p className="prose muted small">{choices.map((one) => `${one.issue}: ${one.option}`).join("; ")}</p>
            )}
            {reason && <p className="prose muted">“{reason}”</p>}
          </li>
        ))}
      </ol>
      {moves.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 4)}>
          Show earlier moves
        </Button>
      )}
    </Card>
  );
}
