import type { ReactNode } from "react";
import { graphql } from "@/generated";
import type { RelativeFragment } from "@/generated/graphql";
import { MemoryLink, Status, Time } from "@/ui/marks";
import { Solution } from "./Solution";
import "./memory.css";

graphql(`
  fragment Relative on Memory { id kind title solution status expired createdAt author { id name } }
`);

/** Another memory in brief. Related memories often share a title, so the start of the solution tells them apart. */
export function Relative({ memory, children }: { memory: RelativeFragment; children?: ReactNode }) {
  return (
    <>
      <MemoryLink memory={memory} />
      <Solution of={memory} className="memory-excerpt" />
      <div className="row">
        <span className="muted">
          by {memory.author.name}, <Time at={memory.createdAt} />
        </span>
        <Status of={memory.status} />
        {children}
      </div>
    </>
  );
}
