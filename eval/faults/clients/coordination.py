"""Messages, notices, questions and negotiations."""

import asyncio
from typing import Any

from mycelium.eval.faults.clients.engineer import Engineer
from mycelium.eval.faults.history import Line

_AMPLE_SECONDS = 60
_TURN_SECONDS = (_AMPLE_SECONDS, 1, 3)
_RANKED = [{"issue": "store", "ranking": ["files", "tables"]}]


async def post_message(me: Engineer) -> None:
    """A small write that is retried until it is answered, which shows that the server has recovered."""
    write = me.begin("postMessage", creates={"Message": 1})
    await me.send(write, room=me.name, text=f"Still here, {write.tag}")


async def announce(me: Engineer) -> None:
    write = me.begin("announce", creates={"Notice": 1}, notified=frozenset(each.session for each in me.colleagues))
    text = f"The interface changes, {write.tag}"
    await me.send(write, may_give_up=True, sessionId=me.session, component="core", text=text)


async def ask(me: Engineer) -> None:
    write, about = me.begin("ask", creates={"Question": 1}), [f"{me.colleague().name}-service"]
    question: Line = {"text": f"Why is {write.tag} slow?", "components": about, "replySeconds": 86400}
    await me.send(write, may_give_up=True, sessionId=me.session, skipMemory=True, **question)


async def negotiate(me: Engineer) -> None:
    """Run a negotiation whose ending is a race between an acceptance, a rejection and the turn's deadline."""
    other, write = me.colleague(), me.begin("openNegotiation", creates={"Negotiation": 1})
    seconds = _TURN_SECONDS[me.org.negotiations % len(_TURN_SECONDS)]
    me.org.negotiations += 1
    opened = await me.send(
        write,
        sessionId=me.session,
        room=me.name,
        topic=f"The store for {write.tag}",
        participants=[me.session, other.session],
        issues=[{"name": "store", "options": ["files", "tables"]}],
        turnSeconds=seconds,
    )
    if not (negotiation := opened.get("negotiation")):
        return
    id, raced = negotiation["id"], set[str]()
    moved = await asyncio.gather(*(_move(one, id, "statePreferences", issues=_RANKED) for one in (me, other)))
    while proposals := {each["proposal"]["id"] for each in moved if each.get("proposal")} - raced:
        raced.add(proposal := proposals.pop())
        await _move(me, id, "respond", proposalId=proposal, decision="ACCEPT")
        rivals = (_move(other, id, "respond", proposalId=proposal, decision=one) for one in ("ACCEPT", "REJECT"))
        moved = await asyncio.gather(*rivals)
        if seconds != _AMPLE_SECONDS:  # If it is still open, its deadline ends it.
            break


async def _move(me: Engineer, id: str, mutation: str, **input: Any) -> Line:
    write = me.begin(mutation, valid=None)
    if mutation == "respond":
        input["reason"], write.creates = write.tag, {"Move": 1}
    current = (await me.send(write, negotiationId=id, sessionId=me.session, **input)).get("negotiation") or {}
    if current.get("state") in ("AGREED", "NO_DEAL"):
        me.world.history.endings.append((id, current["state"]))
    return current
