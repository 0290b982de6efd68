export const componentPath = (name: string) => `/live?${new URLSearchParams({ component: name })}`;
export const noticePath = (id: string) => `/live?notice=${id}`;
export const questionPath = (id: string) => `/live/questions/${id}`;

/** Browsers resolve a path segment of `.` or `..`, even an encoded one, so it gets an `@`, which no encoded name has. */
export const roomPath = (name: string) => `/rooms/${encodeURIComponent(name).replace(/^\.\.?$/, "@$&")}`;
export const negotiationPath = (room: string, id: string) => `${roomPath(room)}/negotiations/${id}`;

/** The inverse of `roomPath`. The router's own parameters will not do: they turn a name's `%2F` into a slash. */
export function roomNameIn(pathname: string): string {
  const segment = (pathname.split("/")[2] ?? "").replace(/^@(?=\.\.?$)/, "");
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment; // A typed address may have a bare %.
  }
}
