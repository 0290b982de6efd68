import { Page } from "@/ui/layout";

export default function Live() {
  return <Page title="Live" />;
}
