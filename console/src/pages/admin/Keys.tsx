import { useState } from "react";
import { usePages } from "@/api/hooks";
import { write } from "@/api/request";
import { useViewer } from "@/api/viewer";
import { graphql } from "@/generated";
import { Card } from "@/ui/layout";
import { Badge, Person, Time } from "@/ui/marks";
import { Loaded, More } from "@/ui/states";
import { Action } from "./Action";
import { type Made, MakeKey, NewKey, ROLES } from "./MakeKey";

const KEYS = graphql(`
  query Keys($after: String) {
    keys(first: 50, after: $after) {
      nodes { id role label createdAt expiresAt revokedAt person { id name } createdBy { name } }
      pageInfo { hasNextPage endCursor }
    }
  }
`);

const REVOKE = graphql(`
  mutation RevokeAKey($id: ID!) {
    revokeKey(input: { keyId: $id }) { receipt { ...Verdict } }
  }
`);

export function Keys() {
  const viewer = useViewer();
  const pages = usePages(KEYS, {}, (result) => result.keys);
  const [made, setMade] = useState<Made>();
  return (
    <Card
      title={viewer.isAdmin ? "Keys" : "Your keys"}
      lead={viewer.isAdmin ? "A key acts in one person's name. Newest first." : "An admin can make you another."}
      actions={viewer.isAdmin && <MakeKey onMade={setMade} />}
    >
      <Loaded query={pages}>
        {(keys) => (
          <ul className="list" aria-label="Keys">
            {keys.map(({ id, person, role, label, createdAt, createdBy, expiresAt, revokedAt }) => {
              const expired = expiresAt && Date.parse(expiresAt) <= Date.now();
              const own = person.id === viewer.id ? " If you signed in with it, you will be signed out." : "";
              return (
                <li key={id} className="row spread">
                  <div className="row">
                    <Person name={person.name} />
                    <Badge tone={role === "ADMIN" ? "info" : "plain"}>{ROLES[role][0]}</Badge>
                    {label && <span className="prose small">{label}</span>}
                    <span className="muted small">
                      Made <Time at={createdAt} />
                      {createdBy && ` by ${createdBy.name}`}
                      {expiresAt && !expired && !revokedAt && (
                        <>
                          , expires <Time at={expiresAt} />
                        </>
                      )}
                    </span>
                  </div>
                  {revokedAt || expired ? (
                    <Badge tone="bad">{revokedAt ? "Revoked" : "Expired"}</Badge>
                  ) : (
                    <Action
                      danger
                      verb="Revoke"
                      title={`Revoke ${person.name}'s key${label ? ` “${label}”` : ""}`}
                      lead={`It stops working at once, for good.${own}`}
                      send={() => write(REVOKE, { id })}
                    />
                  )}
                </li>
              );
            })}
          </ul>
        )}
      </Loaded>
      <More pages={pages} />
      {made && <NewKey {...made} onClose={() => setMade(undefined)} />}
    </Card>
  );
}
