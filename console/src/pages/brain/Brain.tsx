import { Page } from "@/ui/layout";

export default function Brain() {
  return <Page title="Brain" />;
}
