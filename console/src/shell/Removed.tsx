import { removed } from "@/api/write";
import { Button } from "@/ui/controls";
import { Callout } from "@/ui/states";

function reveal(element: HTMLElement | null) {
  element?.scrollIntoView({ block: "nearest" });
}

/** Reports text that the server removed from a write. It is in `Frame` because the form has often closed by then. */
export function Removed() {
  const messages = removed.use();
  if (!messages.length) return null;
  return (
    <div key={messages.join()} ref={reveal}>
      <Callout role="alert">
        <div className="row spread">
          <span>Saved, but not all of it. {messages.join(" ")}</span>
          <Button look="quiet" small onClick={() => removed.set([])}>
            Dismiss
          </Button>
        </div>
      </Callout>
    </div>
  );
}
