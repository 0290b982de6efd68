import { useLocation, useSearchParams } from "react-router";
import { Page, Tabs } from "@/ui/layout";
import { Drafts } from "./Drafts";
import { File } from "./File";
import { Finder } from "./Finder";
import { Warnings } from "./Warnings";
import "./code.css";

const VIEWS = { Files: "/files", Warnings: "/warnings", "My drafts": "/drafts" };

export default function Code() {
  return (
    <Page title="Code" lead="What is known of each file, who is changing it, and the mistakes that were warned of.">
      <Tabs label="Code" links={VIEWS} />
      <View />
    </Page>
  );
}

function View() {
  const [{ pathname }, [address]] = [useLocation(), useSearchParams()];
  const [project, path] = [address.get("project"), address.get("path")];
  if (pathname.startsWith("/warnings")) return <Warnings />;
  if (pathname.startsWith("/drafts")) return <Drafts />;
  return project && path ? <File key={`${project} ${path}`} project={project} file={path} /> : <Finder />;
}
