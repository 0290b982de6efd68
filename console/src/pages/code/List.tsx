import type { ReactNode } from "react";
import type { usePages } from "@/api/hooks";
import { Loaded, More } from "@/ui/states";

interface ListProps<Item> {
  pages: ReturnType<typeof usePages<unknown, object, Item>>;
  /** What to show if there are no items. */
  none?: ReactNode;
  /** Gives an item's `li`. */
  children: (item: Item) => ReactNode;
}

/** A paged list, with its loading, failed and empty states. */
export function List<Item>({ pages, none, children }: ListProps<Item>) {
  return (
    <Loaded query={pages}>
      {(items) => (
        <>
          {items.length > 0 ? <ul className="list">{items.map(children)}</ul> : none}
          <More pages={pages} />
        </>
      )}
    </Loaded>
  );
}

export function None({ children }: { children: ReactNode }) {
  return <p className="muted small">{children}</p>;
}
