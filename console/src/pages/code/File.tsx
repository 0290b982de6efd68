import { useEffect, useRef } from "react";
import { Link } from "react-router";
import { useQuery } from "@/api/hooks";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Loaded } from "@/ui/states";
import { Changing } from "./Changing";
import { Failures, Memories, Overrides } from "./Knowledge";
import { None } from "./List";
import { WarningList } from "./WarningList";

// It fails for a path that no file can have, which is then said once and not in every card.
const READABLE = graphql(`
  query FileIsReadable($project: String!, $file: String!) {
    overrides(project: $project, file: $file, first: 0) { pageInfo { hasNextPage } }
  }
`);

export type InFile = { project: string; file: string };

export function File(place: InFile) {
  const { project, file } = place;
  const readable = useQuery(READABLE, place);
  const heading = useRef<HTMLHeadingElement>(null);
  // The link that led here is gone, so the keyboard would otherwise start again from the top of the document.
  useEffect(() => {
    scrollTo(0, 0);
    heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <>
      <div className="stack tight">
        <h2 className="code-path" ref={heading} tabIndex={-1}>
          {file}
        </h2>
        <p className="muted small prose">
          In {project} · <Link to={`/files?${new URLSearchParams({ project })}`}>Find another file</Link>
        </p>
      </div>
      <Loaded query={readable}>
        {() => (
          <>
            <div className="split">
              <div className="stack">
                <Memories {...place} />
                <Failures {...place} />
              </div>
              <div className="stack">
                <Changing {...place} />
                <Overrides {...place} />
              </div>
            </div>
            <Card
              title="Warnings given here"
              actions={
                <Link className="small" to={`/warnings?${new URLSearchParams({ project, path: file })}`}>
                  Filter them
                </Link>
              }
            >
              <WarningList filter={place} none={<None>Nobody has been warned in this file lately.</None>} />
            </Card>
          </>
        )}
      </Loaded>
    </>
  );
}
