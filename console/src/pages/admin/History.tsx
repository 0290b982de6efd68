import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { Shortened } from "./Shortened";

const HISTORY = graphql(`
  query ChangesToTheOrg($after: String) {
    org {
      history(first: 5, after: $after) {
        nodes { id at person { name } differences { summary } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

/** It has the values from before each change, such as the dependencies that retiring a component removed. */
export function History() {
  const pages = usePages(HISTORY, {}, ({ org }) => org.history);
  return (
    <Card title="Recent changes">
      <Loaded query={pages}>
        {(changes) =>
          changes.length === 0 ? (
            <p className="muted small">Nothing has changed since the org was created.</p>
          ) : (
            <ul className="list small" aria-label="Recent changes">
              {changes.map(({ id, at, person, differences }) => (
                <li key={id} className="stack tight">
                  <div className="row spread muted">
                    <Person name={person.name} /> <Time at={at} />
                  </div>
                  <Shortened className="stack tight prose" most={3} of={differences.map((each) => each.summary)} />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}
