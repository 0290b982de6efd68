const WITH_HEADERS = ["graphiql:tabState", "graphiql:queries", "graphiql:favorites"];
const KEY = /(myc_[a-z0-9-]+|myc-operator)_[\w-]{43}/g;

/**
 * One of GraphiQL's stored entries, without headers or keys. Null if nothing of it may be stored.
 * @param {string} entry @param {string} text
 */
export function withoutKeys(entry, text) {
  if (entry === "graphiql:headers") return null;
  /** @param {string} name @param {unknown} value */
  const dropHeaders = (name, value) => (name === "headers" || name === "hash" ? undefined : value);
  try {
    return (WITH_HEADERS.includes(entry) ? JSON.stringify(JSON.parse(text), dropHeaders) : text).replace(KEY, "KEY");
  } catch {
    return null;
  }
}
