"""The last step of a restore or copy, which turns the graph into a separate org."""

from mycelium.core.directory import Person
from mycelium.gate import Change, Result
from mycelium.gate.receipts import AccessChange, is_operators
from mycelium.graph import Graph, Step, Transaction
from mycelium.org import keys, recovery, sign_ins, stored_secrets
from mycelium.org.access_changes import log_new_org
from mycelium.org.registry import org_in
from mycelium.org.sso import administration as sso

# Events refer to keys, so the nodes stay. Replacing the digest with the id means that no secret can ever match it.
_VOID_KEYS = Step(
    "activation.void_keys", "MATCH (k:Key) SET k.secret_digest = k.id, k.revoked_at = coalesce(k.revoked_at, $now)"
)
_DESCRIBE = Step(
    "activation.describe",
    "MATCH (o:Org) SET o.slug = $slug, o.embedding_model = $model, o.embedding_dimension = $dimension",
)


async def activate(change: Change, graph: Graph, slug: str, admin: Person, *, keep_keys: bool) -> Result:
    """Set the graph's slug and model, and add an admin key. Its vectors must be this model's."""
    embedder, key = change.caller.services.embedder, await keys.first_key(change, slug, admin)
    transaction = Transaction("settle an org")
    transaction.do(stored_secrets.DELETE_ALL)
    transaction.do(sign_ins.DELETE_ALL)
    sso.settle_copy(transaction, keep_keys=keep_keys)
    if not keep_keys:
        transaction.do(_VOID_KEYS, now=change.now)
    transaction.do(_DESCRIBE, slug=slug, model=embedder.name, dimension=embedder.dimension)
    org = await org_in(graph)
    # If single sign-on is required, the new key works only as the recovery key.
    if keep_keys and not org.sso_required and await recovery.has_lasting_key(graph, org):
        key = key.ending_by(keys.longest_end(org, change.now))
    else:
        keys.name_recovery_key(transaction, org, key.id, change.now)
    recovery.store_admin_key(transaction, admin, key)
    await graph.commit(transaction)
    action = "org.restored" if is_operators(change.caller) else "org.copied"
    await log_new_org(change, graph, AccessChange.of(action, slug=slug, was=org.slug, keys_kept=keep_keys), key)
    return {"key": key.id, "slug": slug, "keys_kept": keep_keys}
