"""`mycelium handoff`: passing work on."""

from typing import TYPE_CHECKING, Annotated, Literal

from mycelium.cli import render
from mycelium.cli.declaration import command, found, group
from mycelium.cli.options import After, First, ForMe, Id, Mine, Session, opt, text

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

app = group("Pass unfinished work on, or take it over.")


@command(app, show=render.line)
async def offer(
    client: "Client",
    progress: Annotated[str, text("How far you got.")],
    to_person: Annotated[str | None, opt("The person to offer it to.")] = None,
    to_team: Annotated[str | None, opt("Or the team.")] = None,
    to_session: Annotated[str | None, opt("Or the session.")] = None,
    next_steps: Annotated[list[str] | None, opt("What is left to do. Repeatable.", "--next-step")] = None,
    dead_ends: Annotated[list[str] | None, opt("What did not work. Repeatable.", "--dead-end")] = None,
    leases: Annotated[bool, opt("Whether your leases go with it.")] = True,
    session: Session = "",
) -> object:
    """Offer a session's work to someone."""
    return await client.hand_off(
        session,
        progress,
        to_person=to_person,
        to_team=to_team,
        to_session_id=to_session,
        next_steps=next_steps,
        dead_ends=dead_ends,
        with_leases=leases,
    )


@command(app)
async def accept(client: "Client", id: Id, session: Session = "") -> object:
    """Take over work that was offered to you."""
    return await client.accept_handoff(session, id)


@command(app, show=render.line)
async def cancel(client: "Client", id: Id) -> object:
    """Withdraw an offer."""
    return await client.cancel_handoff(id)


@command(app, "list")
async def handoffs(
    client: "Client",
    state: Annotated[Literal["OFFERED", "ACCEPTED", "CANCELLED"] | None, opt("Only in this state.")] = None,
    for_me: ForMe = False,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List handoffs."""
    return await client.handoffs(first=first, after=after, state=state, for_me=for_me, mine=mine)


@command(app)
async def show(client: "Client", id: Id) -> object:
    """Show a handoff."""
    return found(await client.handoff(id), f"handoff {id}")
