import { Megaphone, MessageCircleQuestion } from "lucide-react";
import { useState } from "react";
import { Route, Routes } from "react-router";
import { useViewer } from "@/api/viewer";
import { Button } from "@/ui/controls";
import { Page, Tabs } from "@/ui/layout";
import { Announce } from "./Announce";
import { Ask } from "./Ask";
import { Handoffs } from "./Handoffs";
import { Overview } from "./Overview";
import { OneQuestion, Questions } from "./Questions";
import { Sessions } from "./Sessions";
import "./live.css";

export default function Live() {
  const { canWrite } = useViewer();
  const [dialog, setDialog] = useState<"ask" | "announce">();
  const close = () => setDialog(undefined);
  const actions = (
    <>
      <Button onClick={() => setDialog("ask")}>
        <MessageCircleQuestion /> Ask a question
      </Button>
      <Button look="primary" onClick={() => setDialog("announce")}>
        <Megaphone /> Announce a change
      </Button>
    </>
  );
  return (
    <Page title="Live org" lead="Who is working on what, and whom a change reaches." actions={canWrite && actions}>
      <Tabs
        label="Live org"
        links={{ Map: "/live", Sessions: "/live/sessions", Questions: "/live/questions", Handoffs: "/live/handoffs" }}
      />
      <Routes>
        <Route path="sessions" element={<Sessions />} />
        <Route path="handoffs" element={<Handoffs />} />
        <Route path="questions" element={<Questions />} />
        <Route path="questions/:id" element={<OneQuestion />} />
        <Route path="*" element={<Overview />} />
      </Routes>
      {dialog === "ask" && <Ask onClose={close} />}
      {dialog === "announce" && <Announce onClose={close} />}
    </Page>
  );
}
