"""The org, its keys and its brain."""

from typing import Annotated

import strawberry

from mycelium.org import agents, current_spec, key_management, keys, onboarding, policy, reorganisation, spec
from mycelium.resolvers.root_fields import of_caller, write
from mycelium.schema.brain import Brain
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.inputs import input_argument
from mycelium.schema.org import CreateKeyPayload, CreateOrgPayload, ErasePersonPayload, Key, Org, OrgPayload, Viewer
from mycelium.schema.paging import Connection
from mycelium.schema.receipts import ReceiptPayload
from mycelium.schema.reorganisation import OrgChangePayload, OrgSpec, OrgSpecPreview
from mycelium.upkeep import erasure


@strawberry.type
class Queries:
    viewer: Viewer = of_caller("The person and role that your key belongs to.")
    org: Org = of_caller("Your org.")
    brain: Brain = of_caller("The org's experts, knowledge at risk, gaps and savings.")

    @resolver("Your and your agents' API keys or, for an admin, all keys. Newest first.", Connection[Key])
    async def keys(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        unused_for_days: Annotated[
            int | None, argument("Only stale keys: those that still work, and were not used for this many days.")
        ] = None,
        name_contains: Annotated[
            str | None, argument("Only keys whose holder's name or alias has this text, in any letter case.")
        ] = None,
    ) -> object:
        return await keys.keys(info.context.caller, first, after, unused_for_days, name_contains)

    @resolver("One of the keys that `keys` lists.", Key | None)
    async def key_by_id(self, info: Info, id: Annotated[strawberry.ID, argument("Its id.")]) -> object:
        return await info.context.load(keys.by_id, id)

    @resolver("The whole org as a spec, to edit and apply. For admins.", OrgSpec)
    async def org_spec(self, info: Info) -> object:
        return await current_spec.current_spec(info.context.caller)

    @resolver("What `applyOrgSpec` would change, or every reason why it would refuse. For admins.", OrgSpecPreview)
    async def preview_org_spec(
        self,
        info: Info,
        teams: Annotated[object, input_argument(list[spec.TeamInput], "All the org's teams.")],
        dependencies: Annotated[
            object, input_argument(list[spec.DependencyInput], "Which components need which.", nullable=True)
        ] = None,
        people: Annotated[
            object, input_argument(list[spec.PersonInput], "People who are on no team.", nullable=True)
        ] = None,
    ) -> object:
        given = {"teams": teams, "dependencies": dependencies or [], "people": people or []}
        return await reorganisation.preview(info.context.caller, given)


@strawberry.type
class Mutations:
    create_org: CreateOrgPayload = write(
        onboarding.create_org, "Create an org and its first admin key. Needs the operator key.", by_operator=True
    )
    delete_org: ReceiptPayload = write(
        onboarding.delete_org, "Erase an org for good. Needs the operator key.", by_operator=True
    )
    set_policy: OrgPayload = write(policy.set_policy, "Set the org's policies. For admins.")
    change_org: OrgChangePayload = write(
        reorganisation.change_org,
        "Add, rename, move, retire or bring back teams, people, components and dependencies. For admins.",
    )
    apply_org_spec: OrgChangePayload = write(
        reorganisation.apply_org_spec, "Make the org match a whole new spec. For admins."
    )
    create_key: CreateKeyPayload = write(key_management.create_key, "Create an API key.")
    rotate_key: CreateKeyPayload = write(key_management.rotate_key, "Replace an API key with a new one, atomically.")
    erase_person: ErasePersonPayload = write(
        erasure.erase_person, "Delete, for good, what was private to a retired person. For admins."
    )
    revoke_key: ReceiptPayload = write(key_management.revoke_key, "Revoke an API key, and end its subscriptions.")
    create_agent: CreateKeyPayload = write(agents.create_agent, "Create a named agent and its key.")
