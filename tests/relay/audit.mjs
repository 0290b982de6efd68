// Runs the audit of GraphQL over HTTP against a server, and prints each result.
import { auditServer } from "graphql-http";

const { MYCELIUM_URL: server, MYCELIUM_KEY: key } = process.env;

function fetchFn(url, options) {
  const headers = new Headers(options?.headers);
  headers.set("authorization", `Bearer ${key}`);
  return fetch(url, { ...options, headers });
}

const results = await auditServer({ url: `${server}/graphql`, fetchFn });
console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));
