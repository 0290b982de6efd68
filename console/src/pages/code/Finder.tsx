import { FileSearch } from "lucide-react";
import { useEffect, useState } from "react";
import { useNavigate, useSearchParams } from "react-router";
import { usePages, useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Field, Form } from "@/ui/controls";
import { FileLink, filePath } from "@/ui/FileLink";
import { count } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Time } from "@/ui/marks";
import { Empty, Loaded } from "@/ui/states";
import { List } from "./List";

// A repository needs no import to have anchors, so those of recent work and memories are offered too.
const PROJECTS = graphql(`
  query ProjectsWithCode {
    works(first: 100) { nodes { project } }
    memories(first: 50) { nodes { project } }
    repositories(first: 500) { nodes { project } }
  }
`);

const FILES = graphql(`
  query FindFiles($project: String!, $search: String, $after: String) {
    files(project: $project, pathContains: $search, first: 25, after: $after) {
      nodes { project path memories works at }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const TYPING_PAUSE_MS = 250;

export function Finder() {
  const projects = useQuery(PROJECTS, {}, { once: true });
  return (
    <Loaded query={projects}>
      {({ works, memories, repositories }) => {
        const all = [...works.nodes, ...memories.nodes, ...repositories.nodes].flatMap((each) => each.project ?? []);
        return <Search known={[...new Set(all)]} />;
      }}
    </Loaded>
  );
}

/** The address holds the search, so that Back returns to it. `known` starts with the busiest repository. */
function Search({ known }: { known: string[] }) {
  const [navigate, [address, setAddress]] = [useNavigate(), useSearchParams()];
  const project = address.get("project") ?? known[0] ?? "";
  const search = address.get("search") ?? address.get("path") ?? "";
  const [typed, setTyped] = useState<{ project: string; search: string }>();
  const shown = typed ?? { project, search };
  const [isOther, setOther] = useState(!known.includes(project));

  useEffect(() => {
    if (!typed) return;
    if (typed.project === project && typed.search === search) return setTyped(undefined);
    const timer = setTimeout(() => setAddress(typed, { replace: true }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed, project, search, setAddress]);

  const enabled = Boolean(project.trim());
  const files = usePages(FILES, { project, search }, (result) => result.files, { enabled, keep: true });
  const [only, ...others] = (!typed && !files.isPlaceholderData && files.data) || [];
  return (
    <Card>
      <Form
        className="code-filters"
        onSubmit={() => only && !others.length && navigate(filePath(only.project, only.path))}
      >
        {known.length > 0 && (
          <Field label="Repository">
            <select
              value={isOther || !known.includes(shown.project) ? "" : shown.project}
              onChange={({ target }) => {
                setOther(!target.value);
                setTyped({ ...shown, project: target.value });
              }}
            >
              {[...known].sort().map((each) => (
                <option key={each}>{each}</option>
              ))}
              <option value="">Another repository…</option>
            </select>
          </Field>
        )}
        {(isOther || !known.includes(shown.project)) && (
          <Field label="Repository's address">
            <input
              value={shown.project}
              placeholder="github.com/acme/shop"
              onChange={({ target }) => setTyped({ ...shown, project: target.value })}
            />
          </Field>
        )}
        <Field label="Path">
          <input
            type="search"
            value={shown.search}
            placeholder="Its start, or any part of it"
            onChange={({ target }) => setTyped({ ...shown, search: target.value })}
          />
        </Field>
        <button type="submit" hidden />
      </Form>
      {enabled ? (
        <List pages={files} none={<NoFile project={project} search={search.trim()} />}>
          {(file) => (
            <li key={file.path} className="row spread">
              <FileLink project={file.project} path={file.path} />
              <span className="row muted small">
                {file.works > 0 && <Badge tone="info">{count(file.works, "unmerged change")}</Badge>}
                {file.memories > 0 && <Badge>{count(file.memories, "memory", "memories")}</Badge>}
                <Time at={file.at} />
              </span>
            </li>
          )}
        </List>
      ) : (
        <Empty icon={FileSearch} title="Name a repository">
          Its files appear once you run <code>mycelium init</code> in a clone, or an agent saves a fix there.
        </Empty>
      )}
    </Card>
  );
}

function NoFile({ project, search }: { project: string; search: string }) {
  return (
    <Empty icon={FileSearch} title="No such file has memories or unmerged changes">
      {search ? (
        <>
          If that is a whole path, it may still be leased or in use: <FileLink project={project} path={search} />
        </>
      ) : (
        <>
          <code>mycelium import git</code> ties a repository's fixes and reverts to their files.
        </>
      )}
    </Empty>
  );
}
