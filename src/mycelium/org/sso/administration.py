"""What admins do: set single sign-on up, change it, turn it off, and unlink a person's account."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, Field, SecretStr

from mycelium.common import limits
from mycelium.common.errors import Forbidden, Rejected, quoted
from mycelium.common.ids import new_id, new_secret
from mycelium.core.caller import Caller, Role
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, Identifier, Items, KnownPerson, KnownTeam
from mycelium.graph import Guard, Step, Transaction, Unchanged
from mycelium.org import keys, stored_secrets
from mycelium.org.registry import org_in
from mycelium.org.sso import config, identities, login_requests
from mycelium.org.sso.config import CLIENT_SECRET, GroupTeam, SsoConfig
from mycelium.org.sso.errors import SsoError
from mycelium.org.sso.identities import Identity
from mycelium.org.sso.provider import Provider, Registration

_EXISTS = Guard("sso.config_exists", "MATCH (c:SsoConfig)")
_DELETE = Step("sso.delete_config", "MATCH (c:SsoConfig) DELETE c")
_SAVE = Step("sso.save_config", "MERGE (c:SsoConfig) SET c = $config")
_REQUIRE = Step("sso.require", "MATCH (o:Org) SET o.sso_required = $required")
_CHECK_SOON = Step(
    "sso.check_soon",
    """
    MATCH (i:Identity) WHERE i.check_at IS NOT NULL AND NOT i.checking
    SET i.check_at = $now
    """,
)
_END_TURNS = Step("sso.end_turns", "MATCH (i:Identity) WHERE i.checking SET i.turn = $turn, i.checking = false")
_REFUSAL_AS_READ = Unchanged("sso.refusal_as_read", "Identity", "refused_at", "nonce")
_ALL_LINKS = Guard("sso.links", "MATCH (i:Identity)")
_USE_RECOVERY_KEY = "Use the org's recovery key, or make one with `mycelium database admin-key`."


@dataclass(frozen=True)
class Overview:
    config: SsoConfig
    required: bool
    redirect_uri: str | None
    secret_missing: bool


async def overview(caller: Caller) -> Overview | None:
    if caller.role is not Role.ADMIN:
        raise Forbidden("Only an admin may read the single sign-on settings.")
    if not (settings := await config.load(caller)):
        return None
    missing = settings.has_secret and not await stored_secrets.read(caller, CLIENT_SECRET)
    uri = config.redirect_uri(caller) if caller.services.settings.public_url else None
    return Overview(settings, (await org_in(caller.graph)).sso_required, uri, missing)


def _issuer(text: str) -> str:
    if not re.fullmatch(r"https://[^\s/@?#\\]+(/[^\s?#\\]*)?", text) or not text.isascii():
        raise problem("INVALID", "`issuer` must be an https address with no query, as in https://acme.okta.com.")
    return text


def _domain(text: str) -> str:
    if not re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", domain := text.lower().removeprefix("@")):
        raise problem("INVALID", f"{quoted(text)} is not a domain. Give each in full, as in example.com.")
    return domain


def _credential(text: str) -> str:
    """Not scrubbed, since a client's id or secret looks like just what the scrubber removes."""
    if not re.fullmatch(rf"[ -~]{{0,{limits.IDENTIFIER}}}", text.strip()):
        raise problem("INVALID", f"This must be at most {limits.IDENTIFIER:,} printable ASCII characters.")
    return text.strip()


Credential = Annotated[str, AfterValidator(_credential)]
Domain = Annotated[Identifier, AfterValidator(_domain)]


class GroupTeamInput(Command):
    """A group at the provider whose members are on a team."""

    group: Identifier = required("The group, exactly as the provider's claim has it.")
    team: KnownTeam = required("The team's name.")


