import { Page } from "@/ui/layout";

export default function Inbox() {
  return <Page title="Inbox" />;
}
