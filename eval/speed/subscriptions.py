"""Open subscriptions: what each costs, and how soon a write reaches one of them."""

import asyncio
import json
import random
from contextlib import AsyncExitStack
from pathlib import Path

import psutil
from rich.console import Console
from websockets import Subprotocol
from websockets.asyncio.client import ClientConnection, connect

from mycelium.eval.metrics import median_of, single
from mycelium.eval.report import Figures, Report, Target, progress_bars
from mycelium.eval.speed.crowd import START, Agent, Failed, Write, company, milliseconds, serving
from mycelium.eval.speed.idle_orgs import idle_percent

_INBOX = (
    "subscription($session: ID!) { inbox(sessionId: $session) { cursor ... on HandoffOffered { handoff { id } } } }"
)
_HAND_OFF = Write("handOff", "handoff { id }")
_HEARTBEAT = Write("heartbeat")
_TIMEOUT_SECONDS = 30


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    """Give each subscription its own key, websocket and live session. No data set is needed, so `folder` is unused."""
    count, pairs, idle_seconds = (20, 10, 0.2) if quick else (2000, 200, 40)  # Two rounds of pings.
    async with (
        serving() as server,
        company(server, "listening", count + 1) as (_, (writer, *readers)),
        AsyncExitStack() as sockets,
    ):
        with progress_bars(console) as progress:
            starting = progress.track(readers, description="Starting sessions")
            sessions = {await _start(agent): agent for agent in starting}
            worker = psutil.Process(server.process.pid)
            before = worker.memory_info().rss
            inboxes = {
                session: await _subscribe(sockets, agent, session)
                for session, agent in progress.track(sessions.items(), description="Subscribing")
            }
            idle = sum(await idle_percent(server, idle_seconds))
            each = (worker.memory_info().rss - before) / count

            own, plain, arrival = await _start(writer), [], []
            for session in progress.track(random.Random(0).sample(list(inboxes), pairs), description="Writing"):
                plain.append(await milliseconds(writer.write(_HEARTBEAT, sessionId=own)))
                arrival.append(await _deliver(writer, own, session, inboxes[session]))

    ratio = single(median_of(arrival).value / median_of(plain).value)
    in_all = (before + each * count) / 1e6
    costs = {
        "Worker's memory for each, kB": each / 1000,
        "Worker's memory in all, MB": in_all,
        "Worker and database while idle, % of a core": idle,
    }
    times = {"p50, ms": {"Plain mutation": median_of(plain), "Write to arrival": median_of(arrival)}}
    report = Report(
        [
            Figures(f"{count:,} open subscriptions", {name: {"Cost": single(cost)} for name, cost in costs.items()}),
            Figures("A heartbeat's round trip, and from sending a handoff until its event arrives", times),
        ],
        [
            Target("Write to arrival / plain mutation, p50", ratio, 3, "at most"),
            Target("The worker's memory, MB", single(in_all), 500, "at most"),
            Target("Worker and database while idle, % of a core", single(idle), 3.8, "at most"),
        ],
    )
    console.print("", report)
    return report


async def _start(agent: Agent) -> str:
    """Start a session with an empty prompt, so that it overlaps with no other and its inbox stays empty."""
    started = await agent.write(START, task="Wait for work", prompt="")
    agent.close()  # Only the websockets stay open.
    return str(started["session"]["id"])


async def _subscribe(sockets: AsyncExitStack, agent: Agent, session: str) -> ClientConnection:
    url, protocols = f"ws://127.0.0.1:{agent.port}/graphql", [Subprotocol("graphql-transport-ws")]
    socket = await sockets.enter_async_context(connect(url, subprotocols=protocols, proxy=None, ping_interval=None))
    await socket.send(json.dumps({"type": "connection_init", "payload": {"authorization": f"Bearer {agent.key}"}}))
    await socket.recv()
    payload = {"query": _INBOX, "variables": {"session": session}}
    await socket.send(json.dumps({"type": "subscribe", "id": "1", "payload": payload}))
    return socket


async def _deliver(writer: Agent, own: str, session: str, inbox: ClientConnection) -> float:
    writing = asyncio.create_task(writer.write(_HAND_OFF, sessionId=own, toSessionId=session, progress="Half done."))
    arriving = asyncio.ensure_future(inbox.recv(decode=True))
    took = await milliseconds(asyncio.wait([arriving], timeout=_TIMEOUT_SECONDS))
    handoff = (await writing)["handoff"]["id"]
    if not arriving.done() or handoff not in arriving.result():
        raise Failed(f"A handoff did not reach its subscriber: {arriving.result() if arriving.done() else 'silence'}")
    return took
