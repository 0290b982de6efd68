import { Page } from "@/ui/layout";

export default function Explorer() {
  return <Page title="Explorer" />;
}
