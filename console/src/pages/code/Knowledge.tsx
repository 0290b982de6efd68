import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { MemoriesInFileQuery } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { Freshness } from "@/ui/Freshness";
import { Card } from "@/ui/layout";
import { Badge, MemoryLink, Person, Status, Time } from "@/ui/marks";
import type { InFile } from "./File";
import { List, None } from "./List";
import { Excerpt, Subject } from "./Subject";

const MEMORIES = graphql(`
  query MemoriesInFile($project: String!, $file: String!, $after: String) {
    memories(project: $project, file: $file, first: 10, after: $after) {
      nodes {
        ...NamedMemory status freshness createdAt visibility visibleToTeam { name } author { name }
        supersededBy { ...NamedMemory }
        anchors { path symbols deadEnd }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const FAILED = graphql(`
  query FailedInFile($project: String!, $file: String!, $after: String) {
    memories(project: $project, file: $file, status: FAILED, first: 5, after: $after) {
      nodes {
        ...NamedMemory visibility visibleToTeam { name } source { kind }
        confidence { failures { reverted note at person { name } } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const ATTEMPTS = graphql(`
  query AttemptsInFile($project: String!, $file: String!, $after: String) {
    attempts(project: $project, file: $file, result: FAILED, first: 5, after: $after) {
      nodes { ...NamedAttempt at visibility visibleToTeam { name } person { name } memory { ...NamedMemory } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const OVERRIDES = graphql(`
  query OverridesInFile($project: String!, $file: String!, $after: String) {
    overrides(project: $project, file: $file, first: 5, after: $after) {
      nodes {
        subjectId kind reason at visibility visibleToTeam { name }
        person { name } memory { ...NamedMemory } attempt { ...NamedAttempt }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const SYMBOLS_SHOWN = 4;

export function Memories(place: InFile) {
  const pages = usePages(MEMORIES, place, (result) => result.memories);
  return (
    <Card title="Memories">
      <List pages={pages} none={<None>No memory is anchored in this file.</None>}>
        {(memory) => <Memory key={memory.id} memory={memory} file={place.file} />}
      </List>
    </Card>
  );
}

function Memory({ memory, file }: { memory: MemoriesInFileQuery["memories"]["nodes"][number]; file: string }) {
  const here = memory.anchors.filter((anchor) => anchor.path === file);
  const symbols = [...new Set(here.flatMap((anchor) => anchor.symbols))];
  const [successor] = memory.supersededBy;
  return (
    <li className="stack tight">
      <MemoryLink memory={memory} />
      <span className="row small">
        <Status of={memory.status} />
        {/* A failed change's code is meant to be gone. */}
        {memory.status !== "FAILED" && <Freshness of={memory.freshness} />}
        {here.some((anchor) => anchor.deadEnd) && <Badge tone="warn">Took back a change here</Badge>}
        <Restricted of={memory} />
        <Byline name={memory.author.name} at={memory.createdAt} />
        {symbols.slice(0, SYMBOLS_SHOWN).map((symbol) => (
          <code key={symbol} className="chip">
            {symbol}
          </code>
        ))}
      </span>
      {successor && (
        <span className="small">
          Superseded by <MemoryLink memory={successor} />
        </span>
      )}
    </li>
  );
}

export function Failures(place: InFile) {
  const memories = usePages(FAILED, place, (result) => result.memories);
  const attempts = usePages(ATTEMPTS, place, (result) => result.attempts);
  return (
    <Card title="Failed and reverted" className="code-lists">
      <List pages={memories} none={attempts.data?.length === 0 && <None>No change here is known to have failed.</None>}>
        {(memory) => {
          const { failures } = memory.confidence;
          const failure = failures.find((each) => each.reverted) ?? failures.at(-1);
          const rejected = memory.source?.kind === "REJECTED_PULL_REQUEST";
          return (
            <li key={memory.id} className="stack tight">
              <MemoryLink memory={memory} />
              {failure?.note && <Excerpt>{failure.note}</Excerpt>}
              <span className="row small">
                <Badge tone="bad">{rejected ? "Rejected" : failure?.reverted ? "Reverted" : "Failed"}</Badge>
                <Restricted of={memory} />
                {failure && <Byline name={failure.person.name} at={failure.at} />}
              </span>
            </li>
          );
        }}
      </List>
      <List pages={attempts}>
        {(attempt) => (
          <li key={attempt.id} className="stack tight">
            <Subject of={{ attempt }} />
            <span className="row small">
              <Badge tone="bad">Failed attempt</Badge>
              <Restricted of={attempt} />
              <Byline name={attempt.person.name} at={attempt.at} />
            </span>
            {attempt.memory && (
              <span className="small">
                Solved by <MemoryLink memory={attempt.memory} />
              </span>
            )}
          </li>
        )}
      </List>
    </Card>
  );
}

export function Overrides(place: InFile) {
  const pages = usePages(OVERRIDES, place, (result) => result.overrides);
  return (
    <Card title="Overrides">
      <List pages={pages} none={<None>No unmerged work goes against a warning on purpose.</None>}>
        {(override) => (
          <li key={`${override.subjectId} ${override.at}`} className="stack tight">
            <span className="row small">
              <Byline name={override.person.name} at={override.at} />
              <Restricted of={override} />
            </span>
            <Excerpt>{override.reason}</Excerpt>
            <span className="small prose">
              <span className="muted">{override.kind === "UNDOES_FIX" ? "Undoes" : "Repeats"}</span>{" "}
              {override.memory ? <MemoryLink memory={override.memory} /> : override.attempt?.approach}
            </span>
          </li>
        )}
      </List>
    </Card>
  );
}

function Byline({ name, at }: { name: string; at: string }) {
  return (
    <>
      <Person name={name} />
      <span className="muted">
        <Time at={at} />
      </span>
    </>
  );
}
