import { useAction } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import type { RelativeFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { Badge } from "@/ui/marks";
import { Callout, Failure } from "@/ui/states";
import { same } from "./draft";
import { Relative } from "./Relative";
import { REPORT } from "./Report";
import { useSimilar } from "./similar";

/** The relevance from which the server's `nearDuplicates` start. */
const NEAR_DUPLICATE = 0.6;

interface Props {
  problem: string;
  solution: string;
  /** The memory that the new one is known to follow. */
  exceptId?: string;
  onReported: (memory: RelativeFragment) => void;
}

/** Shows what is already saved about a problem, and offers to confirm that instead of saving it twice. */
export function Duplicates({ problem, solution, exceptId, onReported }: Props) {
  const viewer = useViewer();
  const found = useSimilar(problem, 3, NEAR_DUPLICATE).data?.filter(({ id }) => id !== exceptId) ?? [];
  const report = useAction((memory: RelativeFragment) =>
    write(REPORT, { input: { memoryId: memory.id, worked: true } }).then(() => onReported(memory)),
  );
  return (
    <div aria-live="polite" className="memory-duplicates">
      {found.length > 0 && (
        <Callout>
          <section className="stack tight small" aria-label="Already saved">
            <strong>This may be saved already</strong>
            <ul className="list">
              {found.map((memory) => (
                <li key={memory.id} className="stack tight">
                  <Relative memory={memory}>
                    {same(memory.solution, solution) && <Badge tone="warn">Same solution</Badge>}
                    {memory.author.id !== viewer.id && (
                      <Button small busy={report.isPending} onClick={() => report.mutate(memory)}>
                        Say that it worked instead
                      </Button>
                    )}
                  </Relative>
                </li>
              ))}
            </ul>
            <Failure error={report.error} />
          </section>
        </Callout>
      )}
    </div>
  );
}
