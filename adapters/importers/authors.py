"""Which of the org's people wrote something, given a name and an e-mail address."""

import re
from collections.abc import Iterable, Mapping

from mycelium import limits
from mycelium.adapters.client import Client
from mycelium.ids import fold
from mycelium.scrub import scrub

_NO_REPLY = re.compile(r"(?:\d+[+-])?([^@]+)@users\.noreply\.[\w.-]+")


class Authors:
    def __init__(self, people: Mapping[str, Iterable[str]]) -> None:
        """`people` maps names to their aliases."""
        self._names = {fold(spelling): name for name, aliases in people.items() for spelling in (name, *aliases)}

    @classmethod
    async def of(cls, client: Client) -> "Authors":
        people = await client.directory("people", "name aliases", include_retired=True)
        return cls({person["name"]: person["aliases"] for person in people})

    def known(self, name: str, email: str = "") -> str | None:
        """The surest match wins. What stands before the @ is the least sure, and never matches the org's own admin."""
        handle = match[1] if (match := _NO_REPLY.fullmatch(email)) else ""
        spellings = map(fold, (email, handle, name, email.partition("@")[0]))
        return next((self._names[each] for each in spellings if each in self._names and each != "org-admin"), None)

    def name(self, name: str, email: str = "") -> str:
        """A stranger keeps the name that they gave, and the server makes them an inactive person."""
        given = " ".join(scrub(name or email.partition("@")[0]).split())[: limits.NAME].strip()
        return self.known(name, email) or (given if fold(given) else "unknown")
