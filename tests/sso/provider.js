// oidc-provider over TLS on loopback. Tests steer it through POST /control, and sign in by giving an account's id.
import { createHmac, generateKeyPairSync, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import MemoryAdapter, { setStorage } from "oidc-provider/lib/adapters/memory_adapter.js";

const [certificate, tlsKey] = process.argv.slice(2).map((file) => readFileSync(file));
const server = createServer({ cert: certificate, key: tlsKey }, (request, response) => route(request, response));
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const issuer = `https://localhost:${server.address().port}`;

const accounts = {}; // The claims of each enabled account.
const seen = { refreshes: {}, errors: [], tokens: [], held: 0 };
let faults = {}; // down, hang, keep (those that hang), claims (for the ID token), signature (see `altered`).
const newKey = () => ({ kid: randomUUID(), ...generateKeyPairSync("rsa", { modulusLength: 2048 }) });
const stranger = newKey();
let key, provider, handle;

// Grants and sessions are in the library's own memory store, which outlives each `Provider`. By default it evicts.
setStorage(new Map());

function rotateKeys() {
  key = newKey();
  provider = new Provider(issuer, {
    jwks: { keys: [{ ...key.privateKey.export({ format: "jwk" }), kid: key.kid }] },
    cookies: { keys: ["only for tests"] },
    claims: { email: ["email", "email_verified"], groups: ["groups"], profile: ["name"] },
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    rotateRefreshToken: true, // A token that is used twice revokes its whole grant.
    ttl: { AccessToken: 600, Grant: 3600, IdToken: 600, Interaction: 600, RefreshToken: 3600, Session: 600 },
    findAccount: (_, id) => accounts[id] && { accountId: id, claims: () => ({ sub: id, ...accounts[id] }) },
  });
  provider.on("grant.error", (ctx, error) => seen.errors.push([ctx.oidc.params?.grant_type, error.error_detail]));
  provider.use(async (ctx, next) => {
    await next();
    if (ctx.oidc?.route !== "token" || !ctx.body?.id_token) return;
    const id = ctx.oidc.account.accountId;
    if (ctx.oidc.params.grant_type === "refresh_token") seen.refreshes[id] = (seen.refreshes[id] ?? 0) + 1;
    if (ctx.body.refresh_token) seen.tokens.push(ctx.body.refresh_token);
    if (faults.claims || faults.signature) ctx.body.id_token = altered(ctx.body.id_token, ctx.oidc.client);
  });
  handle = provider.callback();
}

function altered(token, client) {
  const encode = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
  const claims = { ...JSON.parse(Buffer.from(token.split(".")[1], "base64url")), ...faults.claims };
  const alg = { none: "none", secret: "HS256" }[faults.signature] ?? "RS256";
  const signed = `${encode({ alg, kid: key.kid })}.${encode(claims)}`;
  const signatures = {
    none: () => Buffer.alloc(0),
    HS256: () => createHmac("sha256", client.clientSecret).update(signed).digest(),
    RS256: () => sign("sha256", Buffer.from(signed), (faults.signature ? stranger : key).privateKey),
  };
  return `${signed}.${signatures[alg]().toString("base64url")}`;
}

async function control(order) {
  Object.assign(accounts, order.accounts);
  faults = order.faults ?? faults;
  if (order.rotate) rotateKeys();
  if (order.client) await new MemoryAdapter("Client").upsert(order.client.client_id, order.client);
  return seen;
}

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  if (request.method === "GET") {
    response.setHeader("content-type", "text/html");
    return response.end(`<!doctype html><title>Provider</title><link rel="icon" href="data:,">
      <form method="post"><label>Account <input name="account"></label><button>Sign in</button></form>`);
  }
  const accountId = new URLSearchParams(await text(request)).get("account");
  if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

async function route(request, response) {
  if (request.url === "/control") return response.end(JSON.stringify(await control(JSON.parse(await text(request)))));
  if (faults.down) return request.socket.destroy();
  if (faults.hang) {
    seen.held += 1;
    while (faults.hang || faults.keep) await new Promise((later) => setTimeout(later, 50));
    if (request.socket.destroyed) return;
  }
  return request.url.startsWith("/interaction/") ? interact(request, response) : handle(request, response);
}

rotateKeys();
console.log(issuer);
