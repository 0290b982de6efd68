import { useEffect, useState } from "react";
import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import { SeverityBadge, Time } from "@/ui/marks";
import { noticePath } from "@/ui/paths";
import { Loaded, More } from "@/ui/states";

const NOTICES = graphql(`
  query NoticesInForce($component: String, $after: String) {
    notices(component: $component, first: 8, after: $after) {
      nodes { id text severity announcedAt author { name } component { name } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function useNotices(component?: string) {
  return usePages(NOTICES, { component }, (result) => result.notices);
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
