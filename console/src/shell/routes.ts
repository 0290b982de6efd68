import {
  Brain,
  FileCode,
  FlaskConical,
  House,
  Inbox,
  Library,
  type LucideIcon,
  MessagesSquare,
  Orbit,
  Radio,
  Search,
  Settings,
} from "lucide-react";
import type { ComponentType } from "react";
import { lazyPage } from "./Boundary";

interface Destination {
  path: string;
  Page: ComponentType;
  /** The tab's title, for a route with no link. */
  title?: string;
  /** For a route with no link: the `to` of the link that stands for it. */
  under?: string;
  /** The route's entry in the navigation. */
  link?: { to: string; text: string; Icon: LucideIcon; demoOnly?: boolean };
}

const Code = lazyPage(() => import("@/pages/code/Code"));

export const ROUTES: Destination[] = [
  { path: "/", Page: lazyPage(() => import("@/pages/home/Home")), link: { to: "/", text: "Overview", Icon: House } },
  {
    path: "/recall",
    Page: lazyPage(() => import("@/pages/recall/Recall")),
    link: { to: "/recall", text: "Recall", Icon: Search },
  },
  { path: "/memories/:id", title: "Memory", Page: lazyPage(() => import("@/pages/memory/Memory")) },
  {
    path: "/memories",
    Page: lazyPage(() => import("@/pages/memories/Memories")),
    link: { to: "/memories", text: "Memories", Icon: Library },
  },
  { path: "/files", Page: Code, link: { to: "/files", text: "Code", Icon: FileCode } },
  { path: "/warnings", title: "Warnings", under: "/files", Page: Code },
  { path: "/drafts", title: "My drafts", under: "/files", Page: Code },
  {
    path: "/live/*",
    Page: lazyPage(() => import("@/pages/live/Live")),
    link: { to: "/live", text: "Live org", Icon: Radio },
  },
  {
    path: "/inbox",
    Page: lazyPage(() => import("@/pages/inbox/Inbox")),
    link: { to: "/inbox", text: "My inbox", Icon: Inbox },
  },
  {
    path: "/rooms/*",
    Page: lazyPage(() => import("@/pages/rooms/Rooms")),
    link: { to: "/rooms", text: "Rooms", Icon: MessagesSquare },
  },
  { path: "/plans", title: "Plans", under: "/rooms", Page: lazyPage(() => import("@/pages/rooms/Plans")) },
  {
    path: "/brain/*",
    Page: lazyPage(() => import("@/pages/brain/Brain")),
    link: { to: "/brain", text: "Brain", Icon: Brain },
  },
  {
    path: "/explorer",
    Page: lazyPage(() => import("@/pages/explorer/Explorer")),
    link: { to: "/explorer", text: "Explorer", Icon: Orbit },
  },
  {
    path: "/playground",
    Page: lazyPage(() => import("@/pages/playground/Playground")),
    link: { to: "/playground", text: "Playground", Icon: FlaskConical, demoOnly: true },
  },
  {
    path: "/admin/*",
    Page: lazyPage(() => import("@/pages/admin/Admin")),
    link: { to: "/admin", text: "Admin", Icon: Settings },
  },
];
