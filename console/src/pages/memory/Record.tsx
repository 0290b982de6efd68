import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { roomTitle } from "@/pages/rooms/place";
import { audienceOf } from "@/ui/Audience";
import { compact, count, duration, words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, ComponentLinks, Time } from "@/ui/marks";
import { roomPath } from "@/ui/paths";
import { Loaded, More } from "@/ui/states";
import { Inherited } from "./Inherited";

type Props = { memory: WholeMemoryFragment };

const TONES = { TIP: "good", PITFALL: "warn", DEAD_END: "bad" } as const;

export function Lessons({ memory }: Props) {
  const { failedAttempts } = memory;
  const own = memory.lessons.map((lesson) => ({ ...lesson, memory }));
  const lessons = [...own, ...memory.deadEnds.filter(({ id }) => !own.some((lesson) => lesson.id === id))];
  if (!lessons.length && !failedAttempts.length) return null;
  return (
    <Card title="Learned on the way">
      <ul className="list">
        {lessons.map(({ id, kind, text, memory: source }) => (
          <li key={id} className="stack tight">
            <p className="prose">
              <Badge tone={TONES[kind]}>{words(kind)}</Badge> {text}
            </p>
            <Inherited from={source} by={memory} />
          </li>
        ))}
        {failedAttempts.map(({ id, approach, error, memory: source }) => (
          <li key={id} className="stack tight">
            <p className="prose">
              <Badge tone="bad">Failed attempt</Badge> {approach}
            </p>
            {error && <pre>{error}</pre>}
            <Inherited from={source} by={memory} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

const REVISIONS = graphql(`
  query Revisions($id: ID!, $after: String) {
    memory(id: $id) {
      revisions(first: 20, after: $after) {
        nodes { problem solution reason replacedAt lessons { kind text } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

export function History({ memory: { id } }: Props) {
  const revisions = usePages(REVISIONS, { id }, ({ memory }) => memory?.revisions);
  return (
    <Card title="History" lead="What it said before each amendment.">
      <Loaded query={revisions}>
        {(all) => (
          <ul className="list">
            {all.map(({ replacedAt, reason, problem, solution, lessons }) => (
              <li key={replacedAt}>
                <details>
                  <summary>
                    Amended <Time at={replacedAt} />
                    {reason && `: ${reason}`}
                  </summary>
                  <pre>
                    {[problem, solution, ...lessons.map(({ kind, text }) => `${words(kind)}: ${text}`)].join("\n\n")}
                  </pre>
                </details>
              </li>
            ))}
          </ul>
        )}
      </Loaded>
      <More pages={revisions} />
    </Card>
  );
}

export function RoomLink({ memory: { room } }: Props) {
  if (!room) return null;
  return (
    <span>
      in the room <Link to={roomPath(room.name)}>{roomTitle(room.name, room.members)}</Link>
    </span>
  );
}

function Source({ of: { kind, name, url, issue, quotesOutsider } }: { of: NonNullable<Props["memory"]["source"]> }) {
  return (
    <>
      {kind !== "OTHER" && !name.toLowerCase().startsWith(words(kind).toLowerCase()) && `${words(kind)}: `}
      {url ? (
        <a href={url} target="_blank" rel="noreferrer">
          {name}
        </a>
      ) : (
        name
      )}
      {issue && `, for issue ${issue}`} {quotesOutsider && <Badge tone="warn">Quotes an outsider</Badge>}
    </>
  );
}

export function Facts({ memory }: Props) {
  const { source, effortMinutes, attempts, tokens } = memory;
  const effort = [
    effortMinutes && duration(effortMinutes),
    attempts && count(attempts, "try", "tries"),
    tokens && `${compact(tokens)} tokens`,
  ];
  const facts = {
    "Visible to": audienceOf(memory),
    "Author's team": memory.team?.name,
    Components: memory.components.length > 0 && (
      <span className="row">
        <ComponentLinks names={memory.components.map((each) => each.name)} />
      </span>
    ),
    Repository: memory.project,
    Category: memory.category,
    Environment: memory.environment.join(", "),
    Effort: effort.filter(Boolean).join(", "),
    "Reused by": memory.reuseCount > 0 && count(memory.reuseCount, "person", "people"),
    "Imported from": source && <Source of={source} />,
    Expiry: memory.expiresAt && <Time at={memory.expiresAt} />,
  };
  return (
    <Card title="Details">
      <dl className="memory-facts small">
        {Object.entries(facts).map(
          ([label, value]) =>
            value && (
              <div key={label}>
                <dt className="muted">{label}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Card>
  );
}
