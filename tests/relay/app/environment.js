// Connects Relay to a Mycelium server: HTTP for queries and mutations, and a websocket for subscriptions.
import { createClient } from "graphql-ws";
import { Environment, Network, Observable } from "relay-runtime";

export function connect(server, key) {
  const url = `${server}/graphql`;
  const authorization = `Bearer ${key}`;
  const socket = createClient({ url: url.replace(/^http/, "ws"), connectionParams: { authorization } });

  async function send({ text }, variables) {
    const headers = { authorization, accept: "application/graphql-response+json", "content-type": "application/json" };
    const reply = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query: text, variables }) });
    return reply.json();
  }

  function subscribe({ text }, variables) {
    return Observable.create((sink) => socket.subscribe({ query: text, variables }, sink));
  }

  return new Environment({ network: Network.create(send, subscribe) });
}
