"""Helpers for the paged fields that link teams, people and components to each other, sessions and memories."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from mycelium.common import limits
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory, Named, Roster
from mycelium.core.paging import NestedListing, page_by_name
from mycelium.memory import queries
from mycelium.org import name_search
from mycelium.schema.context import Fetch, Info
from mycelium.schema.fields import After, First, argument, field

RosterOf = Callable[[Directory], Roster[Any]]
NameContains = Annotated[str | None, argument("Only those whose name or alias has this text, in any letter case.")]
_IncludeRetired = Annotated[bool, argument("List the retired ones too.")]


def everyone(roster: RosterOf, description: str, *, of_team: str | None = None) -> Any:
    """A list of teams, people or components. With `of_team`, it has an argument `team` of that description."""

    def resolve_in_team(
        info: Info,
        first: First = 50,
        after: After = None,
        include_retired: _IncludeRetired = False,
        name_contains: NameContains = None,
        team: Annotated[str | None, argument(of_team or "")] = None,
    ) -> Any:
        directory = info.context.caller.directory
        entries = roster(directory)
        listed = [entry for entry in entries if include_retired or not entry.retired]
        if team is not None:
            team_id = directory.teams.resolve_argument(team).id
            listed = [entry for entry in listed if name_search.belongs_to(entry, team_id)]
        found = name_search.containing(listed, name_contains)
        return info.context.count_page(page_by_name(entries, found, first, after))

    def resolve(
        info: Info,
        first: First = 50,
        after: After = None,
        include_retired: _IncludeRetired = False,
        name_contains: NameContains = None,
    ) -> Any:
        return resolve_in_team(info, first, after, include_retired, name_contains)

    return field(f"{description} In order of name.", resolver=resolve_in_team if of_team else resolve)


def by_name(roster: RosterOf, noun: str) -> Any:
    def resolve(info: Info, name: Annotated[str, argument("Its name or a former one, in any letter case.")]) -> Any:
        return roster(info.context.caller.directory).ever_named(name[: limits.IDENTIFIER])

    return field(f"One {noun}, retired or not; null if none ever had this name.", resolver=resolve)


def related(roster: RosterOf, find: Callable[[Directory, str], Sequence[Named]], description: str) -> Any:
    def resolve(root: Any, info: Info, first: First = 50, after: After = None) -> Any:
        directory = info.context.caller.directory
        return info.context.count_page(page_by_name(roster(directory), find(directory, root.id), first, after))

    return field(f"{description} In order of name.", resolver=resolve)


@dataclass(frozen=True)
class _Pages:
    """A `Fetch` of one page for each owner id. Fields with equal arguments share a loader, and so one query."""

    listing: NestedListing
    fetch: Fetch
    first: int
    after: str | None
    live_only: bool = False

    async def __call__(self, caller: Caller, ids: Sequence[str]) -> Mapping[str, Any]:
        return await self.listing.pages(caller, ids, self.fetch, self.first, self.after, live_only=self.live_only)


def sessions(listing: NestedListing, description: str) -> Any:
    async def resolve(
        root: Any,
        info: Info,
        first: First = 50,
        after: After = None,
        live_only: Annotated[bool, argument("False lists past sessions too.")] = True,
    ) -> Any:
        page = await info.context.load(_Pages(listing, session.by_id, first, after, live_only), root.id)
        return info.context.count_page(page)

    return field(f"{description} Newest first.", resolver=resolve)


def memories(listing: NestedListing, description: str) -> Any:
    return nested(listing, queries.by_id, description)


def nested(listing: NestedListing, fetch: Fetch, description: str) -> Any:
    async def resolve(root: Any, info: Info, first: First = 50, after: After = None) -> Any:
        page = await info.context.load(_Pages(listing, fetch, first, after), root.id)
        return info.context.count_page(page)

    return field(f"{description} Newest first.", resolver=resolve)
