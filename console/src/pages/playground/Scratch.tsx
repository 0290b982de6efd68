import { Play } from "lucide-react";
import { useEffect } from "react";
import { useQuery } from "@/api/hooks";
import { useKept } from "@/api/kept";
import { graphql } from "@/generated";
import type { RecordedWorkFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { compact, duration } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Stats, type Tone } from "@/ui/marks";
import { Loaded } from "@/ui/states";
import type { Agent } from "./agents";

graphql(`
  fragment RecordedWork on Memory {
    id solution effortMinutes attempts tokens
    lessons { id kind text }
  }
`);

const RECORD = graphql(`
  query RecordedDeadEnds($externalId: String!) {
    imported(externalIds: [$externalId]) {
      memory {
        ...RecordedWork
        supersedes { ...RecordedWork supersedes { ...RecordedWork } }
      }
    }
  }
`);

const BEAT_MS = 900;

export function Scratch({ agent }: { agent: Agent }) {
  // How many beats of the replay have been shown: none until it is started.
  const [shown, setShown] = useKept(`playground-replay:${agent.slug}`, 0);
  const query = useQuery(RECORD, { externalId: agent.solvedBy }, { enabled: shown > 0 });
  return (
    <Card
      title="Without Mycelium"
      lead="A replay of what it cost the first time."
      actions={
        <Button onClick={() => setShown(1)}>
          <Play /> From scratch
        </Button>
      }
    >
      {shown > 0 && (
        <Loaded query={query}>
          {({ imported }) => {
            const fix = imported[0]?.memory;
            if (!fix) return <p className="muted">The record of this problem has been forgotten.</p>;
            const fixes = [...fix.supersedes.flatMap((old) => [...old.supersedes, old]), fix];
            return <Replay fixes={fixes} shown={shown} setShown={setShown} />;
          }}
        </Loaded>
      )}
    </Card>
  );
}

interface Beat {
  id: string;
  label: string;
  tone: Tone;
  text: string;
  /** The recorded effort. Only a fix's step has one, and it includes that fix's dead ends. */
  cost?: RecordedWorkFragment;
}

interface ReplayProps {
  fixes: RecordedWorkFragment[];
  shown: number;
  setShown: (beats: number) => void;
}

function Replay({ fixes, shown, setShown }: ReplayProps) {
  const beats = fixes.flatMap((fix): Beat[] => {
    const holds = fix === fixes.at(-1);
    // Not `Memory.deadEnds`, which would repeat the earlier fixes' dead ends that were already shown.
    const deadEnds = fix.lessons.filter(({ kind }) => kind === "DEAD_END");
    return [
      ...deadEnds.map(({ id, text }): Beat => ({ id, text, label: "Dead end", tone: "warn" })),
      {
        id: fix.id,
        text: fix.solution,
        label: holds ? "Solved" : "Broke later",
        tone: holds ? "good" : "bad",
        cost: fix,
      },
    ];
  });
  useEffect(() => {
    if (shown >= beats.length) return;
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return setShown(beats.length);
    const timer = setTimeout(() => setShown(shown + 1), BEAT_MS);
    return () => clearTimeout(timer);
  }, [shown, setShown, beats.length]);

  const past = beats.slice(0, shown);
  const total = (of: "effortMinutes" | "tokens" | "attempts") =>
    past.reduce((sum, { cost }) => sum + (cost?.[of] ?? 0), 0);
  return (
    <>
      <Stats
        of={{ Time: duration(total("effortMinutes")), Tokens: compact(total("tokens")), Tries: total("attempts") }}
      />
      <ol className="list playground-beats" aria-live="polite">
        {past.map(({ id, label, tone, text, cost }) => (
          <li key={id} className="stack tight">
            <div className="row spread">
              <Badge tone={tone}>{label}</Badge>
              {cost && (
                <span className="muted small">
                  {duration(cost.effortMinutes ?? 0)}, {compact(cost.tokens ?? 0)} tokens
                </span>
              )}
            </div>
            <p className="prose">{text}</p>
          </li>
        ))}
      </ol>
    </>
  );
}
