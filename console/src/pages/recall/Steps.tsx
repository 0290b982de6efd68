import { Ban, ListOrdered, type LucideIcon, Redo2, ScanSearch, UserCheck } from "lucide-react";
import type { ReactNode } from "react";
import { graphql } from "@/generated";
import type { FoundFragment } from "@/generated/graphql";
import { count, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { MemoryLink, Person, Status, Time, type Tone } from "@/ui/marks";
import { Rank } from "./Rank";

graphql(`
  fragment Found on Hit {
    relevance score
    parts { semantic lexical exact learned trust effort reuse component }
    skipped {
      reason
      memory { id title solution status createdAt author { name } }
    }
    memory {
      id kind title solution status createdAt effortMinutes reuseCount
      confidence { value }
      author { name }
      team { name }
      deadEnds { id text }
      failedAttempts { id approach error }
    }
  }
`);

/** The answer is on the page, so its title need not be repeated in the reason. */
const why = (reason: string, answer: string) => reason.replace(`Superseded by “${answer}”: `, "");

export function Steps({ hit, hits }: { hit: FoundFragment; hits: FoundFragment[] }) {
  const { memory } = hit;
  const reached = hits.flatMap((each) => [...each.skipped.map((skip) => skip.memory), each.memory]);
  const similar = [...new Map(reached.map((each) => [each.id, each])).values()];
  const skipped = [...hit.skipped].sort((a, b) => a.memory.createdAt.localeCompare(b.memory.createdAt));
  const deadEnds = [
    ...memory.deadEnds,
    ...memory.failedAttempts.map(({ id, approach, error }) => ({
      id,
      text: error ? `${approach}: ${error}` : approach,
    })),
  ];
  return (
    <Card title="How it was found">
      <ol className="recall-steps">
        <Step Icon={ScanSearch} tone="info" title={`Found ${count(similar.length, "similar problem")}`}>
          <ul className="recall-lines small">
            {similar.map((each) => (
              <li key={each.id}>
                <MemoryLink memory={each} />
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
              <s className="prose recall-clamp">{old.solution}</s>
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
          {deadEnds.map(({ id, text }) => (
            <p key={id} className="prose small recall-clamp">
              {text}
            </p>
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
