"""Creating and deleting orgs. A new org is built as a draft, and published by one final write."""

import asyncio

from mycelium.common.errors import InputError, Rejected, quoted
from mycelium.common.ids import new_id
from mycelium.core.caller import Caller, Org, Role
from mycelium.core.directory import Directory, Person
from mycelium.gate import Change, Command, Raw, Result, mutation, required
from mycelium.gate.receipts import AccessChange
from mycelium.graph import Step, Transaction
from mycelium.graph.format import FORMAT, prepare
from mycelium.org import drafts, keys, registry, spec, structure
from mycelium.org.access_changes import log_new_org
from mycelium.search.sketches import stored_centre

_DESCRIBE = Step("org.describe", "CREATE (o:Org) SET o = $org")


class CreateOrg(spec.OrgSpec):
    """A new org, with its teams, people and components."""

    slug: str = required("The org's name on this server: 1 to 63 lower-case letters, digits and inner hyphens.")

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        return await registry.slug_errors(caller.services, raw["slug"]) + await super().cross_check(caller, raw)


@mutation(roles={Role.ADMIN}, large=True)
async def create_org(change: Change, command: CreateOrg) -> Result:
    embedder, now = change.caller.services.embedder, change.now
    admin = Person(id=new_id("person"), created_at=now, name=spec.ADMIN_NAME)
    key = await keys.first_key(change, command.slug, admin)
    org = Org(
        id=new_id("org"),
        created_at=now,
        slug=command.slug,
        format=FORMAT,
        embedding_model=embedder.name,
        embedding_dimension=embedder.dimension,
        sketch_centre=stored_centre(embedder.calibration.centre),
        recovery_key_id=key.id,
    )
    contents = Transaction("fill a new org")
    contents.do(_DESCRIBE, org=org)
    directory = await asyncio.to_thread(command.applied_to, Directory.from_entries(), now)
    structure.write(contents, Directory.from_entries(), directory)
    structure.add_people(contents, [admin])
    contents.do(keys.STORE, key=key)

    graph = await drafts.add(change.caller.services, org.slug)
    await prepare(graph)
    await graph.commit(contents)
    await log_new_org(change, graph, AccessChange.of("org.created", slug=org.slug), key, directory)
    drafts.publish(change, org.slug, graph)
    return {"key": key.id, "slug": org.slug}


class DeleteOrg(Command):
    """An org to erase."""

    slug: str = required("The org's name on this server.")


@mutation(roles={Role.ADMIN})
async def delete_org(change: Change, command: DeleteOrg) -> Result:
    services = change.caller.services
    if not (graph := await registry.graph_of(services, command.slug)):
        raise Rejected.at("slug", code="NOT_FOUND", message=f"There is no org {quoted(command.slug)}.")
    graphs, key_ids = [graph, *await drafts.snapshots_of(services, graph)], await keys.unrevoked(graph)
    for each in graphs:
        drafts.withdraw(change, services, each)

    async def erase() -> None:
        for each in graphs:
            await drafts.discard(services, each)
        await services.wake(registry.channels(command.slug, key_ids))

    change.after_commit.append(erase)
    change.log_access("org.deleted", slug=command.slug)
    return {"slug": command.slug}
