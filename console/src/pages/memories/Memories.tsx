import { SearchX } from "lucide-react";
import { useMemo } from "react";
import { Link, useSearchParams } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { SaveButton } from "@/pages/recall/Recent";
import { Field } from "@/ui/controls";
import { count } from "@/ui/format";
import { Card, Page } from "@/ui/layout";
import { Empty, Loaded, More } from "@/ui/states";
import { FilterForm } from "./FilterForm";
import { asParams, asVariables, type Filters, readFilters } from "./filters";
import { Row } from "./Row";
import "./memories.css";

const MEMORIES = graphql(`
  query Memories(
    $status: MemoryStatus, $kind: MemoryKind, $freshness: MemoryFreshness, $author: String, $component: String,
    $project: String, $file: String, $since: DateTime, $until: DateTime, $order: Order!, $after: String
  ) {
    memories(
      first: 25, status: $status, kind: $kind, freshness: $freshness, author: $author, component: $component,
      project: $project, file: $file, since: $since, until: $until, order: $order, after: $after
    ) {
      nodes { ...MemoryRow }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

// Apart from the pages, because counting a large org takes longer than listing it, and is needed only once.
const TOTAL = graphql(`
  query MemoriesTotal(
    $status: MemoryStatus, $kind: MemoryKind, $freshness: MemoryFreshness, $author: String, $component: String,
    $project: String, $file: String, $since: DateTime, $until: DateTime
  ) {
    memories(
      first: 0, status: $status, kind: $kind, freshness: $freshness, author: $author, component: $component,
      project: $project, file: $file, since: $since, until: $until
    ) { totalCount }
  }
`);

export default function Memories() {
  const [params, setParams] = useSearchParams();
  const filters = useMemo(() => readFilters(params), [params]);
  const variables = asVariables(filters);
  const isFiltered = Object.values(variables).some(Boolean);
  const order = filters.order === "oldest" ? "OLDEST_FIRST" : "NEWEST_FIRST";
  const total = useQuery(TOTAL, variables, { quiet: true }).data?.memories.totalCount;
  const pages = usePages(MEMORIES, { ...variables, order }, (result) => result.memories);
  const show = (wanted: Partial<Filters>) => {
    const next = asParams(wanted);
    setParams(next, { replace: next.toString() === params.toString() });
  };

  return (
    <Page
      title="Memories"
      lead={
        <>
          Everything that your org has learned, and that you may see. To search by meaning, use{" "}
          <Link to="/recall">Recall</Link>.
        </>
      }
      actions={<SaveButton />}
    >
      <Card>
        <FilterForm filters={filters} onChange={show} />
      </Card>
      <Card>
        <div className="row spread">
          <h2 aria-live="polite">{total === undefined ? "Results" : count(total, "memory", "memories")}</h2>
          <Field label="Order" hideLabel>
            <select value={filters.order} onChange={(event) => show({ ...filters, order: event.target.value })}>
              <option value="">Newest first</option>
              <option value="oldest">Oldest first</option>
            </select>
          </Field>
        </div>
        <Loaded query={pages}>
          {(memories) =>
            memories.length ? (
              <ul className="list" aria-label="Memories">
                {memories.map((memory) => (
                  <Row key={memory.id} memory={memory} file={variables.file} />
                ))}
              </ul>
            ) : (
              <Nothing isFiltered={isFiltered} filters={filters} />
            )
          }
        </Loaded>
        <More pages={pages} />
      </Card>
    </Page>
  );
}

function Nothing({ isFiltered, filters: { project, file } }: { isFiltered: boolean; filters: Filters }) {
  return isFiltered ? (
    <Empty icon={SearchX} title="No memory passes these filters">
      Loosen one, or <Link to="/memories">show all memories</Link>.
      {file && (
        <p>
          A file needs its whole path.{" "}
          <Link to={`/files?${new URLSearchParams({ ...(project && { project }), search: file })}`}>
            Find it by a part
          </Link>
        </p>
      )}
    </Empty>
  ) : (
    <Empty title="Nothing is remembered yet">
      Agents save what they solve. <code>mycelium init</code> imports a repository's past fixes.
    </Empty>
  );
}
