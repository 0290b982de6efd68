import { lazy, Suspense } from "react";
import { Navigate, Route, Routes } from "react-router";
import { Page, Tabs } from "@/ui/layout";
import { Loading } from "@/ui/states";
import { Experts } from "./Experts";
import { Gaps } from "./Gaps";
import { Risk } from "./Risk";
import "./brain.css";

const Savings = lazy(() => import("./Savings"));

const VIEWS = {
  "Who knows what": "/brain",
  "At risk": "/brain/risk",
  Savings: "/brain/savings",
  Gaps: "/brain/gaps",
};

export default function Brain() {
  return (
    <Page title="Brain" lead="What your company knows, who holds it and what is missing, from all that you may see.">
      <Tabs label="Brain" links={VIEWS} />
      <Suspense fallback={<Loading />}>
        <Routes>
          <Route index element={<Experts />} />
          <Route path="risk" element={<Risk />} />
          <Route path="savings" element={<Savings />} />
          <Route path="gaps" element={<Gaps />} />
          <Route path="*" element={<Navigate to="/brain" replace />} />
        </Routes>
      </Suspense>
    </Page>
  );
}
