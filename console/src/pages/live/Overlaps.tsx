import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";

const OVERLAPS = graphql(`
  query Overlaps($liveOnly: Boolean!, $mine: Boolean!, $after: String) {
    overlaps(liveOnly: $liveOnly, mine: $mine, first: 8, after: $after) {
      nodes { id reason foundAt sessions { id person { name } } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function Overlaps(filters: { liveOnly: boolean; mine: boolean }) {
  const pages = usePages(OVERLAPS, filters, (result) => result.overlaps);
  return (
    <Card title="Overlaps">
      <Loaded query={pages}>
        {(overlaps) =>
          overlaps.length ? (
            <ul className="list small">
              {overlaps.map(({ id, reason, foundAt, sessions }) => (
                <li key={id} className="stack tight">
                  <div className="row">
                    {sessions.map((session) => (
                      <Person key={session.id} name={session.person.name} />
                    ))}
                    <span className="muted">
                      <Time at={foundAt} />
                    </span>
                  </div>
                  <p className="prose muted">{reason}</p>
                </li>
              ))}
            </ul>
          ) : (
            <p className="muted small">No two of these sessions have similar tasks or need the same files.</p>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
