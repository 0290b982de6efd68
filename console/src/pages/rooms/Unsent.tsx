import { Button } from "@/ui/controls";
import { Callout } from "@/ui/states";

/** Shows text that can no longer be sent, so that its writer can still copy it elsewhere. */
export function Unsent({ why, text, onDiscard }: { why: string; text: string; onDiscard: () => void }) {
  if (!text.trim()) return null;
  return (
    <Callout tone="warn" role="status">
      <div className="row spread">
        {why}
        <Button small onClick={onDiscard}>
          Discard
        </Button>
      </div>
      <p className="prose">{text}</p>
    </Callout>
  );
}
