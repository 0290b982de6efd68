import { Children, type ComponentProps, type ReactNode } from "react";
import { isTransient } from "@/api/request";
import { Card } from "@/ui/layout";
import { Failure, More } from "@/ui/states";

interface Props {
  title: string;
  lead?: string;
  actions?: ReactNode;
  pages: ComponentProps<typeof More>["pages"] & { error: Error | null; refetch: () => void };
  children: ReactNode;
}

/** A card of things that wait. It takes no room while it is empty. */
export function Group({ title, lead, actions, pages, children }: Props) {
  if (!Children.toArray(children).length && (!pages.error || isTransient(pages.error))) return null;
  return (
    <Card title={title} lead={lead} actions={actions}>
      <ul className="list">{children}</ul>
      {pages.error && !isTransient(pages.error) && <Failure error={pages.error} retry={pages.refetch} />}
      <More pages={pages} />
    </Card>
  );
}
