import { Page } from "@/ui/layout";

export default function Memory() {
  return <Page title="Memory" />;
}
