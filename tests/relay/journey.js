// Uses the app as a person would, without a browser. test_relay.py fills the org, and fails on any warning.
import assert from "node:assert/strict";
import { setTimeout as pause } from "node:timers/promises";
import { Suspense } from "react";
import { RelayEnvironmentProvider } from "react-relay";
import { create } from "react-test-renderer";
import { WebSocket } from "ws";
import { App } from "./app/App";
import { connect } from "./app/environment";

globalThis.WebSocket = WebSocket;
const { MYCELIUM_URL: server, MYCELIUM_KEY: key, OLDEST_MEMORY: memoryId } = process.env;

const page = create(
  <RelayEnvironmentProvider environment={connect(server, key)}>
    <Suspense fallback={null}>
      <App />
    </Suspense>
  </RelayEnvironmentProvider>,
  { unstable_isConcurrent: true },
);
const all = (tag) => (page.toJSON() ? page.root.findAllByType(tag) : []);
const click = (label) => all("button").findLast((button) => button.children[0] === label).props.onClick();

async function shows(tag, expected) {
  for (const end = Date.now() + 60_000; ; await pause(20)) {
    try {
      return assert.deepEqual(all(tag).map((element) => element.children[0]), expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** Changes the oldest memory from outside the app. */
async function amend(change) {
  const query = "mutation ($input: AmendInput!) { amend(input: $input) { receipt { accepted } } }";
  const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
  const body = JSON.stringify({ query, variables: { input: { memoryId, ...change } } });
  const { data } = await (await fetch(`${server}/graphql`, { method: "POST", headers, body })).json();
  assert(data.amend.receipt.accepted);
}

async function journey() {
  const titles = (...numbers) => numbers.map((number) => `Problem ${number}, by ana`);
  await shows("h2", titles(5, 4));
  click("More memories");
  await shows("h2", titles(5, 4, 3, 2));
  click("More memories");
  await shows("h2", titles(5, 4, 3, 2, 1));
  console.log("Paged the memories.");

  await shows("blockquote", ["dee"]);
  click("More reports");
  await shows("blockquote", ["dee", "cy", "ben"]);
  await shows("button", Array(5).fill("Refresh"));
  console.log("Paged the reports.");

  await amend({ problem: "Problem 0", solution: "Reboot" });
  await shows("li", ["MEMORY_CHANGED by ana", "OUTCOME_REPORTED by dee"]);
  await shows("h2", titles(5, 4, 3, 2, 0));
  console.log("Heard of a change.");

  await shows("p", Array(5).fill("Retry"));
  click("Refresh");
  await shows("p", [...Array(4).fill("Retry"), "Reboot"]);
  console.log("Refetched a memory.");
}

journey().then(() => process.exit());
