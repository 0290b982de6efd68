"""A FalkorDB cluster, and a primary with a replica under Sentinel, on loopback."""

import asyncio
import socket
import time
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from urllib.parse import quote

from mycelium.adapters.client import ApiError, Unavailable
from tests.support.servers import OutsideDatabase, eventually, free_port

PASSWORD = "p@ss/w,rd"
_SLOTS = [(0, 5460), (5461, 10922), (10923, 16383)]
_QUICK = ("--repl-diskless-sync-delay", 0, "--rdbcompression", "no", "--save", "", "--masterauth", PASSWORD)


def until(check):
    deadline = time.monotonic() + 60
    while not (result := check()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


async def once_available(call):
    async def attempt():
        try:
            return [await call()]
        except (Unavailable, ApiError) as error:
            if getattr(error, "code", "UNAVAILABLE") != "UNAVAILABLE":
                raise

    return (await eventually(attempt))[0]


def until_following(replica, primary):
    def following():
        ours, theirs = replica.command("INFO"), primary.command("INFO")
        online = theirs.get("slave0", {}).get("state") == "online"
        return online and ours.get("master_link_status") == "up" and ours["slave_repl_offset"] >= offset

    offset = primary.command("INFO")["master_repl_offset"]
    until(following)


def _url(scheme, ports):
    return f"{scheme}://:{quote(PASSWORD, safe='')}@{','.join(f'127.0.0.1:{port}' for port in ports)}"


@contextmanager
def cluster(folder, *, replicated, snapshots=(None, None, None)):
    """Three shards, each with a replica if `replicated`. The first host in its URL is down."""
    with ExitStack() as stack:

        def node(name, snapshot=None):
            bus = free_port()
            options = ("--cluster-enabled", "yes", "--cluster-port", bus, "--cluster-node-timeout", 1500, *_QUICK)
            server = OutsideDatabase(folder / name, *options, password=PASSWORD, snapshot=snapshot)
            server.bus = bus
            return stack.enter_context(server)

        primaries = [node(f"shard-{number}", snapshot) for number, snapshot in enumerate(snapshots)]
        replicas = [node(f"replica-{number}") for number in range(3)] if replicated else []
        for primary, (first, last) in zip(primaries, _SLOTS, strict=True):
            # One that starts with data has claimed the slots of its keys.
            held = {slot for low, high, *_ in primary.command("CLUSTER", "SLOTS") for slot in range(low, high + 1)}
            primary.command("CLUSTER", "ADDSLOTS", *set(range(first, last + 1)) - held)
        nodes = primaries + replicas
        for number, each in enumerate(nodes):
            each.command("CLUSTER", "SET-CONFIG-EPOCH", number + 1)
        for number, each in enumerate(nodes):
            for other in nodes[:number]:
                each.command("CLUSTER", "MEET", "127.0.0.1", other.port, other.bus)
        until(lambda: all(each.command("CLUSTER INFO")["cluster_state"] == "ok" for each in nodes))
        for replica, primary in zip(replicas, primaries, strict=False):
            replica.command("CLUSTER", "REPLICATE", primary.command("CLUSTER", "MYID"))
        for replica, primary in zip(replicas, primaries, strict=False):
            until_following(replica, primary)
        url = _url("redis+cluster", [_closed_port(stack), primaries[0].port])
        yield SimpleNamespace(url=url, primaries=primaries, replicas=replicas)


@contextmanager
def sentinel(folder):
    """The first Sentinel in its URL is down."""
    with ExitStack() as stack:
        primary = stack.enter_context(OutsideDatabase(folder / "primary", *_QUICK, password=PASSWORD))
        following = ("--replicaof", "127.0.0.1", primary.port, *_QUICK)
        replica = stack.enter_context(OutsideDatabase(folder / "replica", *following, password=PASSWORD))
        until_following(replica, primary)
        watcher = OutsideDatabase(folder / "sentinel", password="another")
        (watcher.folder / "sentinel.conf").write_text(
            f"sentinel monitor main 127.0.0.1 {primary.port} 1\nsentinel auth-pass main {PASSWORD}\n"
            "sentinel down-after-milliseconds main 1500\nsentinel failover-timeout main 3000\n"
        )
        watcher.role = ["sentinel.conf", "--sentinel"]
        stack.enter_context(watcher)
        until(lambda: any("ok" in each for each in watcher.command("SENTINEL", "REPLICAS", "main")))
        url = _url("redis+sentinel", [_closed_port(stack), watcher.port]) + "/main?sentinel_password=another"
        yield SimpleNamespace(url=url, primaries=[primary], replicas=[replica], sentinel=watcher)


def _closed_port(stack):
    unused = stack.enter_context(socket.socket())
    unused.bind(("127.0.0.1", 0))
    return unused.getsockname()[1]


@contextmanager
def _closing(*writers):
    try:
        yield
    finally:
        for writer in writers:
            writer.close()


class Relay:
    """Stands before a server, to speak TLS for it or to lose the answer to the next write that holds `lose`."""

    def __init__(self, port):
        self._port, self.lose, self.running = port, None, []

    async def __call__(self, client_reader, client_writer):
        self.running.append(asyncio.current_task())
        server_reader, server_writer = await asyncio.open_connection("127.0.0.1", self._port)
        losing = False

        async def requests():
            nonlocal losing
            with _closing(server_writer):
                while data := await client_reader.read(1 << 20):
                    if self.lose and self.lose in data and b"GRAPH.QUERY" in data:
                        losing, self.lose = True, None
                    server_writer.write(data)

        async def answers():
            with _closing(client_writer):
                while (data := await server_reader.read(1 << 20)) and not losing:
                    client_writer.write(data)

        await asyncio.gather(requests(), answers(), return_exceptions=True)
