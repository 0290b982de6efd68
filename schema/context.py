"""The state of one GraphQL operation: who is calling, and its loaders."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any

import strawberry
from strawberry.dataloader import DataLoader

from mycelium.common import limits
from mycelium.common.errors import LimitExceeded, PublicError
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory, Roster
from mycelium.core.paging import Page, check_listed_items
from mycelium.org.registry import Registry, channels, slug_of

Fetch = Callable[[Caller, Sequence[str]], Awaitable[Mapping[str, Any]]]
"""Loads records by id, as the subjects' `by_id` functions do."""

Watch = Callable[[Sequence[str]], AbstractAsyncContextManager[asyncio.Event]]


@dataclass(frozen=True)
class FromDirectory:
    """A `Fetch` that reads the worker's cached directory."""

    roster: Callable[[Directory], Roster[Any]]

    async def __call__(self, caller: Caller, ids: Sequence[str]) -> Mapping[str, Any]:
        roster = self.roster(caller.directory)
        if not all(id in roster for id in ids):  # Added since this operation began.
            roster = self.roster(await caller.directory.refreshed(caller.graph))
        return {id: roster[id] for id in ids if id in roster}


PEOPLE = FromDirectory(lambda directory: directory.people)
TEAMS = FromDirectory(lambda directory: directory.teams)
COMPONENTS = FromDirectory(lambda directory: directory.components)


@dataclass
class Connection:
    """The credentials and services of one HTTP request or websocket. All operations on a websocket share one."""

    registry: Registry
    watch_channels: Watch
    key: str | None
    traced: bool
    connection_params: Mapping[str, Any] | None = None

    def watch(self, ids: Sequence[str]) -> AbstractAsyncContextManager[asyncio.Event]:
        """A context manager for an event that is set whenever a write in the key's org wakes one of these ids."""
        return self.watch_channels(channels(slug_of(self.key), ids))


class Context:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._caller: Caller | PublicError | None = None
        self._has_written = False
        self._linked = self._walked = 0
        self._loaders: dict[Fetch, DataLoader[str, Any]] = {}

    async def authenticate(self) -> None:
        """Check the key, or check it again. A failure surfaces at the first field that needs a caller."""
        try:
            self._caller = await self.connection.registry.caller(self.connection.key)
        except PublicError as error:
            self._caller = error

    def renew(self, caller: Caller) -> bool:
        """Take a fresh check of the same key if the caller's access is unchanged, and return whether it is.

        Otherwise each idle subscription would keep an outdated directory in memory.
        """
        known = self._caller
        if same := isinstance(known, Caller) and (known.role, known.scopes) == (caller.role, caller.scopes):
            self._caller = caller
        return same

    @property
    def caller(self) -> Caller:
        """The caller, or else the key's error. All data is read through it, so every field denies by default."""
        assert self._caller is not None
        if isinstance(self._caller, PublicError):
            raise self._caller
        return self._caller

    async def caller_for_write(self) -> Caller:
        """Reauthenticate after the first mutation, so that later ones see its changes to keys and the directory."""
        if self._has_written:
            await self.authenticate()
        self._has_written = True
        return self.caller

    async def load(self, fetch: Fetch, id: str | None) -> Any:
        if id is None:
            return None
        return self.from_directory(fetch, id) or await self._loader(fetch).load(id)

    def from_directory(self, fetch: Fetch, id: str) -> Any:
        """The record if the cached directory has it, else None. Unlike `load`, this costs no asyncio task."""
        directory = self.caller.directory
        return roster[id] if isinstance(fetch, FromDirectory) and id in (roster := fetch.roster(directory)) else None

    async def load_all(self, fetch: Fetch, ids: Iterable[str]) -> list[Any]:
        if not (wanted := list(ids)):
            return []
        if isinstance(fetch, FromDirectory):
            return list((await fetch(self.caller, wanted)).values())
        self._count_links(len(wanted))
        return [found for found in await asyncio.gather(*map(self._loader(fetch).load, wanted)) if found]

    def count_page(self, page: Page[Any]) -> Page[Any]:
        """Count a page against the operation's limit. Paged fields form cycles, so a short query could be huge."""
        self._walked += len(page.nodes)
        check_listed_items(self._walked)
        return page

    def end_response(self) -> None:
        """Reset the counters, because the limits apply to each of a subscription's responses separately."""
        self._linked = self._walked = 0

    def _count_links(self, links: int) -> None:
        self._linked += links
        if self._linked > limits.LINKED_ITEMS:
            raise LimitExceeded(f"The query follows too many links; the limit is {limits.LINKED_ITEMS:,}. Nest less.")

    def _loader(self, fetch: Fetch) -> DataLoader[str, Any]:
        async def batch(ids: list[str]) -> list[Any]:
            found = await fetch(self.caller, ids)
            return [found.get(id) for id in ids]

        if fetch not in self._loaders:
            # Batch without caching, because a subscription's context can last for days.
            self._loaders[fetch] = DataLoader(batch, cache=False)
        return self._loaders[fetch]


Info = strawberry.Info[Context, Any]
