"""`mycelium announce` and `notice`."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mycelium.cli.declaration import command, found, group
from mycelium.cli.options import After, Expires, First, Id, Mine, OnComponent, Session, arg, opt, text, time_opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

top = typer.Typer()
app = group("Look at notices and whom they reach, and acknowledge or end one.")

Component = Annotated[str, arg("The component that changes.")]
Depth = Annotated[int, opt("How many levels of dependents to include.")]


@command(top, panel="Coordinate")
async def announce(
    client: "Client",
    component: Component,
    change: Annotated[str, text("What changes.")],
    severity: Annotated[Literal["INFO", "WARNING", "BREAKING"], opt("How much it matters.")] = "WARNING",
    depth: Depth = 3,
    effective: Annotated[datetime | None, time_opt("When it takes effect.")] = None,
    expires: Expires = None,
    session: Session = "",
) -> object:
    """Warn everyone whose work depends on a component."""
    return await client.announce(
        session, component, change, severity=severity, depth=depth, effective_at=effective, expires_at=expires
    )


@command(app)
async def impact(client: "Client", component: Component, depth: Depth = 3) -> object:
    """Show what a change to a component would reach."""
    return await client.impact(component, depth=depth)


@command(app, "list")
async def notices(
    client: "Client",
    everything: Annotated[bool, opt("Also those that have ended.", "--all")] = False,
    component: OnComponent = None,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the notices in force."""
    return await client.notices(first=first, after=after, component=component, in_force_only=not everything, mine=mine)


@command(app)
async def show(client: "Client", id: Id) -> object:
    """Show a notice, and who has read it."""
    return found(await client.notice(id), f"notice {id}")


@command(app)
async def recipients(client: "Client", id: Id, first: First = 50, after: After = None) -> object:
    """List the people whom a notice has reached, and whether each has acknowledged it."""
    return found(await client.notice_recipients(id, first=first, after=after), f"notice {id}")


@command(app, show="Acknowledged {id}.")
async def acknowledge(client: "Client", id: Id) -> object:
    """Acknowledge a notice in person. Your agents are still warned."""
    return await client.acknowledge_notice(id)


@command(app, show="Ended {id}.")
async def end(client: "Client", id: Id) -> object:
    """End a notice early."""
    return await client.end_notice(id)
