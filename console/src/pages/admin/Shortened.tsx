import { type ReactNode, useState } from "react";
import { Button } from "@/ui/controls";

interface Props {
  of: string[];
  className: string;
  most?: number;
  children?: (item: string) => ReactNode;
}

/** The first few items, and a button for the rest. A bulk write can have thousands. */
export function Shortened({ of, className, most = 8, children = (item) => item }: Props) {
  const [whole, setWhole] = useState(false);
  const items = [...new Set(of)];
  if (items.length === 0) return null;
  return (
    <div className={className}>
      {items.slice(0, whole ? undefined : most).map((item) => (
        <span key={item}>{children(item)}</span>
      ))}
      {!whole && items.length > most && (
        <span>
          <Button small look="quiet" onClick={() => setWhole(true)}>
            Show all {items.length}
          </Button>
        </span>
      )}
    </div>
  );
}
