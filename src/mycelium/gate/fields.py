"""Reusable field types for commands, and the functions that turn a command's `visibility` into a scope."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import PureWindowsPath
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, PlainValidator, ValidationInfo
from pydantic.alias_generators import to_camel

from mycelium.common import limits
from mycelium.common.errors import Rejected, quoted
from mycelium.common.ids import fold
from mycelium.common.project_keys import project_key
from mycelium.common.scrubbing import UNCLOSED_PRIVATE, clean, scrub, scrub_with_report
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.directory import Component, Person, Team
from mycelium.core.session import Session, SessionState
from mycelium.core.visibility import ORG, Visibility, narrowest, visibility_of
from mycelium.gate.command import Command, InDirectory, Lookup, change_of, problem, required
from mycelium.gate.receipts import Removal
from mycelium.graph.records import EPOCH, from_ticks

T = TypeVar("T")

ID = object()
"""An annotation that gives a string field the GraphQL type `ID`."""


def caller_of(info: ValidationInfo) -> Caller:
    return change_of(info).caller


def _label(info: ValidationInfo) -> str:
    return f"`{to_camel(info.field_name or 'text')}`"


def _text(limit: int, tidy: Callable[[str, ValidationInfo], str], *, required: bool = True) -> PlainValidator:
    def validate(text: str, info: ValidationInfo) -> str | None:
        if len(text) > limit:
            raise problem("LIMIT_EXCEEDED", f"{_label(info)} has {len(text):,} characters; the limit is {limit:,}.")
        text = tidy(text, info)
        change_of(info).targets.exclude_text(text)
        if text.strip():
            return text
        if required:
            raise problem("EMPTY", f"{_label(info)} is empty.")
        return None

    return PlainValidator(validate)


def scrubbed(text: str, info: ValidationInfo) -> str:
    """Scrub a field and record removals for the receipt. Refuses an unclosed `<private>`, whose intent is unclear."""
    result = scrub_with_report(text)
    if result.unclosed:
        raise problem("INVALID", UNCLOSED_PRIVATE)
    if result.secrets or result.private_spans:
        change_of(info).removals.append(
            Removal(to_camel(info.field_name or "text"), result.secrets, result.private_spans)
        )
    return result.text


def identifier(text: str) -> str:
    return scrub(text[: limits.IDENTIFIER]).strip()


def _name(text: str, _: ValidationInfo) -> str:
    name = unicodedata.normalize("NFC", text).strip()
    if clean(name) != name or any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise problem("INVALID", f"The name {quoted(name)} holds a line break or a control character.")
    if scrub(name) != name:
        raise problem("INVALID", "This name looks like a secret.")
    return name if fold(name) else ""


def relative_path(text: str) -> str:
    """Normalise a relative path. An absolute one is refused, because the server does not know where a clone is."""
    path = posixpath.normpath(unicodedata.normalize("NFC", text).replace("\\", "/"))
    if PureWindowsPath(text).anchor or path.split("/")[0] in ("..", "~", "file:"):
        message = f"{quoted(text)} does not lie within the project. Give it from the root, as in `src/main.py`."
        raise problem("INVALID", message)
    return path


def _default_to_utc(time: datetime) -> datetime:
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _past(time: datetime, info: ValidationInfo) -> datetime:
    if not EPOCH <= time <= caller_of(info).services.clock.now() + timedelta(days=1):
        raise problem("INVALID", f"{_label(info)} must lie between 1970 and now.")
    return max(time, from_ticks(1))  # An index can lose 0: that is engine fault 8.


def _future(time: datetime, info: ValidationInfo) -> datetime:
    if not timedelta() < time - caller_of(info).services.clock.now() < timedelta(days=36_500):
        raise problem("INVALID", f"{_label(info)} must lie in the future, within 100 years.")
    return time


def _own(found: Session, info: ValidationInfo) -> Session:
    return session.require_own(caller_of(info), found)


def _not_ended(found: Session) -> Session:
    if found.state is SessionState.ENDED:
        raise problem("SESSION_ENDED", f"The session {found.id} has ended. Start a new one.")
    return found


def _usable(found: Session, info: ValidationInfo) -> Session:
    if found.scope not in caller_of(info).scopes:
        raise problem("SESSION_ENDED", f"The session {found.id} is for a team that you have left. Start a new one.")
    return _not_ended(found)


def _touched(id: str, info: ValidationInfo) -> str:
    change_of(info).touch(id)
    return id


def _deduplicate(entries: Sequence[Any]) -> list[Any]:
    return list({getattr(entry, "id", entry): entry for entry in entries}.values())


def _web_address(text: str) -> str:
    """Allow only http and https, because frontends render the URL as a link."""
    try:
        parts = urlsplit(text)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or len(text.split()) > 1:
        raise problem("INVALID", "`url` must be an http or https address.")
    return text


def require_project_key(text: str) -> str:
    if not (key := project_key(text)):
        raise problem("INVALID", f"{quoted(text)} names no repository.")
    return key


LongText = Annotated[str, _text(limits.LONG_TEXT, scrubbed)]
ShortText = Annotated[str, _text(limits.SHORT_TEXT, scrubbed)]
Remark = Annotated[str | None, _text(limits.SHORT_TEXT, scrubbed, required=False)]
"""Optional short text. A blank string becomes None."""
LongRemark = Annotated[str | None, _text(limits.LONG_TEXT, scrubbed, required=False)]
Identifier = Annotated[str, _text(limits.IDENTIFIER, lambda text, info: scrubbed(text, info).strip())]
Name = Annotated[str, _text(limits.NAME, _name)]
WebAddress = Annotated[Identifier, AfterValidator(_web_address)]
FilePath = Annotated[Identifier, AfterValidator(relative_path)]
Project = Annotated[Identifier, AfterValidator(require_project_key)]
"""A repository's address in any spelling, which becomes its project key."""

