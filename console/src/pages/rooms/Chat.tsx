import { Reply, SendHorizontal, X } from "lucide-react";
import { useRef } from "react";
import { usePages } from "@/api/hooks";
import { kept, useKept } from "@/api/kept";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { SaidFragment } from "@/generated/graphql";
import { Button, Field } from "@/ui/controls";
import { Card } from "@/ui/layout";
import { Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { FormFailure, Submit, WriteForm } from "@/ui/WriteForm";
import { MentionBox } from "./MentionBox";
import { useRoom } from "./place";

graphql(`
  fragment Said on Message {
    id text at
    author { name }
    mentions { name }
    replyTo { text author { name } }
  }
`);

const CHAT = graphql(`
  query RoomChat($room: String!, $after: String) {
    room(name: $room) {
      messages(first: 30, after: $after) {
        nodes { ...Said }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
`);

const POST = graphql(`
  mutation SayInRoom($input: PostMessageInput!) {
    postMessage(input: $input) { receipt { ...Verdict } }
  }
`);

export function Chat() {
  const [room, viewer] = [useRoom(), useViewer()];
  const messages = usePages(CHAT, { room: room.name }, (data) => data.room?.messages);
  const [text, setText] = useKept(`message:${room.id}`, "");
  const [answering, setAnswering] = useKept<{ id: string; author: string } | null>(`reply-to:${room.id}`, null);
  const box = useRef<HTMLTextAreaElement>(null);
  const others = room.members.map(({ person }) => person.name).filter((name) => name !== viewer.name);

  const send = async () => {
    if (!text.trim()) return;
    await write(POST, { input: { room: room.name, text, replyToId: answering?.id } });
    const now = kept<string>(`message:${room.id}`) ?? ""; // The user may have gone on typing.
    setText(now.startsWith(text) ? now.slice(text.length) : now);
    setAnswering(undefined);
  };
  const answer = (message: SaidFragment) => {
    setAnswering({ id: message.id, author: message.author.name });
    box.current?.focus();
  };

  return (
    <Card title="Chat">
      <Loaded query={messages}>
        {(all) => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: Keyboard scrolling needs a focusable element.
          <div className="rooms-chat" role="log" aria-label="Messages" tabIndex={0}>
            <div className="stack">
              <More pages={messages} />
              {all.length === 0 && <p className="muted">No messages yet. An @mention lands in that member's inbox.</p>}
              {all.toReversed().map((message) => (
                <Message key={message.id} message={message} onAnswer={viewer.canWrite ? answer : undefined} />
              ))}
            </div>
          </div>
        )}
      </Loaded>
      {viewer.canWrite && (
        <WriteForm send={send} className="stack tight">
          {answering && (
            <div className="row spread small muted">
              Replying to {answering.author}
              <Button look="quiet" small aria-label="Cancel the reply" onClick={() => setAnswering(null)}>
                <X />
              </Button>
            </div>
          )}
          <div className="rooms-composer">
            <Field label="Message" hideLabel>
              <MentionBox
                sends
                name="text"
                rows={2}
                placeholder="Write, or @mention someone"
                box={box}
                value={text}
                onText={setText}
                names={others}
              />
            </Field>
            <Submit look={undefined} aria-label="Send">
              <SendHorizontal />
            </Submit>
          </div>
          <FormFailure />
        </WriteForm>
      )}
    </Card>
  );
}

function Message({ message, onAnswer }: { message: SaidFragment; onAnswer?: (message: SaidFragment) => void }) {
  const { author, at, replyTo } = message;
  return (
    <div className="rooms-message">
      <div className="row small">
        <Person name={author.name} />
        <span className="muted">
          <Time at={at} />
        </span>
        {onAnswer && (
          <Button look="quiet" small aria-label={`Reply to ${author.name}`} onClick={() => onAnswer(message)}>
            <Reply />
          </Button>
        )}
      </div>
      {replyTo && (
        <p className="rooms-quote muted small">
          {replyTo.author.name}: {replyTo.text}
        </p>
      )}
      <p className="prose">{marked(message)}</p>
    </div>
  );
}

function marked({ text, mentions }: SaidFragment) {
  if (mentions.length === 0) return text;
  const names = mentions.map(({ name }) => name.replace(/[^\p{L}\p{N}]/gu, "\\$&")).sort((a, b) => b.length - a.length);
  return text.split(new RegExp(`(@(?:${names.join("|")}))`, "i")).map((part, place) =>
    place % 2 ? (
      <strong key={place} className="rooms-mention">
        {part}
      </strong>
    ) : (
      part
    ),
  );
}
