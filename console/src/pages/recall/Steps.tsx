import { Ban, ListOrdered, type LucideIcon, Redo2, ScanSearch, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { graphql } from "@/generated";
import type { FoundFragment } from "@/generated/graphql";
import { Inherited } from "@/pages/memory/Inherited";
import { Solution } from "@/pages/memory/Solution";
import { count, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { isWeak, Match } from "@/ui/Match";
import { MemoryLink, Person, Status, Time, type Tone } from "@/ui/marks";
import { Rank } from "./Rank";

graphql(`
  fragment Found on Hit {
    match relevance score
    parts { semantic lexical exact learned crowding trust effort reuse component }
    skipped {
      reason
      memory { id kind title expired solution status createdAt author { name } }
    }
    memory {
      id kind title expired solution status freshness createdAt effortMinutes reuseCount
      visibility visibleToTeam { name }
      confidence { value }
      author { name }
      team { name }
      ...DeadEnds
    }
  }
`);

/** Strips the answer's title from a skip reason, because the page already shows it. */
const why = (reason: string, answer: string) => reason.replace(`Superseded by “${answer}”: `, "");

function found(all: number, weak: number): string {
  if (weak === all) return `Found ${count(weak, "problem")}, only loosely alike`;
  return `Found ${count(all - weak, "similar problem")}${weak ? `, and ${weak} loosely alike` : ""}`;
}

export function Steps({ hit, hits }: { hit: FoundFragment; hits: FoundFragment[] }) {
  const { memory } = hit;
  const reached = hits.flatMap(({ match, skipped, memory }) =>
    [...skipped.map((skip) => skip.memory), memory].map(({ id, title, expired }) => ({ id, title, expired, match })),
  );
  const similar = reached.filter((each, place) => reached.findIndex(({ id }) => id === each.id) === place);
  const skipped = [...hit.skipped].sort((a, b) => a.memory.createdAt.localeCompare(b.memory.createdAt));
  const deadEnds = [
    ...memory.deadEnds,
    ...memory.failedAttempts.map(({ id, approach, error, memory }) => ({
      id,
      memory,
      text: error ? `${approach}: ${error}` : approach,
    })),
  ];
  return (
    <Card title="How it was found">
      <ol className="recall-steps">
        <Step Icon={ScanSearch} tone="info" title={found(similar.length, similar.filter(isWeak).length)}>
          <ul className="recall-lines small">
            {similar.map((each) => (
              <li key={each.id}>
                <MemoryLink memory={each} /> <Match of={each} />
              </li>
            ))}
          </ul>
        </Step>
        <Step
          Icon={Redo2}
          tone={skipped.length ? "bad" : "plain"}
          title={
            skipped.length ? `Skipped ${count(skipped.length, "replaced fix", "replaced fixes")}` : "No fix to skip"
          }
        >
          {skipped.map(({ memory: old, reason }) => (
            <div key={old.id} className="recall-skipped small">
              <s>
                <Solution of={old} className="recall-clamp" />
              </s>
              <span className="row muted">
                by {old.author.name} <Status of={old.status} />
              </span>
              <p className="prose">
                <strong>Why:</strong> {why(reason, memory.title)}
              </p>
            </div>
          ))}
        </Step>
        <Step Icon={UserCheck} tone="good" title="Who solved it">
          <p className="small">
            <Person name={memory.author.name} />
            {memory.team && ` of ${memory.team.name}`}, <Time at={memory.createdAt} />
            {memory.effortMinutes ? `, in ${duration(memory.effortMinutes)}` : ""}.{" "}
            {memory.reuseCount > 0 && `It has since worked for ${count(memory.reuseCount, "other")}.`}
          </p>
        </Step>
        <Step
          Icon={Ban}
          tone={deadEnds.length ? "warn" : "plain"}
          title={deadEnds.length ? `${count(deadEnds.length, "dead end")} to avoid` : "No dead ends on record"}
        >
          {deadEnds.map(({ id, text, memory: source }) => (
            <div key={id}>
              <p className="prose small recall-clamp">{text}</p>
              <Inherited from={source} by={memory} />
            </div>
          ))}
        </Step>
        <Step Icon={ListOrdered} tone="good" title={`Ranked ${hits.indexOf(hit) + 1} of ${hits.length}`}>
          <Rank hit={hit} hits={hits} />
        </Step>
      </ol>
    </Card>
  );
}

function Step({ Icon, tone, title, children }: { Icon: LucideIcon; tone: Tone; title: string; children: ReactNode }) {
  return (
    <li>
      <span className={`recall-mark ${tone}`}>
        <Icon />
      </span>
      <h3>{title}</h3>
      <div className="stack tight">{children}</div>
    </li>
  );
}
