import { Page } from "@/ui/layout";

export default function Admin() {
  return <Page title="Admin" />;
}
