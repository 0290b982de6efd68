import { type ReactNode, useState } from "react";
import { Button } from "@/ui/controls";

const STEP = 10;

/** A list that came whole, shown a little at a time. */
export function Capped<Item>({ items, children }: { items: Item[]; children: (shown: Item[]) => ReactNode }) {
  const [limit, setLimit] = useState(STEP);
  return (
    <>
      {children(items.slice(0, limit))}
      {items.length > limit && (
        <Button look="quiet" onClick={() => setLimit(limit * 2)}>
          Show more
        </Button>
      )}
    </>
  );
}
