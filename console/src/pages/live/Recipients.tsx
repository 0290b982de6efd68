import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { AgentAtWorkFragment, ImpactQuery } from "@/generated/graphql";
import { Restricted } from "@/ui/Audience";
import { count } from "@/ui/format";
import { Badge, Path, Person, Simulated } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { isOn } from "./org";

const RECIPIENTS = graphql(`
  query NoticeRecipients($id: ID!, $after: String) {
    notice(id: $id) {
      recipients(first: 12, after: $after) {
        nodes { acknowledged person { name } sessions { ...AgentAtWork } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const AGENTS_SHOWN = 2;

interface Props {
  noticeId: string;
  inForce: boolean;
  impact?: ImpactQuery["impact"];
}

export function Recipients({ noticeId, inForce, impact }: Props) {
  const pages = usePages(RECIPIENTS, { id: noticeId }, (result) => result.notice?.recipients);
  const chainTo = (agent: AgentAtWorkFragment) =>
    [...(impact?.find((each) => isOn(agent, each.component.name))?.chain ?? [])].reverse();
  return (
    <Loaded query={pages}>
      {(recipients) => (
        <>
          <ul className="list" aria-label="Recipients">
            {recipients.map(({ person, acknowledged, sessions }) => (
              <li key={person.name} className="stack tight">
                <div className="row spread">
                  <Person name={person.name} />
                  <Badge tone={acknowledged ? "good" : inForce ? "warn" : "plain"}>
                    {acknowledged ? "Acknowledged" : inForce ? "Waiting" : "No reply"}
                  </Badge>
                </div>
                {!sessions.length && <p className="muted small">An owner. No agent of theirs has been warned.</p>}
                {sessions.slice(0, AGENTS_SHOWN).map((agent) => (
                  <div key={agent.id} className="stack tight">
                    <p className="muted small live-clamp">
                      <Simulated session={agent} /> <Restricted of={agent} /> {agent.task}
                    </p>
                    <Path steps={chainTo(agent)} />
                  </div>
                ))}
                {sessions.length > AGENTS_SHOWN && (
                  <p className="muted small">And {count(sessions.length - AGENTS_SHOWN, "more agent")}.</p>
                )}
              </li>
            ))}
          </ul>
          <More pages={pages} />
        </>
      )}
    </Loaded>
  );
}
