"""One trial: migrates old data, serves it, injects each fault during writes, and collects the evidence."""

import asyncio
import itertools
import json
import ssl
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import httpx

from mycelium.adapters.client.connection import Connection
from mycelium.common import tasks
from mycelium.eval.faults import identity_provider, migration, probes
from mycelium.eval.faults.clients import BEGINNINGS, SEQUELS, create_org
from mycelium.eval.faults.clients.coordination import announce, post_message
from mycelium.eval.faults.clients.engineer import Engineer, World, mutate, retried
from mycelium.eval.faults.history import ORGS, Evidence, History, Line
from mycelium.eval.faults.identity_provider import IdentityProvider
from mycelium.eval.faults.injection import Injector
from mycelium.eval.faults.lookout import Lookout, plain_http
from mycelium.eval.faults.proxy import Proxy
from mycelium.eval.process import ServerProcess

RECOVERY_TIMEOUT = 120
"""Seconds after which a server counts as not having recovered."""

_SETTINGS = {
    "janitor_interval": 1,
    "session_timeout": 86400,
    "inbox_recheck": 5,
    "log_requests": False,
    "sso_private_hosts": identity_provider.HOST,
    "sso_check_interval": 20,
}
_EXPORT = "query ($id: ID!, $after: String) { exportPage(exportId: $id, after: $after) { lines nextCursor } }"
_INBOX = """query ($id: ID!, $after: String) {
  inbox(sessionId: $id, after: $after, first: 500) { nodes { id } pageInfo { hasNextPage endCursor } } }"""
_OPEN = "{ negotiations(openOnly: true) { totalCount } }"
_MEMORIES = "{ memories(first: 500) { nodes { problem solution supersededBy { id } } } }"


class NoRecovery(Exception):
    pass


@dataclass(frozen=True)
class Round:
    fault: str
    first_write: int
    cut_off: int
    replayed: int
    """How many of the writes that the fault cut off were found stored on their retry."""
    recovery: float
    """Seconds from the end of the fault until every org has accepted a write and every worker is serving."""


