import { ReceiptText } from "lucide-react";
import { Link, useSearchParams } from "react-router";
import { usePages } from "@/api/hooks";
import { request } from "@/api/request";
import { graphql } from "@/generated";
import type { ReceiptsQuery } from "@/generated/graphql";
import { Button, Field, Form, type Values } from "@/ui/controls";
import { midnight } from "@/ui/days";
import { words } from "@/ui/format";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { NameField } from "./Directory";
import { useFilter } from "./Filter";
import { InputErrors } from "./InputErrors";
import { Shortened } from "./Shortened";

const RECEIPTS = graphql(`
  query Receipts(
    $accepted: Boolean, $access: Boolean, $person: String, $keyId: ID, $kind: String, $target: String,
    $since: DateTime, $until: DateTime, $after: String
  ) {
    receipts(
      first: 30, accepted: $accepted, access: $access, person: $person, keyId: $keyId, kind: $kind, target: $target,
      since: $since, until: $until, after: $after
    ) {
      nodes {
        id mutation accepted at person { name } keyId address requestId targets
        accessChanges { summary }
        errors { code path }
      }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const MATCHES = graphql(`
  query PeopleWithPartOfAName($part: String!) {
    org { people(first: 2, includeRetired: true, nameContains: $part) { nodes { name } } }
  }
`);

/** The name of the one person whom `part` finds. Otherwise `part` itself, for the server to accept or explain. */
async function completed(part: string): Promise<string> {
  if (!part) return part;
  const found = await request(MATCHES, { part }, { quiet: true }).catch(() => null);
  const [only, another] = found?.org.people.nodes ?? [];
  return only && !another ? only.name : part;
}

/** The inputs of the search form, by the name that each has in the page's address. */
const SEARCH = {
  person: { label: "Person", type: "text", placeholder: "Part of a name" },
  kind: { label: "Kind", type: "text", placeholder: "As in createKey" },
  target: { label: "Target", type: "text", placeholder: "An id, person or team" },
  keyId: { label: "Key id", type: "text", placeholder: "key_…" },
  from: { label: "First day", type: "date", placeholder: undefined },
  to: { label: "Last day", type: "date", placeholder: undefined },
};

/** Text for error codes, as listed receipts have no messages. A code that is missing here is shown as words. */
const CAUSES: Record<string, string> = {
  INVALID: "Not valid",
  EMPTY: "Missing or empty",
  LIMIT_EXCEEDED: "Over a limit",
  DUPLICATE: "Already exists, or was given twice",
  CYCLE: "Would create a cycle",
  UNKNOWN_NAME: "Nothing has this name",
  RETIRED: "Names something that is retired",
  FORGOTTEN: "Names something that was forgotten",
  AMBIGUOUS_RUN: "Could belong to several runs",
  SESSION_ENDED: "The session had ended",
  ENDED: "Already ended or closed",
  SUPERSEDED: "Already replaced",
  TAKEN: "Already taken",
  BLOCKED: "Waits for another task",
  STALE_PROPOSAL: "No longer the current proposal",
  VERSION_CONFLICT: "Changed after the caller read it",
  IDEMPOTENCY_CONFLICT: "Idempotency key reused with other input",
  LAST_ADMIN: "Would leave the org with no admin",
};

const explained = ({ code, path }: { code: string; path: string[] }) => ({
  path,
  message: CAUSES[code] ?? words(code),
});

export function Receipts() {
  const [params, setParams] = useSearchParams();
  const [shown, filter] = useFilter("All", "Access", "Rejected");
  const variables = {
    accepted: shown === "Rejected" ? false : null,
    access: shown === "Access" ? true : null,
    person: params.get("person"),
    kind: params.get("kind"),
    target: params.get("target"),
    keyId: params.get("keyId"),
    since: midnight(params.get("from")),
    until: midnight(params.get("to"), 1),
  };
  const pages = usePages(RECEIPTS, variables, (result) => result.receipts);
  const searching = Object.keys(SEARCH).some((name) => params.has(name));
  const search = async (value: Values) => {
    const person = await completed(value("person"));
    const given = Object.keys(SEARCH).map((name) => [name, name === "person" ? person : value(name)]);
    setParams(Object.fromEntries([["show", shown.toLowerCase()], ...given.filter(([, text]) => text)]));
  };
  return (
    <Card
      title="Receipts"
      lead="Every write leaves a receipt. By default it is kept for 30 days, or a year if it changed access. A rejected write changed nothing, and only its caller got the full message."
      actions={filter}
    >
      <Form key={JSON.stringify(Object.keys(SEARCH).map((name) => params.get(name)))} onSubmit={search}>
        <div className="row">
          {Object.entries(SEARCH).map(([name, { label, ...rest }]) => {
            const input = { name, size: 17, defaultValue: params.get(name) ?? "", ...rest };
            return name === "person" ? (
              <NameField key={name} label={label} among="people" required={false} {...input} />
            ) : (
              <Field key={name} label={label}>
                <input {...input} />
              </Field>
            );
          })}
        </div>
        <div className="row">
          <Button small type="submit">
            Filter
          </Button>
          {searching && (
            <Button small look="quiet" onClick={() => search(() => "")}>
              Clear
            </Button>
          )}
          <span className="muted small">
            To export them, run <code>mycelium org export-receipts</code>.
          </span>
        </div>
      </Form>
      <Loaded query={pages}>
        {(receipts) =>
          receipts.length === 0 ? (
            <Empty icon={ReceiptText} title={searching || shown !== "All" ? "No receipt matches" : "No writes yet"} />
          ) : (
            <ul className="list" aria-label="Receipts">
              {receipts.map((receipt) => (
                <Receipt key={receipt.id} {...receipt} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
    </Card>
  );
}

function Receipt(receipt: ReceiptsQuery["receipts"]["nodes"][number]) {
  const { mutation, accepted, at, person, keyId, address, requestId, targets, accessChanges, errors } = receipt;
  return (
    <li className="stack tight">
      <div className="row spread">
        <div className="row">
          <Badge tone={accepted ? "good" : "bad"}>{accepted ? "Accepted" : "Rejected"}</Badge>
          <code>{mutation}</code>
          {accessChanges.length > 0 && <Badge tone="info">Access</Badge>}
        </div>
        <div className="row muted small">
          {person ? <Person name={person.name} /> : <span>The server or its operator</span>}
          <Time at={at} />
        </div>
      </div>
      <Shortened className="stack tight small" of={accessChanges.map((change) => change.summary)} />
      {errors.length > 0 && <InputErrors of={errors.map(explained)} />}
      <Shortened className="row small" of={targets}>
        {(id) => <Link to={`?target=${id}`}>{id}</Link>}
      </Shortened>
      <div className="row muted small">
        {keyId && <span>with {keyId}</span>}
        {address && <span>from {address}</span>}
        {requestId && <span>request {requestId}</span>}
      </div>
    </li>
  );
}
