"""The janitor: periodic timeouts, deadlines and clean-up. Every worker runs one, so chores must tolerate races."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from mycelium.common import tasks
from mycelium.common.errors import Unavailable
from mycelium.coordination.escalation import pass_on_overdue_questions
from mycelium.coordination.session_lifecycle import time_out_silent_sessions
from mycelium.coordination.work.reporting import delete_idle_work
from mycelium.core.caller import Caller
from mycelium.memory.deletion import purge_if_due
from mycelium.memory.import_audiences import move_imports
from mycelium.org.archive.export import discard_outdated_snapshots
from mycelium.org.drafts import registry_graph
from mycelium.org.registry import Registry, unusable_reason
from mycelium.rooms.follow_up import free_tasks_of_leavers
from mycelium.rooms.moves import enforce_deadlines
from mycelium.upkeep import outages
from mycelium.upkeep.erasure import continue_erasures
from mycelium.upkeep.pruning import prune, prune_receipts
from mycelium.upkeep.slack_senders import SlackSenders

log = logging.getLogger(__name__)


async def run(registry: Registry) -> None:
    heartbeats = asyncio.create_task(outages.write_heartbeats(registry.services))
    slack = SlackSenders()
    try:
        while True:
            await asyncio.sleep(registry.services.settings.janitor_interval)
            async with logging_errors("the registry"):
                await registry.discard_abandoned_drafts()
                for slug in await registry.slugs():
                    async with logging_errors(slug):
                        await sweep(registry, slug, slack)
                await prune_receipts(registry.services, registry_graph(registry.services))
    finally:
        await slack.stop()
        await tasks.stop(heartbeats)


async def sweep(registry: Registry, slug: str, slack: SlackSenders | None = None) -> None:
    janitor = await registry.janitor(slug)
    if unusable_reason(janitor.org, registry.services):
        return
    # Read the time before postponing deadlines. If the server stalls after this, the stall cannot expire anything.
    now = janitor.services.clock.now()
    await outages.postpone_deadlines(janitor)
    chores: list[Callable[[Caller], Awaitable[None]]] = [
        partial(time_out_silent_sessions, until=now),
        partial(pass_on_overdue_questions, until=now),
        partial(enforce_deadlines, until=now),
        free_tasks_of_leavers,
        delete_idle_work,
        prune,
        discard_outdated_snapshots,
        purge_if_due,
        move_imports,
        continue_erasures,
        registry.key_usage(slug).write,
    ]
    for chore in chores:
        async with logging_errors(f"a chore in {slug}"):
            await chore(janitor)
    if slack:
        slack.start(janitor)


@asynccontextmanager
async def logging_errors(doing: str) -> AsyncIterator[None]:
    try:
        yield
    except Unavailable:
        log.debug("The janitor will try %s again.", doing)
    except Exception:
        log.exception("The janitor failed at %s.", doing)