class SetSso(Command):
    """Single sign-on settings. Omitted fields are unchanged, and a list replaces the one before."""

    issuer: Annotated[Identifier, AfterValidator(_issuer)] | None = optional("The provider's issuer. Needed at first.")
    client_id: Credential | None = optional("The id of the application at the provider. Needed at first.")
    client_secret: Credential | None = optional(
        "Its secret, which is never shown again. Needed with a new issuer or id; empty if it has none.", repr=False
    )
    admit_domains: Distinct[Domain] | None = optional("Add anyone who signs in with a verified address at these.")
    admit_groups: Distinct[Identifier] | None = optional("Add anyone who signs in as a member of one of these groups.")
    admin_groups: Distinct[Identifier] | None = optional("Groups whose members may sign in as admins.")
    admins: Distinct[KnownPerson] | None = optional("People who may sign in as admins.")
    group_teams: Items[GroupTeamInput] | None = optional("Teams whose members the provider's groups decide.")
    groups_claim: Identifier | None = optional("The claim that lists a person's groups. At first it is `groups`.")
    outage_minutes: Annotated[float, Field(gt=0, le=10_080, allow_inf_nan=False)] | None = optional(
        "How long access goes on while the provider does not answer. At first it is 240."
    )
    required: bool | None = optional(
        "Refuse people's keys that do not come from signing in, and agents whose owner has never signed in. Not CI's."
    )

    def changes(self) -> dict[str, Any]:
        given = {name: value for name, value in self if value is not None}
        if self.admins is not None:
            given["admin_ids"] = [person.id for person in self.admins]
        if self.group_teams is not None:
            given["group_teams"] = [GroupTeam(each.group, each.team.id) for each in self.group_teams]
        if self.client_secret is not None:
            given["has_secret"] = bool(self.client_secret)
        return {name: value for name, value in given.items() if name in SsoConfig.model_fields}


@mutation(roles={Role.ADMIN})
async def set_sso(change: Change, command: SetSso) -> Result:
    old, was_required = await _guarded_config(change), (await org_in(change.caller.graph)).sso_required
    if not (old or command.changes() or command.required):
        return {}
    before = dict(old) if old else {"id": new_id("sso"), "created_at": change.now}
    values = before | command.changes()
    for name, field in (("issuer", "issuer"), ("client_id", "clientId")):
        if not values.get(name):
            raise Rejected.at(field, code="EMPTY", message=f"`{field}` is needed to set up single sign-on.")
    new, is_required = SsoConfig(**values), was_required if command.required is None else command.required
    moved = not old or (old.issuer, old.client_id) != (new.issuer, new.client_id)
    if old and old.has_secret and moved and command.client_secret is None:  # The old one must not go to another host.
        raise Rejected.at("clientSecret", code="EMPTY", message="A new issuer or client id needs its own secret.")
    await _refuse_lock_out(change, old, new, moved=moved, requiring=is_required and not was_required)
    if moved or command.client_secret is not None:
        await _check_provider(change.caller, new, command.client_secret)
    elif new == old and is_required == was_required:
        return {}

    if command.client_secret:
        stored_secrets.store(change, CLIENT_SECRET, SecretStr(command.client_secret))
    elif not new.has_secret:
        stored_secrets.delete(change, [CLIENT_SECRET])
    linked = await identities.everyone(change.caller)
    if moved:  # Refresh tokens belong to the former client.
        stored_secrets.delete(change, [each.token_name for each in linked])
        change.do(_END_TURNS, turn=new_secret())  # Or a renewal under way would store one, and the provider refuse it.
    for each in linked:  # Not left to the next check, which needs the provider.
        if old and old.is_admin(each.person_id, each.groups) and not new.is_admin(each.person_id, each.groups):
            await identities.demote_keys(change, each.person_id)
    change.do(_SAVE, config=new.model_copy(update={"version": new.version + 1}))
    change.do(_REQUIRE, required=is_required)
    change.do(_CHECK_SOON)  # Applies new teams within seconds.
    if is_required and not was_required:
        change.wakes.update(await keys.unrevoked(change.caller.graph))
    facts = {name: _fact(value) for name, value in new if name not in ("id", "created_at", "version")}
    change.log_access("sso.configured", **facts, required=is_required, secret_changed=bool(command.client_secret))
    return {}


def _fact(value: Any) -> Any:
    if isinstance(value, tuple):
        return ", ".join(f"{v.group}={v.team_id}" if isinstance(v, GroupTeam) else v for v in value) or None
    return value


async def _guarded_config(change: Change) -> SsoConfig | None:
    if settings := await config.load(change.caller):
        change.assume(config.AS_READ, settings)
    else:
        change.forbid(_EXISTS)
    return settings


