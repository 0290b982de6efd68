import { Link } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import type { WorksInFileQuery } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { words } from "@/ui/format";
import { Card, Section } from "@/ui/layout";
import { Badge, Person, Simulated, Time } from "@/ui/marks";
import { Loaded } from "@/ui/states";
import type { InFile } from "./File";
import { List, None } from "./List";

const WORKS = graphql(`
  query WorksInFile($project: String!, $file: String!, $after: String) {
    works(project: $project, file: $file, first: 10, after: $after) {
      nodes {
        id label branch activeAt visibility person { name } pullRequest { url } session { task live simulated }
        files { path blocks { firstLine lastLine symbol } }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const USERS = graphql(`
  query UsersOfFile($project: String!, $file: String!) {
    fileUsers(files: { project: $project, paths: [$file] }) {
      changing { file { id } session { id task simulated person { name } } }
      leases { id patterns reason expiresAt person { name } }
    }
  }
`);

const COLLISIONS = graphql(`
  query CollisionsInFile($project: String!, $file: String!, $after: String) {
    collisions(project: $project, file: $file, first: 5, after: $after) {
      nodes { id kind works { label } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const PLACES_SHOWN = 4;

export function Changing(place: InFile) {
  const works = usePages(WORKS, place, (result) => result.works);
  const collisions = usePages(COLLISIONS, place, (result) => result.collisions);
  const users = useQuery(USERS, place);
  // Those with a file are among the works. The others named this file, and report no changes.
  const sessions = users.data?.fileUsers.changing.flatMap((each) => (!each.file && each.session) || []);
  return (
    <Card title="Who is changing it" className="code-lists">
      <List pages={works} none={sessions?.length === 0 && <None>No live session or unmerged work changes it.</None>}>
        {(work) => <Work key={work.id} work={work} file={place.file} />}
      </List>
      <Loaded query={users}>
        {({ fileUsers: { leases } }) => (
          <>
            {Boolean(sessions?.length) && (
              <ul className="list">
                {sessions?.map((session) => (
                  <li key={session.id} className="stack tight small">
                    <span className="row">
                      <Person name={session.person.name} /> <Badge tone="good">Live</Badge>
                      <Simulated session={session} />
                    </span>
                    <span className="prose">{session.task}</span>
                  </li>
                ))}
              </ul>
            )}
            {leases.length > 0 && (
              <Section title="Leases">
                <ul className="list">
                  {leases.map((lease) => (
                    <li key={lease.id} className="stack tight small">
                      <span className="row">
                        <Person name={lease.person.name} />
                        <span className="muted">
                          ends <Time at={lease.expiresAt} />
                        </span>
                      </span>
                      <code className="prose">{lease.patterns.join(", ")}</code>
                      {lease.reason && <span className="prose">{lease.reason}</span>}
                    </li>
                  ))}
                </ul>
              </Section>
            )}
          </>
        )}
      </Loaded>
      {(collisions.error || Boolean(collisions.data?.length)) && (
        <Section title="Collisions">
          <List pages={collisions}>
            {({ id, kind, works }) => (
              <li key={id} className="small prose">
                <Badge tone={kind === "BREAKS" ? "bad" : "warn"}>{words(kind)}</Badge>{" "}
                <Link to="/live">{works.map((work) => work.label).join(" and ")}</Link>
              </li>
            )}
          </List>
        </Section>
      )}
    </Card>
  );
}

function Work({ work, file }: { work: WorksInFileQuery["works"]["nodes"][number]; file: string }) {
  const { session, pullRequest } = work;
  const blocks = work.files.find((each) => each.path === file)?.blocks ?? [];
  const lines = ({ firstLine, lastLine }: (typeof blocks)[number]) =>
    lastLine > firstLine ? `lines ${firstLine}–${lastLine}` : `line ${firstLine}`;
  const places = [...new Set(blocks.map((block) => block.symbol ?? lines(block)))];
  const more = places.length - PLACES_SHOWN;
  return (
    <li className="stack tight small">
      <span className="row">
        {pullRequest ? (
          <a href={pullRequest.url} target="_blank" rel="noreferrer">
            {work.label}
          </a>
        ) : (
          <Person name={work.person?.name ?? "someone"} />
        )}
        {work.branch && <span className="chip">{work.branch}</span>}
        {session?.live ? <Badge tone="good">Live</Badge> : !pullRequest && <Badge>Not merged</Badge>}
        <Simulated session={session} />
        <Restricted of={work} />
      </span>
      {session && <span className="prose">{session.task}</span>}
      <span className="muted prose">
        {places.length > 0 && `In ${places.slice(0, PLACES_SHOWN).join(", ")}${more > 0 ? ` and ${more} more` : ""} · `}
        <Time at={work.activeAt} />
      </span>
    </li>
  );
}
