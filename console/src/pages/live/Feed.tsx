import { Link } from "react-router";
import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { ActivityFeedQuery, ActivityKind } from "@/generated/graphql";
import { Card } from "@/ui/layout";
import { Expired, latestSession, Simulated, Time } from "@/ui/marks";
import { componentPath, noticePath, questionPath, roomPath } from "@/ui/paths";
import { Loaded, More } from "@/ui/states";
import "./live.css";

const FEED = graphql(`
  query ActivityFeed($after: String) {
    activity(first: 25, after: $after) {
      nodes {
        id at kind
        person { ...Actor }
        room { name }
        session { receivesForPerson task simulated components { name } }
        overlap { reason }
        collision { summaries }
        memory { id title expired }
        question { id text }
        notice { id text }
        handoff { task }
        negotiation { topic }
        message { text }
        note { key }
        task { text }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const VERBS: Record<ActivityKind, string> = {
  SESSION_STARTED: "started work",
  SESSION_MOVED: "moved on",
  SESSION_ENDED: "stopped work",
  OVERLAP_FOUND: "overlaps with another agent",
  COLLISION_FOUND: "has a collision",
  COLLISION_ENDED: "saw a collision end",
  MEMORY_SAVED: "saved a memory",
  OUTCOME_REPORTED: "tried a memory",
  MEMORY_CHANGED: "changed a memory",
  QUESTION_ASKED: "asked",
  QUESTION_ANSWERED: "answered",
  QUESTION_DECLINED: "did not know",
  QUESTION_UNANSWERED: "got no answer to",
  CHANGE_ANNOUNCED: "announced a change",
  NOTICE_ENDED: "ended a notice",
  HANDOFF_OFFERED: "offered a handoff",
  HANDOFF_ACCEPTED: "took over",
  HANDOFF_CANCELLED: "withdrew a handoff",
  NEGOTIATION_OPENED: "opened a negotiation",
  NEGOTIATION_MOVED: "negotiated",
  NEGOTIATION_ENDED: "finished a negotiation",
  MEMBER_JOINED: "joined a room",
  MEMBER_LEFT: "left a room",
  MESSAGE_POSTED: "wrote in a room",
  NOTE_WRITTEN: "wrote a note",
  TASK_CHANGED: "updated a task",
};

type Item = ActivityFeedQuery["activity"]["nodes"][number];

function subject(item: Item): [text?: string, to?: string] {
  const { memory, question, notice, session, room } = item;
  if (memory) return [memory.title, `/memories/${memory.id}`];
  if (question) return [question.text, questionPath(question.id)];
  if (notice) return [notice.text, noticePath(notice.id)];
  if (session) return [session.task, session.components[0] && componentPath(session.components[0].name)];
  const text = item.message?.text ?? item.task?.text ?? item.note?.key ?? item.negotiation?.topic;
  if (room) return [text ?? room.name, roomPath(room.name)];
  if (item.handoff) return [item.handoff.task, "/live/handoffs"];
  if (item.overlap) return [item.overlap.reason, "/live/sessions"];
  return [text ?? item.collision?.summaries[0]];
}

export function Feed() {
  const pages = usePages(FEED, {}, (result) => result.activity);
  return (
    <Card title="Activity">
      <Loaded query={pages}>
        {(all) => {
          const items = all.filter(({ session }) => session?.receivesForPerson !== false);
          if (!items.length)
            return <p className="muted small">What agents and people do appears here as it happens.</p>;
          return (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: Keyboard scrolling needs a focusable element.
            <ol className="list small live-feed" tabIndex={0} aria-label="Newest first">
              {items.map((item) => (
                <Entry key={item.id} item={item} />
              ))}
            </ol>
          );
        }}
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Entry({ item }: { item: Item }) {
  const [text, to] = subject(item);
  return (
    <li>
      <div className="row spread">
        <span>
          <strong>{item.person.name}</strong> {VERBS[item.kind]}{" "}
          <Simulated session={item.session ?? latestSession(item.person)} />
        </span>
        <span className="muted">
          <Time at={item.at} />
        </span>
      </div>
      <p className="muted live-clamp">
        {to ? <Link to={to}>{text}</Link> : text} {item.memory && <Expired of={item.memory} />}
      </p>
    </li>
  );
}
