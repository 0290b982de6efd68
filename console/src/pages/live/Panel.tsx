import { X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { Button } from "@/ui/controls";
import { useParameters } from "@/ui/filters";
import { Card } from "@/ui/layout";

interface Props {
  title: string;
  /** Whether the user opened the panel. If so it takes the focus, and returns it on closing. */
  asked?: boolean;
  onClose?: () => void;
  children: ReactNode;
}

/** The side panel for the component or notice that is selected on the map. */
export function Panel({ title, asked = true, onClose, children }: Props) {
  const [, change] = useParameters();
  const [panel, opener] = [useRef<HTMLDivElement>(null), useRef<Element | null>(null)];
  useEffect(() => {
    if (!asked) return;
    opener.current = document.activeElement;
    panel.current?.focus();
  }, [asked, panel, opener]);
  const close = () => {
    change({ component: "", notice: "" });
    onClose?.();
    if (opener.current instanceof HTMLElement) opener.current.focus();
  };
  const closeOnEscape = ({ key, target }: KeyboardEvent) => {
    if (key === "Escape" && !(target as Element).closest("dialog")) close();
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: Escape is a shortcut for the panel's button.
    <div ref={panel} tabIndex={-1} className="live-panel" data-asked={asked} onKeyDown={closeOnEscape}>
      <Card
        title={title}
        actions={
          <Button look="quiet" small aria-label="Clear the selection" onClick={close}>
            <X />
          </Button>
        }
      >
        {children}
      </Card>
    </div>
  );
}
