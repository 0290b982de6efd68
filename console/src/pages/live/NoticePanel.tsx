import { useMutation, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import { Action } from "@/ui/Action";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Section } from "@/ui/layout";
import { Badge, SeverityBadge, Time } from "@/ui/marks";
import { Empty, Failure, Loaded } from "@/ui/states";
import { useImpact } from "./org";
import { Panel } from "./Panel";
import { Recipients } from "./Recipients";

const NOTICE = graphql(`
  query NoticeReach($id: ID!) {
    notice(id: $id) {
      id text severity depth announcedAt effectiveAt expiresAt awaitsMe
      author { name }
      component { name retiredAt }
      reached: recipients(first: 0) { totalCount }
      done: recipients(first: 500, acknowledged: true) { totalCount nodes { person { name } } }
    }
  }
`);

const ACKNOWLEDGE = graphql(`
  mutation AcknowledgeNotice($input: AcknowledgeNoticeInput!) {
    acknowledgeNotice(input: $input) { receipt { ...Verdict } }
  }
`);

const END = graphql(`
  mutation EndNotice($input: EndNoticeInput!) {
    endNotice(input: $input) { receipt { ...Verdict } }
  }
`);

export function useNotice(id: string | undefined) {
  const query = useQuery(NOTICE, { id: id ?? "" }, { enabled: Boolean(id) });
  const notice = query.data?.notice;
  const changed = notice?.component.retiredAt ? undefined : notice?.component.name;
  return { query, impact: useImpact(changed, notice?.depth).data?.impact };
}

type Props = ReturnType<typeof useNotice> & { asked: boolean; onClose: () => void };

export function NoticePanel({ query, impact, asked, onClose }: Props) {
  const [viewer, acknowledge] = [useViewer(), useMutation(ACKNOWLEDGE)];
  const changed = query.data?.notice?.component.name;
  return (
    <Panel title={changed ? `Change to ${changed}` : "Notice"} asked={asked} onClose={onClose}>
      <Loaded query={query}>
        {({ notice }) => {
          if (!notice) return <Empty title="There is no such notice" />;
          const { reached, done } = notice;
          const input = { noticeId: notice.id };
          const inForce = Date.parse(notice.expiresAt) > query.dataUpdatedAt;
          return (
            <>
              <p className="prose">{notice.text}</p>
              <div className="row muted small">
                <SeverityBadge of={notice.severity} />
                {!inForce && <Badge>Ended</Badge>}
                <span>
                  {notice.author.name} · <Time at={notice.announcedAt} />
                  {notice.effectiveAt !== notice.announcedAt &&
                    ` · takes effect ${new Date(notice.effectiveAt).toLocaleString()}`}
                  {impact && ` · reaches ${count(impact.length - 1, "dependent")}`}
                </span>
              </div>
              <Failure error={acknowledge.error} />
              <div className="row live-actions">
                {inForce && notice.awaitsMe && (
                  <Button
                    small
                    look="primary"
                    busy={acknowledge.isPending}
                    onClick={() => acknowledge.mutate({ input })}
                  >
                    Acknowledge
                  </Button>
                )}
                {inForce && viewer.canWrite && (viewer.isAdmin || viewer.name === notice.author.name) && (
                  <Action
                    danger
                    title="End this notice"
                    text="End this notice"
                    verb="End"
                    lead="Nobody else will be warned, and it leaves the inboxes of those who have not acknowledged it."
                    send={() => write(END, { input })}
                  />
                )}
              </div>
              {reached.totalCount ? (
                <Section title={`${done.totalCount} of ${reached.totalCount} acknowledged`}>
                  <Recipients noticeId={notice.id} inForce={inForce} impact={impact} />
                </Section>
              ) : (
                <p className="muted small">It has reached nobody. No agent has worked there since.</p>
              )}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
