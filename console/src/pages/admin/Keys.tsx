import { KeyRound } from "lucide-react";
import { useState } from "react";
import { usePages, useQuery } from "@/api/hooks";
import { useViewer } from "@/api/viewer";
import { write } from "@/api/write";
import { graphql } from "@/generated";
import type { ListedKeyFragment } from "@/generated/graphql";
import { Action } from "@/ui/Action";
import { Button, Field } from "@/ui/controls";
import { useFind, useParameter } from "@/ui/filters";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Empty, Loaded, More } from "@/ui/states";
import { AddAgent, GRANTS, MakeKey, ROLES, RotateKey, type Rotation } from "./MakeKey";

graphql(`
  fragment ListedKey on Key {
    id role label createdAt expiresAt revokedAt lastUsedAt replacedById isRecoveryKey isExtended
    person { id name } createdBy { name }
  }
`);

const KEYS = graphql(`
  query Keys($after: String, $unusedForDays: Int, $nameContains: String) {
    keys(first: 50, after: $after, unusedForDays: $unusedForDays, nameContains: $nameContains) {
      nodes { ...ListedKey }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const LIMITS = graphql(`
  query KeyLimits {
    viewer { keyId person { owner { id } } }
    org { maxKeyDays }
  }
`);

const KEYS_MADE = graphql(`
  query KeysMadeByAKey($id: ID!) {
    keyById(id: $id) { keysMade { id role label person { name } } }
  }
`);

const REVOKE = graphql(`
  mutation RevokeAKey($input: RevokeKeyInput!) {
    revokeKey(input: $input) { receipt { ...Verdict } }
  }
`);

const SET_POLICY = graphql(`
  mutation SetKeyPolicy($input: SetPolicyInput!) {
    setPolicy(input: $input) { receipt { ...Verdict } }
  }
`);

export function Keys() {
  const viewer = useViewer();
  const [[nameContains, find], [unused, setUnused]] = [useFind("Find by holder"), useParameter("unused")];
  const variables = { nameContains, unusedForDays: Number(unused) || null };
  const pages = usePages(KEYS, variables, (result) => result.keys, { keep: true });
  const limits = useQuery(LIMITS, {}).data;
  // The dialog is kept outside the list. After a lost reply, the row is already rotated and offers no second try.
  const [rotation, setRotation] = useState<Rotation>();
  const isAgent = Boolean(limits?.viewer.person?.owner);
  const grants = isAgent && !viewer.isAdmin ? [] : GRANTS[viewer.role];
  const days = limits?.org.maxKeyDays;
  return (
    <Card
      title={viewer.isAdmin ? "Keys" : "Your keys"}
      lead={`A key acts in one person's name${days ? `, for at most ${days} days` : ""}. Newest first.`}
      actions={
        <>
          {viewer.isAdmin && limits && <Lifetime days={days ?? 0} />}
          {grants.includes("MEMBER") && !isAgent && <AddAgent />}
          {grants.length > 0 && <MakeKey />}
        </>
      }
    >
      <div className="admin-find">
        {find}
        <select aria-label="Which keys" value={unused ?? ""} onChange={(event) => setUnused(event.target.value)}>
          <option value="">All keys</option>
          {[7, 30, 90].map((days) => (
            <option key={days} value={days}>
              Unused for {days} days
            </option>
          ))}
        </select>
      </div>
      <Loaded query={pages}>
        {(keys) =>
          keys.length === 0 ? (
            <Empty icon={KeyRound} title="No key matches" />
          ) : (
            <ul className="list" aria-label="Keys">
              {keys.map((each) => {
                const isInUse = each.id === limits?.viewer.keyId;
                const mayRotate = !each.replacedById && (isInUse || grants.includes(each.role));
                return (
                  <Row key={each.id} listed={each} isInUse={isInUse} onRotate={mayRotate ? setRotation : undefined} />
                );
              })}
            </ul>
          )
        }
      </Loaded>
      <More pages={pages} />
      {rotation && <RotateKey {...rotation} onClose={() => setRotation(undefined)} />}
    </Card>
  );
}

