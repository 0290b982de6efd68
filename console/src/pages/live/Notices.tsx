import { useEffect, useState } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { Button } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Badge, SeverityBadge, Time } from "@/ui/marks";
import { noticePath } from "@/ui/paths";
import { Loaded, More } from "@/ui/states";

const NOTICES = graphql(`
  query NoticesInForce($component: String, $inForceOnly: Boolean!, $after: String) {
    notices(component: $component, inForceOnly: $inForceOnly, first: 8, after: $after) {
      nodes { id text severity announcedAt expiresAt author { name } component { name } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function useNotices(component?: string, inForceOnly = true) {
  return usePages(NOTICES, { component, inForceOnly }, (result) => result.notices);
}

type Notices = ReturnType<typeof useNotices>;

/** The newest notice, if it came after the page was opened or the last one was dismissed. */
export function useArrival(notices: Notices["data"]) {
  const [known, setKnown] = useState<number>();
  const newest = notices && (notices[0] ? Date.parse(notices[0].announcedAt) : 0);
  useEffect(() => setKnown((before) => before ?? newest), [newest]);
  const isNew = known !== undefined && newest !== undefined && newest > known;
  return [isNew ? notices?.[0] : undefined, () => setKnown(newest)] as const;
}

export function NoticeList({ pages }: { pages: Notices }) {
  return (
    <Loaded query={pages}>
      {(notices) =>
        notices.length ? (
          <>
            <ul className="list">
              {notices.map((notice) => (
                <li key={notice.id} className="stack tight">
                  <Link className="title-link live-clamp" to={noticePath(notice.id)}>
                    {notice.text}
                  </Link>
                  <span className="row muted small">
                    <SeverityBadge of={notice.severity} />
                    {Date.parse(notice.expiresAt) <= pages.dataUpdatedAt && <Badge>Ended</Badge>}
                    <span>
                      {notice.component.name} · {notice.author.name} · <Time at={notice.announcedAt} />
                    </span>
                  </span>
                </li>
              ))}
            </ul>
            <More pages={pages} />
          </>
        ) : (
          <p className="muted small">No change is announced.</p>
        )
      }
    </Loaded>
  );
}

export function NoticesCard() {
  const [withEnded, setWithEnded] = useState(false);
  const toggle = (
    <Button small aria-pressed={withEnded} onClick={() => setWithEnded(!withEnded)}>
      Ended ones too
    </Button>
  );
  return (
    <Card title={withEnded ? "Notices" : "Notices in force"} actions={toggle}>
      <NoticeList pages={useNotices(undefined, !withEnded)} />
    </Card>
  );
}
