"""A small fictional company, and shorthands for driving it."""

import asyncio
import secrets
from contextlib import contextmanager

import pytest

from mycelium.adapters.client import ApiError, Rejected


def team(name, components=(), people=()):
    return {"name": name, "components": [{"name": c} for c in components], "people": [{"name": p} for p in people]}


TEAMS = [
    team("identity", ["auth", "token-service"], ["ana", "ben"]),
    team("payments", ["billing", "ledger"], ["cy", "dee"]),
    team("storefront", ["checkout", "web", "search"], ["eli"]),
]
DEPENDENCIES = [
    {"component": dependent, "depends_on": needed}
    for dependent, needed in [
        ("auth", "token-service"),
        ("billing", "auth"),
        ("billing", "ledger"),
        ("checkout", "billing"),
        ("web", "checkout"),
    ]
]


class Company:
    """`company.ana` is a client with that person's member key; `company.admin` has the org's first key."""

    @classmethod
    async def onboard(cls, operator, teams=TEAMS, dependencies=DEPENDENCIES, slug=None):
        company = cls()
        company.slug = slug or f"org-{secrets.token_hex(4)}"
        created = await operator.create_org(company.slug, teams, dependencies)
        company.admin = operator.with_key(created.admin_key)
        names = list({person["name"] for each in teams for person in each["people"]})
        for first in range(0, len(names), 10):  # Several to a request, because nearly every test pays for this.
            some = {f"k{index}": name for index, name in enumerate(names[first : first + 10])}
            declared = ", ".join(f"${alias}: String!" for alias in some)
            calls = " ".join(f"{alias}: createKey(input: {{person: ${alias}}}) {{ key }}" for alias in some)
            for alias, made in (await company.admin.execute(f"mutation ({declared}) {{ {calls} }}", some)).items():
                setattr(company, some[alias], company.admin.with_key(made["key"]))
        return company

    async def client_for(self, person, **options):
        return self.admin.with_key((await self.admin.create_key(person, **options)).key)


async def start(client, task, /, **options):
    """Start a session and return its id."""
    return (await client.start_session(task, **options)).session.id


async def events(client, session_id, kind=None):
    page = await client.inbox(session_id, first=500)
    return [event for event in page.nodes if kind in (None, event.type)]


async def take(stream, count):
    async with asyncio.timeout(60):
        return [await anext(stream) for _ in range(count)]


def imported(external_id, problem, author="ana", **more):
    return {"external_id": external_id, "problem": problem, "solution": "See the ticket.", "author": author, **more}


@contextmanager
def rejected(*expected):
    """Expect a rejected receipt with exactly these errors, each written as "CODE dotted.path"."""
    with pytest.raises(Rejected) as caught:
        yield caught
    assert sorted(f"{error.code} {'.'.join(error.path)}" for error in caught.value.errors) == sorted(expected)


@contextmanager
def refused(code):
    """Expect a GraphQL error with this code."""
    with pytest.raises(ApiError) as caught:
        yield caught
    assert caught.value.code == code


def run(failed=0, **more):
    """The evidence of a test run."""
    return {
        "command": "pytest",
        "exit_code": int(failed > 0),
        "duration_seconds": 1.5,
        "sandbox": "SUBPROCESS",
        "tests_run": 3,
        "tests_failed": failed,
    } | more


async def close_hits(client, text):
    """The hits that are more than weak matches."""
    return [hit for hit in (await client.recall(text)).hits if hit.match != "WEAK"]
