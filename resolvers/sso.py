"""Single sign-on. Signing in itself is not part of GraphQL: see `app/sso.py`."""

import strawberry

from mycelium.org.sso import administration, identities
from mycelium.resolvers.root_fields import write
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, resolver
from mycelium.schema.paging import Connection
from mycelium.schema.receipts import ReceiptPayload
from mycelium.schema.relations import NameContains
from mycelium.schema.sso import SsoAccount, SsoSettings


@strawberry.type
class Queries:
    @resolver("The org's single sign-on settings; null if it has none. For admins.", SsoSettings | None)
    async def sso(self, info: Info) -> object:
        return await administration.overview(info.context.caller)

    @resolver("Your account at the identity provider or, for an admin, everyone's.", Connection[SsoAccount])
    async def sso_accounts(
        self, info: Info, first: First = 50, after: After = None, name_contains: NameContains = None
    ) -> object:
        return await identities.page(info.context.caller, first, after, name_contains)


@strawberry.type
class Mutations:
    set_sso: ReceiptPayload = write(
        administration.set_sso, "Set up or change single sign-on. A new provider or secret is tried first. For admins."
    )
    remove_sso: ReceiptPayload = write(
        administration.remove_sso, "Turn single sign-on off, and revoke the keys that depend on it. For admins."
    )
    unlink_sso_account: ReceiptPayload = write(
        administration.unlink_sso_account,
        "Forget a person's account at the provider, and revoke the keys that depend on it. For admins.",
    )
