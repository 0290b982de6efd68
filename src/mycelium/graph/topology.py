"""Routes each command to the server that stores its graph: a single server, a cluster, or a Sentinel's primary.

redis-py's cluster client resends a write whose reply was lost, and its cluster and Sentinel pools raise instead of
waiting when they are full. So each server gets a plain blocking pool, and the routing is done here.
"""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any

from redis import exceptions
from redis.asyncio import BlockingConnectionPool
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.crc import REDIS_CLUSTER_HASH_SLOTS, key_slot

from mycelium.graph import engine
from mycelium.graph.address import Address, Host, parse_address, url_error
from mycelium.graph.server import Server

log = logging.getLogger(__name__)

_DEFAULTS: dict[str, Any] = {"max_connections": 32, "timeout": 20, "socket_timeout": 45, "socket_connect_timeout": 3}
_FIXED: dict[str, Any] = {"decode_responses": True, "protocol": 2, "retry": Retry(NoBackoff(), 0)}
_SECONDS_TO_ANSWER = 2

Layout = dict[range, Host]
"""Maps each range of hash slots to its primary."""


def _client(options: dict[str, Any], on_connect: Callable[..., Any] | None = None) -> Any:
    pool = BlockingConnectionPool(**_DEFAULTS | options | _FIXED, redis_connect_func=on_connect)
    try:
        pool.make_connection()  # type: ignore[no-untyped-call]
    except (TypeError, exceptions.RedisError) as error:
        raise url_error(f"one of its options is wrong ({str(error).rpartition('() ')[2]})") from None
    return Server(pool)


def topology_of(url: str) -> "Topology":
    address = parse_address(url)
    return {"server": Topology, "cluster": Cluster, "sentinel": Sentinels}[address.kind](address)


class Topology:
    """A single server. The subclasses handle several."""

    can_fail_over = False
    failovers = 0
    """The number of failovers and restarts seen. Either can lose writes or renumber nodes, which voids all caches."""

    def __init__(self, address: Address) -> None:
        self._run_ids: dict[str, str] = {}
        self.client: Any = _client(address.options, self._on_connect)
        """Has an `execute_command` that sends a command to the server that stores its key."""

    async def _on_connect(self, connection: Any) -> None:
        await engine.configure(connection)
        server, run_id = str(connection.repr_pieces()), await engine.run_id(connection)
        self.failovers += self._run_ids.get(server, run_id) != run_id
        self._run_ids[server] = run_id

    async def primary(self, key: str) -> Any:
        return self.client

    async def primaries(self) -> list[Any]:
        return [self.client]

    async def replicas(self, primary: Any) -> list[Any]:
        return []

    def slots(self, primary: Any) -> list[tuple[int, int]]:
        """The ranges of hash slots that `primary` serves, as (first, last)."""
        return [(0, REDIS_CLUSTER_HASH_SLOTS - 1)]

    async def refresh(self) -> None:
        """Look up the current primaries again."""

    def in_same_slot(self, name: str, other: str) -> str:
        """Adjust `name` to fall in the same hash slot as `other`, which GRAPH.COPY needs on a cluster."""
        return name

    async def close(self) -> None:
        await self.client.disconnect()


