import { BellOff } from "lucide-react";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { NotificationKind } from "@/generated/graphql";
import { Card, Page } from "@/ui/layout";
import { Empty } from "@/ui/states";
import { ClearAll, ClearEverything } from "./Clear";
import { NotificationEntry } from "./Entry";
import { Group } from "./Group";
import { Handoffs } from "./Handoffs";
import { QuestionsForMe } from "./QuestionsForMe";
import { Turns } from "./Turns";
import { useWaitingCount } from "./WaitingCount";

const NOTIFICATIONS = graphql(`
  query Notifications($kinds: [NotificationKind!], $after: String) {
    notifications(kinds: $kinds, first: 20, after: $after) {
      nodes { ...Notification }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export default function Inbox() {
  const { waiting, newest } = useWaitingCount();
  return (
    <Page
      title="My inbox"
      lead="What waits for you, whichever of your agents received it. They still get what you clear."
      actions={newest && <ClearEverything until={newest} />}
    >
      <div className="stack inbox-column">
        <Turns />
        <QuestionsForMe />
        <Handoffs />
        <Notifications kind="MENTION" title="Mentions" what="mentions" />
        <Notifications kind="NOTICE" title="Notices to acknowledge" what="notices" verb="Acknowledge" />
        <Notifications kind="UPDATE" title="Updates" what="updates" />
        {waiting === 0 && (
          <Card>
            <Empty icon={BellOff} title="Nothing new">
              Your turns, questions, handoffs, mentions, notices and answers appear here.
            </Empty>
          </Card>
        )}
      </div>
    </Page>
  );
}

interface Props {
  kind: NotificationKind;
  title: string;
  what: string;
  verb?: string;
}

function Notifications({ kind, title, what, verb = "Clear" }: Props) {
  const pages = usePages(NOTIFICATIONS, { kinds: [kind] }, (result) => result.notifications);
  return (
    <Group title={title} pages={pages} actions={<ClearAll verb={verb} what={what} kind={kind} shown={pages.data} />}>
      {pages.data?.map((each) => (
        <NotificationEntry key={each.id} of={each} />
      ))}
    </Group>
  );
}
