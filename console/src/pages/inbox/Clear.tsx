import { useMutation } from "@/api/hooks";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { NotificationKind } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button } from "@/ui/controls";

const CLEAR = graphql(`
  mutation ClearNotifications($input: ClearNotificationsInput!) {
    clearNotifications(input: $input) { receipt { ...Verdict } }
  }
`);

export const useClear = () => useMutation(CLEAR);

interface Props {
  verb: string;
  /** The plural of what is cleared. */
  what: string;
  kind: NotificationKind;
  /** What is shown, newest first. Whatever arrives later is not cleared unseen. */
  shown?: { at: string }[];
}

export function ClearAll({ verb, what, kind, shown = [] }: Props) {
  if (shown.length < 2) return null;
  return (
    <Action
      title={`${verb} all ${what}`}
      text={`${verb} all`}
      verb={`${verb} all`}
      lead="They leave your inbox, and Slack will not remind you. Your agents still get them."
      send={() => write(CLEAR, { input: { all: true, kinds: [kind], until: shown[0]?.at } })}
    />
  );
}

export function ClearEverything({ until }: { until: string }) {
  return (
    <Action
      title="Clear everything"
      verb="Clear everything"
      lead="Notices are acknowledged, and Slack will not remind you. Your turns stay, and your agents still get it all."
      send={() =>
        write(CLEAR, { input: { all: true, kinds: ["QUESTION", "HANDOFF", "NOTICE", "MENTION", "UPDATE"], until } })
      }
    />
  );
}

interface ButtonProps {
  clear: ReturnType<typeof useClear>;
  id: string;
  verb?: string;
  /** Names the item for screen readers. */
  about: string;
}

export function ClearButton({ clear, id, verb = "Clear", about }: ButtonProps) {
  return (
    <Button
      small
      look={verb === "Clear" ? "quiet" : undefined}
      aria-label={`${verb}: ${about}`}
      busy={clear.isPending}
      onClick={() => clear.mutate({ input: { ids: [id] } })}
    >
      {verb}
    </Button>
  );
}
