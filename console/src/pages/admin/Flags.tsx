import { Flag } from "lucide-react";
import { useState } from "react";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { FlaggedMemoriesQuery } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field } from "@/ui/controls";
import { FormDialog } from "@/ui/FormDialog";
import { Card } from "@/ui/layout";
import { Badge, MemoryLink, Person, Time } from "@/ui/marks";
import { Callout, Empty, Loaded, More } from "@/ui/states";
import { forget } from "../memory/forget";
import { useFilter } from "./Filter";

const FLAGS = graphql(`
  query FlaggedMemories($resolved: Boolean!, $after: String) {
    flags(first: 20, resolved: $resolved, after: $after) {
      nodes {
        id reason at person { name }
        resolvedAt resolution resolvedBy { name }
        memory { id title expired visibility problem solution author { name } lessons { id text } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const OPENS = graphql(`
  query MayIOpenAMemory($id: ID!) {
    memory(id: $id) { id }
  }
`);

const RESOLVE = graphql(`
  mutation ResolveAFlag($input: ResolveFlagInput!) {
    resolveFlag(input: $input) { receipt { ...Verdict } }
  }
`);

export function Flags() {
  const [shown, filter] = useFilter("Open", "Resolved");
  const pages = usePages(FLAGS, { resolved: shown === "Resolved" }, (result) => result.flags);
  // The dialog is kept outside the list, which drops a flag as soon as another admin resolves it.
  const [resolving, setResolving] = useState<string>();
  return (
    <Card
      title="Flagged memories"
      lead="While a flag is open, admins can read its memory, even a private one."
      actions={filter}
    >
      <Loaded query={pages}>
        {(flags) =>
          flags.length === 0 ? (
            <Empty icon={Flag} title={`No ${shown.toLowerCase()} flags`}>
              Anyone can flag a memory from its page, if it is harmful or holds a secret.
            </Empty>
          ) : (
            <ul className="list" aria-label="Flags">
              {flags.map((flag) => (
                <Flagged key={flag.id} {...flag} onResolve={() => setResolving(flag.id)} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
      {resolving && (
        <FormDialog
          verb="Resolve"
          title="Resolve the flag"
          lead="The flag is closed, and the memory stays as it is."
          keep={`resolve:${resolving}`}
          send={(value) => write(RESOLVE, { input: { flagId: resolving, resolution: value("resolution") || null } })}
          onClose={() => setResolving(undefined)}
        >
          <Field label="What you decided" hint="Optional. The person who flagged it can read this.">
            <textarea name="resolution" rows={3} />
          </Field>
        </FormDialog>
      )}
    </Card>
  );
}

type Props = FlaggedMemoriesQuery["flags"]["nodes"][number] & { onResolve: () => void };

/** A flag lets an admin read a hidden memory here, but not open its page. */
function Title({ memory }: { memory: NonNullable<Props["memory"]> }) {
  const isHidden = memory.visibility !== "ORG";
  const own = useQuery(OPENS, { id: memory.id }, { enabled: isHidden, once: true, quiet: true });
  if (!isHidden || own.data?.memory) return <MemoryLink memory={memory} />;
  return (
    <>
      {memory.title} {own.data && <Badge>You can read it only here</Badge>}
    </>
  );
}

function Flagged({ memory, reason, at, person, onResolve, ...end }: Props) {
  const { isAdmin } = useViewer();
  return (
    <li className="stack tight">
      <div className="row spread">
        <h3 className="prose">{memory ? <Title memory={memory} /> : "A memory that you cannot see"}</h3>
        {isAdmin && !end.resolvedAt && (
          <div className="row">
            <Button small aria-label="Resolve the flag" onClick={onResolve}>
              Resolve
            </Button>
            {memory && (
              <Action
                danger
                verb="Forget"
                title="Forget the memory"
                lead="Its text, history, lessons, outcomes and flags are deleted. This cannot be undone."
                send={() => forget(memory.id)}
              >
                <strong className="prose">{memory.title}</strong>
              </Action>
            )}
          </div>
        )}
      </div>
      <Callout tone={end.resolvedAt ? "plain" : "warn"}>
        <p className="prose">{reason}</p>
        <p className="small">
          Flagged by {person.name} <Time at={at} />
        </p>
      </Callout>
      {end.resolvedAt && (
        <Callout tone="good">
          <p className="prose">{end.resolution}</p>
          <p className="small">
            Resolved by {end.resolvedBy?.name} <Time at={end.resolvedAt} />
          </p>
        </Callout>
      )}
      {memory && (
        <details>
          <summary className="small">Read the memory</summary>
          <div className="stack tight admin-memory">
            <Person name={memory.author.name} />
            <h4>Problem</h4>
            <p className="prose">{memory.problem}</p>
            <h4>Solution</h4>
            <p className="prose">{memory.solution}</p>
            {memory.lessons.length > 0 && <h4>Lessons</h4>}
            {memory.lessons.map((lesson) => (
              <p key={lesson.id} className="prose">
                {lesson.text}
              </p>
            ))}
          </div>
        </details>
      )}
    </li>
  );
}
