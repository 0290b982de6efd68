import { graphql } from "@/generated";
import type { MemoryChange, NotificationFragment, PlanPlaceFragment } from "@/generated/graphql";
import { words } from "@/ui/format";
import { TONES, type Tone } from "@/ui/marks";
import { negotiationPath, noticePath, questionPath, roomPath } from "@/ui/paths";

graphql(`
  fragment Notification on InboxEvent {
    __typename id at
    ... on ChangeAnnounced { chain notice { id text severity author { name } component { name } } }
    ... on QuestionRouted { question { id text asker { name } } }
    ... on HandoffOffered { handoff { task giver { name } taker { name } } }
    ... on QuestionAnswered { question { id text } answer { known text author { name } } }
    ... on QuestionUnanswered { question { id text } }
    ... on Mentioned { message { text author { name } room { name } } }
    ... on AddedToRoom { room { name mission } }
    ... on NegotiationEnded { negotiation { id topic state room { name } } }
    ... on TaskUnblocked { task { text } plan { ...PlanPlace } }
    ... on TaskFreed { task { text } plan { ...PlanPlace } }
    ... on ReservedFileEdited { paths editor { person { name } } holder { person { name } } }
    ... on MemoryChanged { change memory { id title } }
    ... on HandoffAccepted { handoff { task taker { name } } }
    ... on KeyCreated { key { role createdBy { name } } }
  }
`);

graphql(`
  fragment PlanPlace on Plan { room { name } negotiation { id } }
`);

const planPath = (plan?: PlanPlaceFragment | null) =>
  plan ? negotiationPath(plan.room.name, plan.negotiation.id) : undefined;

const MEMORY_CHANGES: Record<MemoryChange, string> = {
  DISPUTED: "is disputed",
  FAILED: "no longer works",
  SUPERSEDED: "was superseded",
  SUCCESSOR_PROPOSED: "has a proposed successor",
  AMENDED: "was amended",
  FORGOTTEN: "was forgotten",
};

export interface Summary {
  kind: string;
  tone?: Tone;
  title: string;
  text?: string | null;
  to?: string;
  path?: string[];
}

export function describe(event: NotificationFragment): Summary {
  switch (event.__typename) {
    case "QuestionRouted": {
      const { id, text, asker } = event.question;
      return { kind: "Question", tone: "info", title: `${asker.name} asks: ${text}`, to: questionPath(id) };
    }
    case "HandoffOffered": {
      const { task, giver, taker } = event.handoff;
      const title = taker ? `You took over work from ${giver.name}` : `${giver.name} offers unfinished work`;
      return { kind: "Handoff", tone: "info", title, text: task, to: "/live/handoffs?whose=forMe" };
    }
    case "ChangeAnnounced": {
      const { id, text, severity, author, component } = event.notice;
      const title = `${author.name} announced a change to ${component.name}`;
      return {
        kind: severity === "BREAKING" ? "Breaking change" : "Notice",
        tone: TONES[severity],
        title,
        text,
        to: noticePath(id),
        path: [...event.chain].reverse(),
      };
    }
    case "QuestionAnswered": {
      const { known, text, author } = event.answer;
      const title = `${author.name} ${known ? "answered" : "does not know"}: ${event.question.text}`;
      return { kind: "Answer", tone: known ? "good" : "plain", title, text, to: questionPath(event.question.id) };
    }
    case "QuestionUnanswered":
      return { kind: "No answer", title: event.question.text, to: questionPath(event.question.id) };
    case "Mentioned": {
      const { text, author, room } = event.message;
      return {
        kind: "Mention",
        tone: "info",
        title: `${author.name} mentioned you in ${room.name}`,
        text,
        to: roomPath(room.name),
      };
    }
    case "AddedToRoom":
      return {
        kind: "Room",
        title: `You were added to ${event.room.name}`,
        text: event.room.mission,
        to: roomPath(event.room.name),
      };
    case "NegotiationEnded": {
      const { id, topic, state, room } = event.negotiation;
      const to = negotiationPath(room.name, id);
      return { kind: words(state), title: "A negotiation has ended", text: topic, to };
    }
    case "TaskUnblocked":
      return { kind: "Task", title: "A task of yours can start", text: event.task?.text, to: planPath(event.plan) };
    case "TaskFreed":
      return {
        kind: "Task",
        title: "A task that you were waiting for was left unfinished",
        text: event.task?.text,
        to: planPath(event.plan),
      };
    case "ReservedFileEdited": {
      const [editor, holder] = [event.editor, event.holder].map((session) => session?.person.name ?? "someone");
      const title = `An agent of ${editor} edited files that are reserved for ${holder}`;
      return { kind: "Reserved", tone: "warn", title, text: event.paths.join(", "), to: "/live/sessions" };
    }
    case "MemoryChanged": {
      const to = event.memory ? `/memories/${event.memory.id}` : undefined;
      const title = `A memory that you wrote or used ${MEMORY_CHANGES[event.change]}`;
      return { kind: "Memory", tone: "warn", title, text: event.memory?.title, to };
    }
    case "HandoffAccepted":
      return {
        kind: "Handoff",
        tone: "good",
        title: `${event.handoff.taker?.name} took over`,
        text: event.handoff.task,
        to: "/live/handoffs?whose=mine",
      };
    case "KeyCreated": {
      const title = `${event.key.createdBy?.name ?? "The operator"} created a key in your name`;
      return { kind: "Key", tone: "warn", title, text: `Role: ${words(event.key.role)}`, to: "/admin/keys" };
    }
    default:
      return { kind: "Update", title: words(event.__typename.replace(/\B[A-Z]/g, " $&")) };
  }
}
