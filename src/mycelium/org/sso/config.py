"""An org's single sign-on settings, as they are stored."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from mycelium.common.settings import Settings
from mycelium.core.caller import Caller
from mycelium.gate import Change
from mycelium.graph import Packed, Record, Unchanged, Unscoped
from mycelium.org import stored_secrets
from mycelium.org.sso.errors import SsoError
from mycelium.org.sso.provider import Provider, Registration

CLIENT_SECRET = "sso.client_secret"
NOT_SET_UP = "There is no org of this name that uses single sign-on."


@dataclass(frozen=True)
class GroupTeam:
    group: str
    team_id: str


class SsoConfig(Record):
    version: int = 0
    issuer: str
    client_id: str
    has_secret: bool = False
    groups_claim: str = "groups"
    admit_domains: tuple[str, ...] = ()
    admit_groups: tuple[str, ...] = ()
    admin_groups: tuple[str, ...] = ()
    admin_ids: tuple[str, ...] = ()
    group_teams: Packed[tuple[GroupTeam, ...]] = ()
    outage_minutes: float = 240

    @property
    def uses_groups(self) -> bool:
        return bool(self.admit_groups or self.admin_groups or self.group_teams)

    def is_admin(self, person_id: str, groups: Collection[str]) -> bool:
        return person_id in self.admin_ids or any(group in groups for group in self.admin_groups)

    def access_until(self, settings: Settings, now: datetime) -> datetime:
        """When access ends for someone whom the provider has just confirmed, if it never answers again."""
        return now + timedelta(seconds=settings.sso_check_interval, minutes=self.outage_minutes)


_LOAD = Unscoped("sso.config", "MATCH (c:SsoConfig) RETURN properties(c) AS node")
AS_READ = Unchanged("sso.config_as_read", "SsoConfig", "version")


async def load(caller: Caller) -> SsoConfig | None:
    return next(iter(await caller.records(SsoConfig, _LOAD)), None)


async def require(caller: Caller) -> SsoConfig:
    if not (config := await load(caller)):
        raise SsoError("NOT_SET_UP", NOT_SET_UP)
    return config


async def current(change: Change, used: SsoConfig) -> SsoConfig:
    """The settings as they are now, guarded. They must name the provider that was just asked, as `used` does."""
    config = await _with_same_provider(change.caller, used)
    change.assume(AS_READ, config)
    return config


async def _with_same_provider(caller: Caller, used: SsoConfig) -> SsoConfig:
    config = await require(caller)
    if any(getattr(config, name) != getattr(used, name) for name in ("issuer", "client_id", "groups_claim")):
        raise SsoError("SETTINGS_CHANGED", "The org's single sign-on settings have just changed. Try again.")
    return config


def base_url(caller: Caller) -> str:
    if not (public := caller.services.settings.public_url):
        raise SsoError("NO_PUBLIC_URL", "Single sign-on needs the server's operator to set MYCELIUM_PUBLIC_URL.")
    return f"{public}/sso/{caller.org.slug}"


def redirect_uri(caller: Caller) -> str:
    """Each org has its own, so that one org's provider cannot answer for another's."""
    return f"{base_url(caller)}/callback"


async def provider_of(caller: Caller, config: SsoConfig) -> Provider:
    secret = await stored_secrets.read(caller, CLIENT_SECRET)
    await _with_same_provider(caller, config)  # Or a new provider's secret could be sent to the former one.
    if config.has_secret and not secret:
        message = "The client secret is missing, as it is after a restore. An admin must give it again."
        raise SsoError("NO_CLIENT_SECRET", message)
    registration = Registration(config.issuer, config.client_id, secret, redirect_uri(caller))
    return await Provider.discover(caller.services.settings, registration)
