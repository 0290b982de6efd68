import { useMutation, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment } from "@/generated/graphql";
import { Button } from "@/ui/controls";
import { count } from "@/ui/format";
import { Section } from "@/ui/layout";
import { Badge, Path, Person, SeverityBadge, Time } from "@/ui/marks";
import { Empty, Failure, Loaded } from "@/ui/states";
import { Agent } from "./Agent";
import { isOn, useImpact } from "./org";
import { Panel } from "./Panel";

const NOTICE = graphql(`
  query NoticeReach($id: ID!) {
    notice(id: $id) {
      id text severity depth announcedAt expiresAt
      author { name }
      component { name retiredAt }
      warned { ...AgentAtWork }
      acknowledged { id }
      owners { name }
    }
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
  const viewer = useViewer();
  const end = useMutation(END);
  const changed = query.data?.notice?.component.name;
  const chainTo = (agent: AgentAtWorkFragment) =>
    [...(impact?.find((each) => isOn(agent, each.component.name))?.chain ?? [])].reverse();

  return (
    <Panel title={changed ? `Change to ${changed}` : "Notice"} asked={asked} onClose={onClose}>
      <Loaded query={query}>
        {({ notice }) => {
          if (!notice) return <Empty title="There is no such notice" />;
          const inForce = Date.parse(notice.expiresAt) > query.dataUpdatedAt;
          return (
            <>
              <p className="prose">{notice.text}</p>
              <div className="row muted small">
                <SeverityBadge of={notice.severity} />
                {!inForce && <Badge>Ended</Badge>}
                <span>
                  {notice.author.name} · <Time at={notice.announcedAt} />
                  {impact && ` · reaches ${count(impact.length - 1, "dependent")}`}
                </span>
              </div>
              <Section title={`${notice.warned.length} warned, ${notice.acknowledged.length} acknowledged`}>
                {!notice.warned.length && <p className="muted small">No agent has worked there since.</p>}
                <ul className="list">
                  {notice.warned.map((agent) => {
                    const done = notice.acknowledged.some((each) => each.id === agent.id);
                    const mark = <Badge tone={done ? "good" : "warn"}>{done ? "Acknowledged" : "Warned"}</Badge>;
                    return (
                      <Agent key={agent.id} of={agent} mark={mark}>
                        <Path steps={chainTo(agent)} />
                      </Agent>
                    );
                  })}
                </ul>
              </Section>
              {notice.owners.length > 0 && (
                <Section title="Kept for these owners' next agents">
                  <div className="row small">
                    {notice.owners.map(({ name }) => (
                      <Person key={name} name={name} />
                    ))}
                  </div>
                </Section>
              )}
              <Failure error={end.error} />
              {inForce && viewer.canWrite && (viewer.isAdmin || viewer.name === notice.author.name) && (
                <div>
                  <Button small busy={end.isPending} onClick={() => end.mutate({ input: { noticeId: notice.id } })}>
                    End this notice
                  </Button>
                </div>
              )}
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}
