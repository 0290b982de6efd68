"""`mycelium notification`: what waits for you in person."""

from typing import TYPE_CHECKING, Annotated

from mycelium.cli import remote, render
from mycelium.cli.declaration import command, group
from mycelium.cli.options import After, First, arg, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, Event

app = group("See what waits for you, whichever agent of yours received it, and clear it.")


def _notification(event: "Event") -> str:
    return f"{render.line(event.at)}  {event.type}  {event.id}\n{event.brief}\n"


@command(app, "list", show=_notification)
async def notifications(client: "Client", first: First = 50, after: After = None) -> object:
    """List the turns, questions, handoffs, notices, mentions and updates that wait for you, newest first."""
    return await client.notifications(first=first, after=after)


@command(app, show="Cleared.")
async def clear(
    client: "Client",
    ids: Annotated[list[str] | None, arg("The notifications' ids.")] = None,
    everything: Annotated[bool, opt("Clear all of them.", "--all")] = False,
) -> object:
    """Clear notifications. Notices are acknowledged, and your agents still get every event."""
    if bool(ids) == everything:
        remote.fail("Give either ids or --all.")
    return await client.clear_notifications(ids=ids, all=everything)
