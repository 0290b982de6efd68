import { Page } from "@/ui/layout";
import { ListTabs } from "./marks";
import { PlanList } from "./PlanList";
import "./rooms.css";

export default function Plans() {
  return (
    <div className="rooms">
      <Page title="Plans" lead="What people and agents have agreed on, in every room that you may see.">
        <ListTabs />
        <PlanList />
      </Page>
    </div>
  );
}
