import { Page } from "@/ui/layout";

export default function NewOrg() {
  return <Page title="NewOrg" />;
}
