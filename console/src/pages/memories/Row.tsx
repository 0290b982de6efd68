import { graphql } from "@/generated";
import type { MemoryRowFragment } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { FileLink } from "@/ui/FileLink";
import { Freshness } from "@/ui/Freshness";
import { words } from "@/ui/format";
import { Badge, ComponentLinks, MemoryLink, Person, Status, Time } from "@/ui/marks";

graphql(`
  fragment MemoryRow on Memory {
    id title kind status expired freshness createdAt visibility
    visibleToTeam { name }
    author { name }
    components { name }
    supersededBy { id }
    anchors { project path }
  }
`);

const FILES_SHOWN = 2;

/** `file` is the path that the list is filtered by. It comes first, so that every row shows why it is listed. */
export function Row({ memory, file }: { memory: MemoryRowFragment; file: string | null }) {
  const files = [...new Map(memory.anchors.map((each) => [`${each.project} ${each.path}`, each]))];
  files.sort(([, one], [, other]) => Number(other.path === file) - Number(one.path === file));
  return (
    <li className="stack tight">
      <div className="memories-head">
        <MemoryLink memory={memory} />
        <span className="row">
          {memory.kind !== "FIX" && <Badge tone="info">{words(memory.kind)}</Badge>}
          {memory.supersededBy.length > 0 && <Badge tone="bad">Superseded</Badge>}
          <Freshness of={memory.freshness} />
          <Status of={memory.status} />
        </span>
      </div>
      <div className="row small muted">
        <Person name={memory.author.name} />
        <Time at={memory.createdAt} />
        <Restricted of={memory} />
        <ComponentLinks names={memory.components.map((component) => component.name)} />
        {files.slice(0, FILES_SHOWN).map(([key, anchor]) => (
          <FileLink key={key} {...anchor} />
        ))}
        {files.length > FILES_SHOWN && <span>and {files.length - FILES_SHOWN} more</span>}
      </div>
    </li>
  );
}