class _MultiServer(Topology, ABC):
    """Servers whose primaries can change, and are discovered by asking the hosts in the URL."""

    can_fail_over = True

    def __init__(self, address: Address) -> None:
        _client(address.options)  # Called only to validate the options.
        self.client, self._address, self._run_ids = self, address, {}
        self._servers: dict[Host, Any] = {}
        self._discovery_clients: dict[Host, Any] = {}
        self._discovery_hosts = list(address.hosts)
        self._layout: Layout = {}
        self._refreshing = asyncio.Lock()

    @abstractmethod
    async def _fetch_layout(self, client: Any, host: Host) -> Layout: ...

    async def execute_command(self, *words: Any, **options: Any) -> Any:
        try:
            return await (await self.primary(words[1])).execute_command(*words, **options)
        except (exceptions.MovedError, exceptions.ReadOnlyError):  # The command did not run, so a retry is safe.
            await self.refresh()
            return await (await self.primary(words[1])).execute_command(*words, **options)

    async def primary(self, key: str) -> Any:
        if not self._layout:
            await self.refresh()
        slot = key_slot(key.encode())
        for slots, host in self._layout.items():
            if slot in slots:
                return self._server(host)
        raise exceptions.ConnectionError(f"No server of the cluster has the hash slot {slot}.")

    async def primaries(self) -> list[Any]:
        if not self._layout:
            await self.refresh()
        return [self._server(host) for host in dict.fromkeys(self._layout.values())]

    async def replicas(self, primary: Any) -> list[Any]:
        """The replicas that are online and following `primary` now."""
        state = await primary.info("replication")
        listed = [each for name, each in state.items() if name.startswith("slave") and isinstance(each, dict)]
        return [
            self._server((each["ip"], each["port"])) for each in listed if each["state"] == "online" and each["port"]
        ]

    def slots(self, primary: Any) -> list[tuple[int, int]]:
        return [(run[0], run[-1]) for run, host in self._layout.items() if self._server(host) is primary]

    async def refresh(self) -> None:
        async with self._refreshing:
            before, self._layout = set(self._layout.values()), await self._current_layout()
        for host in before - set(self._layout.values()):
            self.failovers += 1
            log.warning("The database server at %s:%s is no longer a primary.", *host)
            with suppress(exceptions.RedisError, OSError):  # Fail the commands in flight, rather than let them hang.
                await self._server(host).disconnect()

    async def _current_layout(self) -> Layout:
        errors = []
        for host in list(self._discovery_hosts):
            if host not in self._discovery_clients:
                options = self._discovery_options() | {"host": host[0], "port": host[1]}
                timeouts = dict.fromkeys(("socket_timeout", "socket_connect_timeout"), _SECONDS_TO_ANSWER)
                self._discovery_clients[host] = _client(options | timeouts)
            try:
                return await self._fetch_layout(self._discovery_clients[host], host)
            except (exceptions.RedisError, OSError) as error:
                errors.append(f"{host[0]}:{host[1]}: {error}")
                self._discovery_hosts.sort(key=host.__eq__)  # Ask this host last next time.
        raise exceptions.ConnectionError("; ".join(errors))

    def _discovery_options(self) -> dict[str, Any]:
        return self._address.options

    def _server(self, host: Host) -> Any:
        if host not in self._servers:
            self._servers[host] = _client(self._address.options | {"host": host[0], "port": host[1]}, self._on_connect)
        return self._servers[host]

    async def close(self) -> None:
        for client in (*self._servers.values(), *self._discovery_clients.values()):
            await client.disconnect()


class Cluster(_MultiServer):
    async def _fetch_layout(self, client: Any, host: Host) -> Layout:
        layout: Layout = {}
        for first, last, *servers in await client.execute_command("CLUSTER", "SLOTS"):
            hosts = [(name or host[0], port) for name, port, *_ in servers]
            layout[range(first, last + 1)] = hosts[0]
            self._discovery_hosts += [each for each in hosts if each not in self._discovery_hosts]
        if not layout:
            raise exceptions.ConnectionError("its cluster has no hash slots yet")
        if (await client.execute_command("CLUSTER INFO"))["cluster_state"] != "ok":
            self._discovery_hosts.sort(
                key=host.__eq__
            )  # Ask it last: it may be partitioned, and unaware of a failover.
        return layout

    def in_same_slot(self, name: str, other: str) -> str:
        slot = key_slot(other.encode())
        return f"{name}{{{next(tag for tag in count() if key_slot(b'%d' % tag) == slot)}}}"


class Sentinels(_MultiServer):
    def _discovery_options(self) -> dict[str, Any]:
        return self._address.options | self._address.sentinel_login | {"db": 0}

    async def _fetch_layout(self, client: Any, host: Host) -> Layout:
        name = self._address.primary_name
        if not (found := await client.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name)):
            raise exceptions.ConnectionError(f"this Sentinel knows no primary named {name!r}")
        if (await client.sentinel_master(name))["is_sdown"]:
            self._discovery_hosts.sort(
                key=host.__eq__
            )  # Ask it last: it may be partitioned, and unaware of a failover.
        return {range(REDIS_CLUSTER_HASH_SLOTS): (found[0], int(found[1]))}
