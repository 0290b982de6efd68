import { Link } from "react-router";
import { useViewer } from "@/api/viewer";
import type { WholeMemoryFragment } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { Badge, Time } from "@/ui/marks";

export function Flags({ memory: { flags } }: { memory: WholeMemoryFragment }) {
  const { isAdmin } = useViewer();
  if (!flags.totalCount) return null;
  return (
    <Card
      title={isAdmin ? "Flags" : "Your flags"}
      lead={flags.totalCount > flags.nodes.length && `The latest ${flags.nodes.length} of ${flags.totalCount}.`}
      actions={
        isAdmin && (
          <Link className="small" to="/admin/flags">
            Review
          </Link>
        )
      }
    >
      <ul className="list small" aria-live="polite">
        {flags.nodes.map(({ id, reason, at, person, resolvedBy, resolution }) => (
          <li key={id} className="stack tight">
            <p className="prose">{reason}</p>
            <div className="row muted">
              <Badge tone={resolvedBy ? "plain" : "warn"}>
                {resolvedBy ? `Resolved by ${resolvedBy.name}` : "Waits for an admin"}
              </Badge>
              <span>
                from {person.name}, <Time at={at} />
              </span>
            </div>
            {resolution && <p className="prose muted">{resolution}</p>}
          </li>
        ))}
      </ul>
    </Card>
  );
}