class Trial:
    """Its `rounds` and `evidence` grow as it runs, so that they can be kept if it fails."""

    def __init__(self, folder: Path, seed: str, workers: int, release: Path | None) -> None:
        self._folder, self._seed, self._workers, self._release = folder, seed, workers, release
        self._random = Random(seed)
        self.rounds: list[Round] = []
        self.evidence = Evidence(History(), {}, {})

    async def run(self, faults: Sequence[str], advance: Callable[[], None]) -> None:
        """The faults of the migration come first, wherever they are in `faults`."""
        if self._release:
            early, data_dir = [each for each in faults if each in migration.FAULTS], self._folder / "data"
            self.evidence.migrations = await migration.migrate_through(
                early, self._release, data_dir, self._workers, self._random, advance
            )
        async with AsyncExitStack() as stack:
            await self._start(stack)
            for fault in (each for each in faults if each not in migration.FAULTS):
                await self._round(fault)
                advance()
            await self._collect()

    async def _start(self, stack: AsyncExitStack) -> None:
        provider, history = IdentityProvider(self._folder), self.evidence.history
        stack.enter_context(provider.serving())
        proxy = await stack.enter_async_context(Proxy(lambda: asyncio.open_connection("127.0.0.1", server.port)))
        flags = "--workers", str(self._workers)
        server = ServerProcess(self._folder / "data", *flags, public_url=proxy.url, **_SETTINGS)
        server.more_environment["SSL_CERT_FILE"] = str(_trusting(provider.certificate))
        server.more_environment["TMPDIR"] = str(self._folder)  # A killed server cannot delete its temporary files.
        stack.enter_context(server)
        self._injector = Injector(server, self._workers, proxy, self._random)
        self._lookout = Lookout(server, history, Random(self._seed))
        stack.push_async_callback(self._lookout.aclose)
        http = await stack.enter_async_context(plain_http(proxy.url, httpx.Limits(keepalive_expiry=2)))
        operator = await stack.enter_async_context(Connection(proxy.url, server.operator_key))
        world, actions = World(history, self._lookout, http, provider), [*BEGINNINGS, *SEQUELS]
        async with _recovery_deadline("its start"):
            for slug in ORGS:
                await create_org(world, operator, slug, self._seed)
            self._engineers = world.engineers
            self._one_of_each_org = list({one.org.slug: one for one in world.engineers}.values())
            self._turns = [itertools.cycle(one.random.sample(actions, len(actions))) for one in world.engineers]
            for engineer in world.engineers:
                stack.push_async_callback(tasks.stop, asyncio.create_task(engineer.follow()))
            await self._expect_old_memories(operator)
            await self._injector.all_workers_serving()
            await self._warm_up()

    async def _expect_old_memories(self, operator: Connection) -> None:
        keys = json.loads((self._release / "keys.json").read_text()) if self._release else {}
        for name in keys.keys() - {"note", "admin"}:
            viewer = probes.Viewer.with_key(name, keys[name])
            for old in (await operator.with_key(keys[name]).execute(_MEMORIES))["memories"]["nodes"]:
                if not old["supersededBy"]:
                    probe = probes.by_meaning(viewer, old["solution"], old["problem"])
                    self.evidence.history.inherited |= self._lookout.watch({probe: probes.FOUND})

    async def _warm_up(self) -> None:
        """Do everything once in one org, so that even the shortest run has data in which to plant each violation."""
        for actions in (BEGINNINGS, [*SEQUELS, announce]):
            await asyncio.gather(*(action(self._one_of_each_org[0]) for action in actions))
            await self._lookout.check_recent()

    async def _round(self, fault: str) -> None:
        """Inject a fault while all clients write. It starts when the first few finish, so the rest are mid-write."""
        first = len(self.evidence.history.writes)
        async with _recovery_deadline(fault):
            async with asyncio.TaskGroup() as group:
                turns = zip(self._turns, self._engineers, strict=True)
                acting = {group.create_task(next(actions)(engineer)) for actions, engineer in turns}
                await asyncio.sleep(0)  # An action that finds nothing to act on ends at once, and does not count.
                acting = {task for task in acting if not task.done()}
                left = max(0, len(acting) - self._random.randint(1, 4))
                while len(acting) > left:
                    _, acting = await asyncio.wait(acting, return_when=asyncio.FIRST_COMPLETED)
                await self._injector.inject(fault)
                ended = time.monotonic()
                await asyncio.gather(self._until_writable(), self._injector.all_workers_serving())
                recovery = time.monotonic() - ended
            await self._lookout.check_recent()
        hit = [write for write in self.evidence.history.writes[first:] if write.interrupted]
        self.rounds.append(Round(fault, first, len(hit), sum(write.replayed for write in hit), recovery))

    async def _collect(self) -> None:
        """Read the exports and inboxes, after killing the database once more so that all data comes from disk."""
        inboxes, streamed = self.evidence.inboxes, self.evidence.history.streamed
        async with _recovery_deadline("the last fault"):
            await self._injector.kill_engine()
            await self._until_writable()
            for one in self._one_of_each_org:
                while (await one.read(_OPEN))["negotiations"]["totalCount"]:  # noqa: ASYNC110
                    await asyncio.sleep(0.2)
        async with _recovery_deadline("the last reads", 10 * RECOVERY_TIMEOUT):
            await self._lookout.check_all()
            inboxes |= {engineer.session: await _inbox(engineer) for engineer in self._engineers}
            self.evidence.exports = {one.org.slug: await _export(one) for one in self._one_of_each_org}
        with suppress(TimeoutError):  # The checker will report a subscriber that never catches up.
            async with asyncio.timeout(30):
                while any(len(streamed[id]) < len(inboxes[id]) for id in inboxes):  # noqa: ASYNC110
                    await asyncio.sleep(0.1)

    async def _until_writable(self) -> None:
        await asyncio.gather(*map(post_message, self._one_of_each_org))


@asynccontextmanager
async def _recovery_deadline(fault: str, seconds: int = RECOVERY_TIMEOUT) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        raise NoRecovery(f"No recovery within {seconds} s of: {fault}.") from None


def _trusting(certificate: Path) -> Path:
    """Add the usual authorities to `certificate`, since the server may have to download its model."""
    usual = map(ssl.DER_cert_to_PEM_cert, httpx.create_ssl_context().get_ca_certs(binary_form=True))
    (bundle := certificate.with_name("trusted.pem")).write_text("".join([certificate.read_text(), *usual]))
    return bundle


async def _inbox(engineer: Engineer) -> list[str]:
    ids, after = [], None
    while True:
        page = (await engineer.read(_INBOX, id=engineer.session, after=after))["inbox"]
        ids += [event["id"] for event in page["nodes"]]
        if not page["pageInfo"]["hasNextPage"] or not page["nodes"]:
            return ids
        after = page["pageInfo"]["endCursor"]


async def _export(admin: Engineer) -> list[Line]:
    id, lines, after = (await retried(lambda: mutate(admin.connection, "startExport")))["exportId"], [], None
    while True:
        page = (await admin.read(_EXPORT, id=id, after=after))["exportPage"]
        lines += [json.loads(line) for line in page["lines"]]
        if not (after := page["nextCursor"]):
            return lines
