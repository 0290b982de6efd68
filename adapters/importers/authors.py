"""Which of the org's people wrote something, given a name and an e-mail address."""

import re
from collections.abc import Iterable, Mapping

from mycelium import limits
from mycelium.adapters.client import Client
from mycelium.ids import fold
from mycelium.scrub import scrub

_NO_REPLY = re.compile(r"(?:\d+[+-])?([^@]+)@users\.noreply\.[\w.-]+")
_PEOPLE = f"""query($after: String) {{ org {{ people(first: {limits.PAGE_SIZE}, after: $after) {{
  nodes {{ name aliases }} pageInfo {{ hasNextPage endCursor }} }} }} }}"""


class Authors:
    def __init__(self, people: Mapping[str, Iterable[str]]) -> None:
        """`people` maps names to their aliases."""
        self._names = {fold(spelling): name for name, aliases in people.items() for spelling in (name, *aliases)}

    @classmethod
    async def of(cls, client: Client) -> "Authors":
        people: dict[str, list[str]] = {}
        position = {"hasNextPage": True, "endCursor": None}
        while position["hasNextPage"]:
            page = (await client.execute(_PEOPLE, {"after": position["endCursor"]}))["org"]["people"]
            people |= {person["name"]: person["aliases"] for person in page["nodes"]}
            position = page["pageInfo"]
        return cls(people)

    def known(self, name: str, email: str = "") -> str | None:
        """The surest match wins. What stands before the @ is the least sure, and never matches the org's own admin."""
        handle = match[1] if (match := _NO_REPLY.fullmatch(email)) else ""
        spellings = map(fold, (email, handle, name, email.partition("@")[0]))
        return next((self._names[each] for each in spellings if each in self._names and each != "org-admin"), None)

    def name(self, name: str, email: str = "") -> str:
        """A stranger keeps the name that they gave, and the server makes them an inactive person."""
        given = " ".join(scrub(name or email.partition("@")[0]).split())[: limits.NAME].strip()
        return self.known(name, email) or (given if fold(given) else "unknown")
