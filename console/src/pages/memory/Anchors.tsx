import { Link } from "react-router";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Capped } from "@/pages/brain/Capped";
import { FileLink } from "@/ui/FileLink";
import { Freshness } from "@/ui/Freshness";
import { Card } from "@/ui/layout";
import { Badge } from "@/ui/marks";

export function Anchors({ memory: { id, anchors } }: { memory: WholeMemoryFragment }) {
  if (!anchors.length) return null;
  return (
    <Card
      title="Code"
      lead="The files that it changed, and what the last import found of that change on the default branch."
      actions={
        <Link className="small" to={`/warnings?memory=${id}`}>
          Warnings that it gave
        </Link>
      }
    >
      <Capped items={anchors}>
        {(shown) => (
          <ul className="list small">
            {shown.map(({ project, path, symbols, deadEnd, onDefaultBranch: state }, index) => (
              <li key={index} className="stack tight">
                <div className="row spread">
                  <FileLink project={project} path={path} />
                  {deadEnd ? <Badge tone="bad">Dead end</Badge> : <Freshness of={state ?? "NOT_LANDED"} />}
                </div>
                {symbols.length > 0 && <p className="muted prose memory-excerpt">{symbols.join(", ")}</p>}
              </li>
            ))}
          </ul>
        )}
      </Capped>
    </Card>
  );
}
