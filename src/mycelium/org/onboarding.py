"""Creating an org: its graph is built out of sight, and one last write makes it exist."""

import asyncio
import re

from mycelium.caller import Caller, Org, Role
from mycelium.directory import Directory, Person
from mycelium.errors import InputError
from mycelium.gate import Change, Raw, Result, mutation
from mycelium.graph import Step, Transaction
from mycelium.graph.format import FORMAT, prepare
from mycelium.ids import digest, new_id
from mycelium.org import keys, registry, spec, structure

_DESCRIBE = Step("org.describe", "CREATE (o:Org) SET o = $org")


class CreateOrg(spec.OrgSpec):
    slug: str

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        errors, slug = await super().cross_check(caller, raw), raw["slug"]
        if not re.fullmatch(registry.SLUG, slug):
            message = "A slug has 1 to 63 lower-case letters, digits and inner hyphens, as in 'my-org'."
            errors.insert(0, InputError.at("slug", message=message))
        elif await registry.is_taken(caller.graph, slug):
            errors.insert(0, InputError.at("slug", code="DUPLICATE", message=f"The org {slug!r} exists already."))
        return errors


@mutation("createOrg", CreateOrg, roles={Role.ADMIN}, large=True)
async def create_org(change: Change, command: CreateOrg) -> Result:
    embedder, now = change.caller.services.embedder, change.now
    org = Org(
        id=new_id("org"),
        created_at=now,
        slug=command.slug,
        format=FORMAT,
        embedding_model=embedder.name,
        embedding_dimension=embedder.dimension,
    )
    admin = Person(id=new_id("person"), created_at=now, name=spec.ADMIN_NAME)
    key = keys.Key(
        id=new_id("key"),
        created_at=now,
        person_id=admin.id,
        role=Role.ADMIN,
        secret_digest=digest(registry.key_for(org.slug, change.hand_out_secret())),
    )
    contents = Transaction("fill a new org")
    contents.do(_DESCRIBE, org=org)
    structure.write(contents, Directory.of(), await asyncio.to_thread(command.applied_to, Directory.of(), now))
    structure.add_people(contents, [admin])
    contents.do(keys.STORE, key=key)

    graph = await registry.draft(change.caller, org.slug)
    await prepare(graph, embedder.dimension)
    await graph.commit(contents)
    registry.publish(change, org.slug, graph)
    return {"key": key.id, "slug": org.slug}
