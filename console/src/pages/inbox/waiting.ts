import { usePages } from "@/api/hooks";
import { graphql } from "@/generated";
import type { NotificationKind } from "@/generated/graphql";

const NOTIFICATIONS = graphql(`
  query Notifications($kinds: [NotificationKind!], $after: String) {
    notifications(kinds: $kinds, first: 20, after: $after) {
      nodes { ...Notification }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

export function useNotifications(kind: NotificationKind) {
  return usePages(NOTIFICATIONS, { kinds: [kind] }, (result) => result.notifications);
}