function Lifetime({ days }: { days: number }) {
  return (
    <Action
      verb="Set"
      text="Longest lifetime"
      title="Set the longest lifetime"
      lead="Every key but the recovery key will expire within this many days from now. Raising it later lengthens none. To set or shorten it, sign in with the recovery key."
      keep="key-lifetime"
      send={(value) => write(SET_POLICY, { input: { maxKeyDays: Number(value("days")) } })}
    >
      <Field label="Days" path="maxKeyDays" hint="0 means no limit.">
        <input name="days" type="number" min={0} max={3650} defaultValue={days} required />
      </Field>
    </Action>
  );
}

interface RowProps {
  listed: ListedKeyFragment;
  isInUse: boolean;
  /** Omitted if the user may not rotate this key. */
  onRotate?: (rotation: Rotation) => void;
}

function Row({ listed, isInUse, onRotate }: RowProps) {
  const { id, person, role, label, createdAt, createdBy, expiresAt, revokedAt, lastUsedAt } = listed;
  const { canWrite } = useViewer();
  const hasExpired = expiresAt && Date.parse(expiresAt) <= Date.now();
  // A sign-in would revive a key that single sign-on extends, so it can still be revoked.
  const hasEnded = revokedAt || (hasExpired && !listed.isExtended);
  const name = `${person.name}'s key${label ? ` “${label}”` : ""}`;
  const signsOut = isInUse ? " You are signed in with it, so you will be signed out." : "";
  const rotation = {
    keyId: id,
    person: person.name,
    title: `Rotate ${name}`,
    lead: `A new key replaces it.${signsOut}`,
  };
  return (
    <li className="row spread">
      <div className="row">
        <Person name={person.name} />
        <Badge tone={role === "ADMIN" ? "info" : "plain"}>{ROLES[role][0]}</Badge>
        {listed.isRecoveryKey && <Badge tone="info">Recovery key</Badge>}
        {listed.replacedById && <Badge>Rotated</Badge>}
        {hasExpired && !hasEnded && <Badge tone="bad">Suspended</Badge>}
        {label && <span className="prose small">{label}</span>}
        <span className="muted small">
          Made <Time at={createdAt} />
          {createdBy && ` by ${createdBy.name}`}
          {isInUse ? ", in use here" : lastUsedAt ? ", last used " : ", no use recorded"}
          {!isInUse && lastUsedAt && <Time at={lastUsedAt} />}
          {listed.isExtended && ", extended by single sign-on"}
          {expiresAt && !hasEnded && !listed.isExtended && (
            <>
              , expires <Time at={expiresAt} />
            </>
          )}
        </span>
      </div>
      {hasEnded ? (
        <Badge tone="bad">{revokedAt ? "Revoked" : "Expired"}</Badge>
      ) : (
        <div className="row">
          {isInUse && role === "ADMIN" && !listed.isRecoveryKey && !expiresAt && (
            <Action
              verb="Make it the recovery key"
              title="Make it the recovery key"
              lead="The recovery key never expires, and works without single sign-on. The present one becomes an ordinary key."
              send={() => write(SET_POLICY, { input: { makeRecoveryKey: true } })}
            />
          )}
          {onRotate && !hasExpired && (
            <Button small aria-label={rotation.title} onClick={() => onRotate(rotation)}>
              Rotate
            </Button>
          )}
          {(canWrite || isInUse) && (
            <Action
              danger
              verb="Revoke"
              title={`Revoke ${name}`}
              lead={`It stops working at once, for good.${signsOut}`}
              send={(value) =>
                write(REVOKE, { input: { keyId: id, withKeysMade: value("made") ? value("made") === "revoke" : null } })
              }
            >
              <KeysMade id={id} />
            </Action>
          )}
        </div>
      )}
    </li>
  );
}

function KeysMade({ id }: { id: string }) {
  const made = useQuery(KEYS_MADE, { id }).data?.keyById?.keysMade ?? [];
  if (made.length === 0) return null;
  const names = made.map(({ person, role, label }) => `${person.name} (${label || ROLES[role][0]})`);
  const shown = names.slice(0, 10).join(", ") + (names.length > 10 ? `, and ${names.length - 10} more` : "");
  return (
    <Field label="The keys that it made" path="withKeysMade" hint={`For ${shown}.`}>
      <select name="made" required defaultValue="">
        <option value="" disabled>
          Choose
        </option>
        <option value="revoke">Revoke them too: it may have been stolen</option>
        <option value="keep">Keep them</option>
      </select>
    </Field>
  );
}
