"""Sends probes to each of the server's workers in turn, and records what they show."""

import asyncio
import ssl
from collections.abc import Iterable, Sequence
from contextlib import suppress
from random import Random

import httpx
import psutil

from mycelium.eval.faults.history import Fact, History, Sighting, Value
from mycelium.eval.faults.probes import Expected, Probe
from mycelium.eval.process import ServerProcess

_EARLIER_FACTS = 4
"""How many facts that no write has just changed are checked again after each fault."""


class Lookout:
    def __init__(self, server: ServerProcess, history: History, random: Random) -> None:
        self._server, self._history, self._random = server, history, random
        self._probes: dict[Fact, Probe] = {}
        self._changed: dict[Fact, None] = {}
        self._lines: dict[int, _Line] = {}

    def watch(self, expected: Expected) -> dict[Fact, Value]:
        """Check these facts after the current fault, and now and then after later ones. Returns their values."""
        for probe in expected:
            self._probes[probe.fact], self._changed[probe.fact] = probe, None
        return {probe.fact: tuple(sorted(value)) for probe, value in expected.items()}

    async def check_recent(self) -> None:
        """Ask every worker about the facts that have changed since the last call, and about a few earlier ones."""
        earlier = self._random.sample(list(self._probes), min(_EARLIER_FACTS, len(self._probes)))
        facts, self._changed = self._changed | dict.fromkeys(earlier), {}
        await asyncio.gather(*(self._ask(line, facts) for line in await self._connect()))

    async def check_all(self) -> None:
        """Ask about every fact, sharing them out among the workers."""
        lines, facts = await self._connect(), self._random.sample(list(self._probes), len(self._probes))
        await asyncio.gather(*(self._ask(line, facts[n :: len(lines)]) for n, line in enumerate(lines)))

    async def aclose(self) -> None:
        for line in self._lines.values():
            await line.http.aclose()

    async def _ask(self, line: "_Line", facts: Iterable[Fact]) -> None:
        for fact in facts:
            value = await line.ask(self._probes[fact])
            self._history.sightings.append(Sighting(fact, value, line.worker.pid, len(self._history.writes)))

    async def _connect(self) -> list["_Line"]:
        workers = self._server.workers()
        for dead in self._lines.keys() - {worker.pid for worker in workers}:
            await self._lines.pop(dead).http.aclose()
        for worker in workers:
            if worker.pid not in self._lines:
                self._lines[worker.pid] = _Line(self._server.url, worker)
            await self._lines[worker.pid].connect([other for other in workers if other != worker])
        return list(self._lines.values())


class _Line:
    """A connection to one worker. All workers accept from one socket, so the others are paused while it is opened."""

    def __init__(self, url: str, worker: psutil.Process) -> None:
        self.worker = worker
        self._address: object = None
        self.http = plain_http(url, httpx.Limits(max_connections=1, keepalive_expiry=None))

    async def connect(self, others: Sequence[psutil.Process]) -> None:
        if self._address:
            with suppress(httpx.TransportError):
                if _own_address(await self.http.get("/health")) == self._address:
                    return
        try:
            for other in others:
                other.suspend()
            while any(other.status() != psutil.STATUS_STOPPED for other in others):  # noqa: ASYNC110
                await asyncio.sleep(0.001)
            await self.http.get("/health", headers={"connection": "close"})  # In case it is open to another worker.
            self._address = _own_address(await self.http.get("/health"))
        finally:
            for other in others:
                other.resume()

    async def ask(self, probe: Probe) -> Value:
        """Retries while the worker is unavailable: it discovers each dead pooled connection only by using it."""
        request = {"query": probe.document, "variables": probe.variables}
        while True:
            reply = await self.http.post("/graphql", json=request, headers=probe.viewer.headers)
            if _own_address(reply) != self._address:
                raise ConnectionError(f"Worker {self.worker.pid} closed its connection, although no fault struck.")
            errors = reply.json().get("errors", [])
            if not (codes := {error.get("extensions", {}).get("code") for error in errors}):
                return tuple(sorted(probe.read(reply.json()["data"])))
            if codes != {"UNAVAILABLE"}:
                return () if codes == {"UNAUTHENTICATED"} else tuple(error["message"] for error in errors)
            await asyncio.sleep(0.005)


def plain_http(url: str, limits: httpx.Limits) -> httpx.AsyncClient:
    """A client for loopback, which uses no proxy and spends no time on loading root certificates."""
    nobody = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    return httpx.AsyncClient(base_url=url, limits=limits, timeout=None, verify=nobody, trust_env=False)


def _own_address(reply: httpx.Response) -> object:
    return reply.extensions["network_stream"].get_extra_info("client_addr")
