"""`mycelium ask`, `answer` and `question`."""

from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from mycelium.cli import remote, render
from mycelium.cli.declaration import command, found, group
from mycelium.cli.options import (
    After,
    Components,
    Expires,
    First,
    ForMe,
    Id,
    Mine,
    OptionalSession,
    Session,
    arg,
    opt,
    text,
)

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, Question

top = typer.Typer()
app = group("Look at questions, and send one on to people.")

_PANEL = "Coordinate"
_POLL_SECONDS = 0.5


def _in_full(question: "Question") -> str:
    head = {"id": question.id, "state": question.state, "question": question.text, "asked": question.routes}
    parts: list[dict[str, object]] = [dict(head)]
    label = "memory" if question.state == "ANSWERED_FROM_MEMORY" else "related memory"
    parts += [
        {label: hit.memory, "match": render.match_of(hit.match), "solution": hit.memory.solution}
        for hit in question.hits
    ]
    parts += [{"from": each.author, "answer": each.text} for each in question.answers if each.known]
    return "\n\n".join(map(render.outline, parts))


@command(top, show=_in_full, panel=_PANEL)
async def ask(
    client: "Client",
    question: Annotated[str, text("What you want to know.")],
    components: Components = None,
    skip_memory: Annotated[bool, opt("Ask people even if memory has an answer.", "--skip-memory")] = False,
    wait_seconds: Annotated[float | None, opt("Wait this many seconds for the answer.", min=0)] = None,
    session: Session = "",
) -> object:
    """Ask memory, and then the people who are most likely to know.

    With --wait-seconds, exits 1 if nobody knows and 3 if time runs out.
    """
    import asyncio

    asked = await client.ask(session, question, components=components, skip_memory=skip_memory)
    if wait_seconds is None:
        return asked
    with remote.progress("Waiting for an answer"), suppress(TimeoutError):
        async with asyncio.timeout(wait_seconds):
            while asked.state == "ROUTED":
                await asyncio.sleep(_POLL_SECONDS)
                asked = found(await client.question(asked.id), f"question {asked.id}")
    render.emit(asked, _in_full)
    if asked.state == "ROUTED":
        remote.fail(f"No answer within {wait_seconds:g} seconds. It will come to your inbox.", remote.NO_REPLY)
    if asked.state == "UNANSWERED":
        remote.fail("Nobody knows.", remote.NEGATIVE)
    return None


@command(top, show=render.line, panel=_PANEL)
async def answer(
    client: "Client",
    id: Annotated[str, arg("The question's id.")],
    reply: Annotated[str | None, text("Your answer.")] = None,
    known: Annotated[bool, opt("If you do not know, others are asked.", "--known/--unknown")] = True,
    expires: Expires = None,
    session: OptionalSession = None,
) -> object:
    """Answer a question. The answer becomes a memory."""
    return await client.answer(session, id, reply, known=known, expires_at=expires)


@command(app, "list")
async def questions(
    client: "Client",
    state: Annotated[
        Literal["ANSWERED_FROM_MEMORY", "ROUTED", "ANSWERED", "UNANSWERED"] | None, opt("Only in this state.")
    ] = None,
    for_me: ForMe = False,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List questions."""
    return await client.questions(first=first, after=after, state=state, for_me=for_me, mine=mine)


@command(app, show=_in_full)
async def show(client: "Client", id: Id) -> object:
    """Show a question and its answers."""
    return found(await client.question(id), f"question {id}")


@command(app, show=_in_full)
async def escalate(client: "Client", id: Id) -> object:
    """Say that the answer did not help, which sends the question on to people."""
    return await client.escalate(id)
