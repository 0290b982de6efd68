"""A sandbox: a copy of an org under another slug, without its keys."""

from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.core.caller import Caller, Role
from mycelium.gate import Change, Command, Raw, Result, mutation, required
from mycelium.graph import Transaction
from mycelium.org import drafts, registry
from mycelium.org.archive.activation import activate


class CopyOrg(Command):
    """A sandbox copy of the org to create."""

    slug: str = required("The copy's slug: 1 to 63 lower-case letters, digits and inner hyphens.")
    operator_key: str = required("The server's operator key, which is needed to create any org.", repr=False)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if not registry.is_operator(caller.services, raw["operator_key"]):
            raise Forbidden("`operatorKey` is not this server's operator key. A copy is a new org, so it needs that.")
        return await registry.slug_errors(caller.services, raw["slug"])


@mutation(roles={Role.ADMIN})
async def copy_org(change: Change, command: CopyOrg) -> Result:
    caller, services = change.caller, change.caller.services
    graph = await drafts.add(services, command.slug, copy_of=caller.graph)
    await caller.graph.copy_to(graph)
    result = await activate(change, graph, command.slug, caller.person, keep_keys=False)
    await services.database.rewrite_log(graph)  # Compacts the AOF, which has the whole copy as a single command.
    publishing = Transaction("publish a copy")
    drafts.publish(publishing, command.slug, graph)
    if not await drafts.registry_graph(services).commit(publishing):
        await drafts.discard(services, graph)
        raise Rejected.at("slug", code="DUPLICATE", message=f"The org {command.slug!r} was created meanwhile.")
    return result