async def _check_provider(caller: Caller, new: SsoConfig, secret: str | None) -> None:
    try:
        uri = config.redirect_uri(caller)
        registration = Registration(new.issuer, new.client_id, SecretStr(secret) if secret else None, uri)
        await (await Provider.discover(caller.services.settings, registration, fresh=True)).check_client()
    except SsoError as error:
        field = "clientSecret" if error.code == "WRONG_CLIENT" else "issuer"
        raise Rejected.at(field, code="PROVIDER_FAILED", message=str(error)) from None


async def _refuse_lock_out(
    change: Change, old: SsoConfig | None, new: SsoConfig, *, moved: bool, requiring: bool
) -> None:
    """Reject settings under which the key that asks for them might stop being an admin's."""
    caller, key = change.caller, await keys.asking_key(change)
    sponsor = await identities.of_person(caller, key.follows_id) if key.follows_id else None
    if requiring and (not sponsor or sponsor.person_id != key.person_id):
        message = "Sign in as an admin by single sign-on, and require it with that key. That proves that it works."
        raise Rejected.at("required", code="LOCK_OUT", message=message)
    if key.id == caller.org.recovery_key_id or not old:
        return
    is_linked = sponsor or await identities.of_person(caller, caller.person.owner_id or caller.person.id)
    if (is_linked and moved) or (sponsor and old.groups_claim != new.groups_claim and old.admin_groups):
        message = f"Your key depends on the provider, so a mistake here would lock you out. {_USE_RECOVERY_KEY}"
        raise Rejected.at(code="LOCK_OUT", message=message)
    if sponsor and not new.is_admin(sponsor.person_id, sponsor.groups):
        raise Rejected.at(code="LOCK_OUT", message="This would take away your own admin role. Another admin can do it.")


class RemoveSso(Command):
    """Options for turning single sign-on off."""


@mutation(roles={Role.ADMIN})
async def remove_sso(change: Change, command: RemoveSso) -> Result:
    if settings := await _guarded_config(change):
        linked = await identities.everyone(change.caller)
        change.require(_ALL_LINKS, len(linked))
        await _unlink(change, linked)
        stored_secrets.delete(change, [CLIENT_SECRET])
        change.do(_DELETE)
        change.do(_REQUIRE, required=False)
        change.log_access("sso.removed", issuer=settings.issuer)
    return {}


class UnlinkSsoAccount(Command):
    """A person whose account at the provider is to be forgotten."""

    person: KnownPerson = required("The person. Their next sign-in is matched by address, like a first one.")


@mutation(roles={Role.ADMIN})
async def unlink_sso_account(change: Change, command: UnlinkSsoAccount) -> Result:
    if identity := await identities.of_person(change.caller, command.person.id):
        await _unlink(change, [identity])
    return {}


async def _unlink(change: Change, linked: Sequence[Identity]) -> None:
    """Revoke the keys that these identities keep alive, and those that they hold shut, which would work again."""
    caller = change.caller
    refused = identities.with_agents(caller.directory, {each.person_id for each in linked if each.refused_at})
    ending = {key.id: key for key in await keys.unrevoked_of(change, refused)}
    for each in linked:
        ending |= {key.id: key for key in await identities.following_keys(caller, each.person_id)}
    ending.pop(caller.org.recovery_key_id or "", None)
    if caller.key_id in ending:
        raise Rejected.at(code="LOCK_OUT", message=f"This would revoke your own key. {_USE_RECOVERY_KEY}")
    keys.revoke(change, list(ending.values()))
    change.assume(_REFUSAL_AS_READ, *linked)
    change.do_each(identities.DELETE, [each.id for each in linked])
    stored_secrets.delete(change, [each.token_name for each in linked])
    for each in linked:
        change.log_access("identity.unlinked", person=each.person_id, issuer=each.issuer)


def settle_copy(transaction: Transaction, *, keep_keys: bool) -> None:
    """Prepare a restored or copied org, which has no secrets, so that nobody can sign in to it yet.

    If its keys are kept, so are the links and rules that restrict them. If not, it starts afresh from its settings.
    """
    transaction.do(login_requests.DELETE_ALL)
    if not keep_keys:
        transaction.do(identities.DELETE_ALL)
        transaction.do(_REQUIRE, required=False)
