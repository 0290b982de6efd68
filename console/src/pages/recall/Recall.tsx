import { Page } from "@/ui/layout";

export default function Recall() {
  return <Page title="Recall" />;
}
