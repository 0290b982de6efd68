import { BellOff } from "lucide-react";
import type { NotificationKind } from "@/generated/graphql";
import { Card, Page } from "@/ui/layout";
import { Empty, Loaded } from "@/ui/states";
import { ClearAll, ClearEverything } from "./Clear";
import { NotificationEntry } from "./Entry";
import { Group } from "./Group";
import { Handoffs } from "./Handoffs";
import { QuestionsForMe } from "./QuestionsForMe";
import { Turns } from "./Turns";
import { useWaitingCount } from "./WaitingCount";
import { useNotifications } from "./waiting";

export default function Inbox() {
  const count = useWaitingCount();
  return (
    <Page
      title="My inbox"
      lead="What waits for you, whichever of your agents received it. They still get what you clear."
      actions={count.newest && <ClearEverything until={count.newest} />}
    >
      <div className="stack inbox-column">
        <Turns />
        <QuestionsForMe />
        <Handoffs />
        <Notifications kind="MENTION" title="Mentions" what="mentions" />
        <Notifications kind="NOTICE" title="Notices to acknowledge" what="notices" verb="Acknowledge" />
        <Notifications kind="UPDATE" title="Updates" what="updates" />
        <Loaded query={count}>
          {(waiting) =>
            waiting === 0 && (
              <Card>
                <Empty icon={BellOff} title="Nothing new">
                  Your turns, questions, handoffs, mentions, notices and answers appear here.
                </Empty>
              </Card>
            )
          }
        </Loaded>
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
  const pages = useNotifications(kind);
  return (
    <Group title={title} pages={pages} actions={<ClearAll verb={verb} what={what} kind={kind} shown={pages.data} />}>
      {pages.data?.map((each) => (
        <NotificationEntry key={each.id} of={each} />
      ))}
    </Group>
  );
}
