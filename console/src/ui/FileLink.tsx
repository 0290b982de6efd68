import { Link } from "react-router";

/** The address of a file's page. */
export const filePath = (project: string, path: string) => `/files?${new URLSearchParams({ project, path })}`;

/** A file's path, as a link to what is known of it and who is changing it. Without a repository it is only text. */
export function FileLink({ project, path }: { project?: string | null; path: string }) {
  const name = <code style={{ overflowWrap: "anywhere" }}>{path}</code>;
  return project ? <Link to={filePath(project, path)}>{name}</Link> : name;
}
