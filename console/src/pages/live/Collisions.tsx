import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { BreakKind, OpenCollisionsQuery } from "@/generated/graphql";
import { words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person, Simulated, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";

const COLLISIONS = graphql(`
  query OpenCollisions($after: String) {
    collisions(first: 8, after: $after) {
      nodes {
        id project at
        works { id label branch person { name } pullRequest { url } session { simulated } }
        findings { kind symbol how newName places { workId path firstLine lastLine } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

type Collision = OpenCollisionsQuery["collisions"]["nodes"][number];
type Finding = Collision["findings"][number];

const SHOWN = 3;
const BROKEN: Record<BreakKind, string> = {
  REMOVED: "is removed",
  RENAMED: "is renamed to",
  SIGNATURE: "has a new signature",
};

export function Collisions() {
  const pages = usePages(COLLISIONS, {}, (result) => result.collisions);
  return (
    <Card title="Collisions">
      <Loaded query={pages}>
        {(collisions) =>
          collisions.length ? (
            <ul className="list live-collisions">
              {collisions.map((collision) => (
                <Entry key={collision.id} of={collision} />
              ))}
            </ul>
          ) : (
            <p className="muted small">No unmerged work conflicts with or breaks other work.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Entry({ of }: { of: Collision }) {
  const more = of.findings.length - SHOWN;
  return (
    <li className="stack tight">
      {of.findings.slice(0, SHOWN).map((finding, index) => (
        <Sides key={index} finding={finding} works={of.works} />
      ))}
      <span className="row muted small">
        <span>
          {more > 0 && `${more} more · `}
          {of.project} · <Time at={of.at} />
        </span>
        <Simulated session={of.works.find((work) => work.session?.simulated)?.session} />
      </span>
    </li>
  );
}

function Sides({ finding, works }: { finding: Finding; works: Collision["works"] }) {
  const { kind, symbol, how, newName } = finding;
  // A conflict's places start with whoever reported last, so sort them to keep the rows still.
  const places = how ? finding.places : [...finding.places].sort((a, b) => a.workId.localeCompare(b.workId));
  return (
    <>
      <div className="row">
        <Badge tone={how ? "bad" : "warn"}>{words(kind)}</Badge>
        <span>
          {!how && `Both change the same place${symbol ? " in " : ""}`}
          {symbol && <code>{symbol}</code>} {how && BROKEN[how]} {newName && <code>{newName}</code>}
        </span>
      </div>
      {places.map(({ workId, path, firstLine, lastLine }, index) => {
        const work = works.find(({ id }) => id === workId);
        return (
          <div key={workId} className="row small">
            {work?.pullRequest ? (
              <a href={work.pullRequest.url} target="_blank" rel="noreferrer">
                {work.label}
              </a>
            ) : (
              <span className="row">
                <Person name={work?.person?.name ?? "someone"} />{" "}
                {work?.branch && <span className="chip">{work.branch}</span>}
              </span>
            )}{" "}
            <span className="muted">
              {how && index > 0 ? "uses it in" : "changes"} <code>{path}</code>,{" "}
              {lastLine > firstLine ? `lines\u00a0${firstLine}–${lastLine}` : `line\u00a0${firstLine}`}
            </span>
          </div>
        );
      })}
    </>
  );
}
