"""The fault benchmark's clients: their orgs, and what they do."""

from collections.abc import Callable, Coroutine

from mycelium.adapters.client.connection import Connection
from mycelium.eval.faults import identity_provider
from mycelium.eval.faults.clients import coordination, footprints, memories, sign_ins
from mycelium.eval.faults.clients.engineer import Engineer, Org, World, mutate

Action = Callable[[Engineer], Coroutine[None, None, None]]

BEGINNINGS: list[Action] = [
    *(memories.remember, memories.import_batch, memories.remember_hidden, memories.remember_anchored),
    *(footprints.save_draft, sign_ins.sign_in_with_key, sign_ins.sign_in_at_provider, sign_ins.log_in),
    *(footprints.report_work, coordination.announce, coordination.ask, coordination.negotiate),
]
SEQUELS: list[Action] = [
    *(memories.report_outcome, memories.hide_import, memories.forget, memories.revise, memories.write_invalid),
    *(footprints.finish_draft, sign_ins.end_sign_in),
]
"""Actions on what earlier ones have left."""

_PEOPLE = ("ana", "ben", "cy", "dee", "eli", "fay")
"""Both orgs use the same names and idempotency keys, so that any mix-up between orgs would show."""


async def create_org(world: World, operator: Connection, slug: str, seed: str) -> Org:
    """Create an org. Each engineer gets a team, a room, and a session on a service that depends on `core`."""
    teams = [{"name": f"{n}-team", "people": [{"name": n}], "components": [{"name": f"{n}-service"}]} for n in _PEOPLE]
    teams.append({"name": "platform", "components": [{"name": "core"}]})
    dependencies = [{"component": f"{name}-service", "dependsOn": "core"} for name in _PEOPLE]
    created = await mutate(operator, "createOrg", slug=slug, teams=teams, dependencies=dependencies)
    org = Org(slug, operator.with_key(created["adminKey"]))
    application = {"issuer": world.provider.issuer, "clientId": identity_provider.CLIENT_ID}
    await mutate(org.admin, "setSso", **application, admitDomains=[identity_provider.DOMAIN])
    for name in _PEOPLE:
        made = await mutate(org.admin, "createKey", person=name, role="ADMIN")  # Only admins import batches.
        connection = operator.with_key(made["key"])
        started = await mutate(connection, "startSession", task=name, components=[f"{name}-service"])
        await mutate(connection, "createRoom", name=name)
        world.engineers.append(Engineer(world, org, name, connection, started["session"]["id"], seed))
    return org
