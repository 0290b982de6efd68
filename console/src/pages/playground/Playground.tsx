import { Page } from "@/ui/layout";

export default function Playground() {
  return <Page title="Playground" />;
}
