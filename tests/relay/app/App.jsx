// A list of memories that loads more on request, and the org's activity as it happens.
import { useMemo } from "react";
import {
  graphql,
  useFragment,
  useLazyLoadQuery,
  usePaginationFragment,
  useRefetchableFragment,
  useSubscription,
} from "react-relay";

export function App() {
  const data = useLazyLoadQuery(
    graphql`
      query AppQuery {
        ...AppMemories
        ...AppActivity
      }
    `,
    {},
  );
  return (
    <main>
      <Memories query={data} />
      <Activity query={data} />
    </main>
  );
}

// Pages a list of the root.
function Memories({ query }) {
  const { data, hasNext, loadNext } = usePaginationFragment(
    graphql`
      fragment AppMemories on Query
      @argumentDefinitions(first: { type: "Int", defaultValue: 2 }, after: { type: "String" })
      @refetchable(queryName: "AppMemoriesQuery") {
        memories(first: $first, after: $after) @connection(key: "App_memories") {
          edges { node { id ...AppMemory } }
        }
      }
    `,
    query,
  );
  return (
    <section>
      {data.memories.edges.map(({ node }) => <Memory key={node.id} memory={node} />)}
      {hasNext && <button onClick={() => loadNext(2)}>More memories</button>}
    </section>
  );
}

// Refetches one object, through `node`.
function Memory({ memory }) {
  const [data, refetch] = useRefetchableFragment(
    graphql`
      fragment AppMemory on Memory @refetchable(queryName: "AppMemoryQuery") {
        title
        solution
        author { name }
        ...AppReports
      }
    `,
    memory,
  );
  return (
    <article>
      <h2>{`${data.title}, by ${data.author.name}`}</h2>
      <p>{data.solution}</p>
      <Reports memory={data} />
      <button onClick={() => refetch({}, { fetchPolicy: "network-only" })}>Refresh</button>
    </article>
  );
}

// Pages a list inside an object, also through `node`.
function Reports({ memory }) {
  const { data, hasNext, loadNext } = usePaginationFragment(
    graphql`
      fragment AppReports on Memory
      @argumentDefinitions(first: { type: "Int", defaultValue: 1 }, after: { type: "String" })
      @refetchable(queryName: "AppReportsQuery") {
        reports(first: $first, after: $after) @connection(key: "App_reports") {
          edges { node { id note } }
        }
      }
    `,
    memory,
  );
  return (
    <div>
      {data.reports.edges.map(({ node }) => <blockquote key={node.id}>{node.note}</blockquote>)}
      {hasNext && <button onClick={() => loadNext(10)}>More reports</button>}
    </div>
  );
}

const followActivity = graphql`
  subscription AppActivitySubscription($after: String, $lists: [ID!]!) {
    activity(after: $after) @prependNode(connections: $lists, edgeTypeName: "ActivityEdge") {
      kind
      person { name }
      memory { title }
    }
  }
`;

// Subscribes from the newest item that it has, so it misses nothing. A memory in an item updates the list above.
function Activity({ query }) {
  const { activity } = useFragment(
    graphql`
      fragment AppActivity on Query {
        activity(first: 1) @connection(key: "App_activity") {
          __id
          pageInfo { startCursor }
          edges { node { id kind person { name } } }
        }
      }
    `,
    query,
  );
  const [list, after] = [activity.__id, activity.pageInfo.startCursor];
  useSubscription(useMemo(() => ({ subscription: followActivity, variables: { after, lists: [list] } }), [after, list]));
  return <ul>{activity.edges.map(({ node }) => <li key={node.id}>{`${node.kind} by ${node.person.name}`}</li>)}</ul>;
}
