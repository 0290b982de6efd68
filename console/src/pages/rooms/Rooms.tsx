import { Page } from "@/ui/layout";

export default function Rooms() {
  return <Page title="Rooms" />;
}
