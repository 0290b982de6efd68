import { Navigate, Route, Routes } from "react-router";
import { useViewer } from "@/api/viewer";
import { Page, Tabs } from "@/ui/layout";
import { Callout } from "@/ui/states";
import { Flags } from "./Flags";
import { Imports } from "./Imports";
import { Keys } from "./Keys";
import { Onboarding } from "./Onboarding";
import { People } from "./People";
import { Receipts } from "./Receipts";
import { Slack } from "./Slack";
import { Sso } from "./Sso";
import { Structure } from "./Structure";
import { Spec } from "./spec/Spec";
import "./admin.css";

const ADMINS = {
  Onboarding: "/admin",
  "Teams and components": "/admin/teams",
  Spec: "/admin/spec",
  People: "/admin/people",
  Imports: "/admin/imports",
  "Single sign-on": "/admin/sso",
};
const EVERYONES = { Keys: "/admin/keys", Receipts: "/admin/receipts", Flags: "/admin/flags", Slack: "/admin/slack" };

export default function Admin() {
  const { isAdmin } = useViewer();
  return (
    <Page title="Admin" lead={isAdmin && "Set up your org, decide who may act in it, and check what was written."}>
      {!isAdmin && <Callout>You are not an admin, so you see only your own keys, receipts and flags.</Callout>}
      <Tabs label="Admin" links={isAdmin ? { ...ADMINS, ...EVERYONES } : EVERYONES} />
      <Routes>
        {isAdmin && (
          <>
            <Route index element={<Onboarding />} />
            <Route path="teams" element={<Structure />} />
            <Route path="spec" element={<Spec />} />
            <Route path="people" element={<People />} />
            <Route path="imports" element={<Imports />} />
            <Route path="sso" element={<Sso />} />
          </>
        )}
        <Route path="keys" element={<Keys />} />
        <Route path="receipts" element={<Receipts />} />
        <Route path="flags" element={<Flags />} />
        <Route path="slack" element={<Slack />} />
        <Route path="*" element={<Navigate to={isAdmin ? "/admin" : "/admin/keys"} replace />} />
      </Routes>
    </Page>
  );
}