Moment = Annotated[datetime, AfterValidator(_default_to_utc)]
"""A time with no zone is taken as UTC."""
Past = Annotated[Moment, AfterValidator(_past)]
Future = Annotated[Moment, AfterValidator(_future)]
OpaqueId = Annotated[str, ID, AfterValidator(_touched)]
"""An id that names no node in the org's graph, such as an export's or a proposal's. It has no lookup and no guard."""
Count = Annotated[int, Field(ge=0)]

Items = Annotated[list[T], Field(max_length=limits.LIST_ITEMS)]
Distinct = Annotated[Items[T], AfterValidator(_deduplicate)]
"""A list from which repeats are dropped."""

KnownPerson = Annotated[Person, InDirectory(lambda directory: directory.people)]
KnownTeam = Annotated[Team, InDirectory(lambda directory: directory.teams)]
KnownComponent = Annotated[Component, InDirectory(lambda directory: directory.components)]

KnownSession = Annotated[Session, Lookup("session", session.by_id, session.AS_READ)]
OwnSession = Annotated[KnownSession, AfterValidator(_own)]
OpenSession = Annotated[KnownSession, AfterValidator(_not_ended)]
UsableSession = Annotated[OwnSession, AfterValidator(_usable)]
"""One of the caller's own sessions that has not ended, and that they may still see."""


class InSession(Command):
    """The base of commands that need one of the caller's own sessions, which must not have ended.

    The lookup in `KnownSession` adds the guard `session.AS_READ`, so a write that races `endSession` is rejected.
    """

    session: UsableSession = required("A session of your own.", alias="session_id")


def command_components(caller: Caller, named: Sequence[Component], session: Session | None) -> Sequence[Component]:
    """The components that a command names or, if it names none, those of its session."""
    return named or [caller.directory.components[id] for id in (session.component_ids if session else ())]


def home_team(person: Person, components: Iterable[Component]) -> str | None:
    """The person's one team that owns any of `components`, or else their only team. None if that is ambiguous."""
    teams = set(person.team_ids)
    teams = teams & {component.team_id for component in components} or teams
    return teams.pop() if len(teams) == 1 else None


def chosen_scope(
    caller: Caller, visibility: Visibility, team: Team | None, components: Iterable[Component] = ()
) -> str:
    """Turn a command's `visibility` and `team` into a scope. It is fixed, and does not follow later team moves."""
    person = caller.person
    if visibility is not Visibility.TEAM:
        if team:
            raise Rejected.at("team", message="`team` can only be given with TEAM visibility.")
        return ORG if visibility is Visibility.ORG else person.id
    if not person.team_ids:
        raise Rejected.at("visibility", message="TEAM visibility needs a team, and you are on none.")
    team_id = team.id if team else home_team(person, components)
    if team_id is None or team_id not in person.team_ids:
        yours = ", ".join(sorted(caller.directory.teams[id].name for id in person.team_ids))
        raise Rejected.at("team", message=f"Say in `team` which of your teams may see this: {yours}.")
    return team_id


def derived_scope(
    caller: Caller,
    visibility: Visibility | None,
    team: Team | None,
    components: Iterable[Component],
    sources: Sequence[str],
) -> str:
    """The scope for data derived from `sources`: the narrowest of them, unless `visibility` or `team` overrides it."""
    if team:
        return chosen_scope(caller, visibility or Visibility.TEAM, team)
    held = [scope if scope in caller.scopes else caller.person.id for scope in sources]  # Private if they left it.
    if visibility is None:
        return narrowest(caller.person, *held)
    teams = {scope for scope in held if visibility_of(scope) is Visibility.TEAM}
    if visibility is Visibility.TEAM and len(teams) == 1:
        return teams.pop()
    return chosen_scope(caller, visibility, None, () if teams else components)
