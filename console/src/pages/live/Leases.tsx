import { usePages } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Card } from "@/ui/layout";
import { Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";

const LEASES = graphql(`
  query Leases($after: String) {
    leases(first: 8, after: $after) {
      nodes { id patterns reason expiresAt person { name } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const RELEASE = graphql(`
  mutation ReleaseLease($input: ReleaseLeaseInput!) {
    releaseLease(input: $input) { receipt { ...Verdict } }
  }
`);

export function Leases() {
  const [viewer, pages] = [useViewer(), usePages(LEASES, {}, (result) => result.leases)];
  return (
    <Card title="Leases in force">
      <Loaded query={pages}>
        {(leases) =>
          leases.length ? (
            <ul className="list small">
              {leases.map(({ id, patterns, reason, expiresAt, person }) => (
                <li key={id} className="stack tight">
                  <div className="row spread">
                    <Person name={person.name} />
                    {viewer.canWrite && (viewer.isAdmin || person.name === viewer.name) && (
                      <Action
                        title="Release the lease"
                        verb="Release"
                        lead="Other agents will no longer be told to keep off these files."
                        send={() => write(RELEASE, { input: { leaseId: id } })}
                      />
                    )}
                  </div>
                  <p className="prose">{patterns.join(", ")}</p>
                  <p className="prose muted">
                    {reason && `${reason} · `}ends <Time at={expiresAt} />
                  </p>
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted small">No agent has claimed any files.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
