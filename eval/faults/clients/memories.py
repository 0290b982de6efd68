"""Saving, importing, hiding, amending and forgetting memories."""

import asyncio
from dataclasses import dataclass, replace

from mycelium.eval.faults.clients.engineer import PAUSE, Engineer
from mycelium.eval.faults.clients.fixes import Fix
from mycelium.eval.faults.history import Line

ONE_MEMORY = {"Memory": 1, "Lesson": 2}
_BATCH = 3
_MOVING = "query ($project: String!) { repositories(projects: [$project]) { nodes { moving } } }"


@dataclass(frozen=True)
class _Anchored:
    id: str
    fix: Fix
    author: Engineer
    reader: Engineer
    """Someone who may see it."""


@dataclass(frozen=True)
class _Imported:
    project: str
    fix: Fix
    author: Engineer
    reader: Engineer


async def remember(me: Engineer) -> None:
    write = me.begin("remember", creates=ONE_MEMORY)
    fix = Fix.new(me.random, write.tag)
    me.expect(write, fix.recalled(me.colleague()) | fix.recalled(me.outsider(), shown=False))
    saved = await me.send(write, may_give_up=True, sessionId=me.session, **fix.content(me))
    if memory := saved.get("memory"):
        me.org.memories.append(memory["id"])


async def report_outcome(me: Engineer) -> None:
    for id in me.org.memories[-1:]:
        write, worked = me.begin("reportOutcome", creates={"Outcome": 1}), me.random.random() < 0.6
        await me.send(write, may_give_up=True, sessionId=me.session, memoryId=id, worked=worked, note=write.tag)


async def remember_anchored(me: Engineer) -> None:
    await _remember_for(me, "ORG")


async def remember_hidden(me: Engineer) -> None:
    await _remember_for(me, me.random.choice(("TEAM", "PRIVATE")))


async def _remember_for(me: Engineer, visibility: str) -> None:
    write, other = me.begin("remember", creates=ONE_MEMORY), me.colleague()
    fix, reader = Fix.new(me.random, write.tag), other if visibility == "ORG" else me
    me.expect(write, fix.recalled(reader) | fix.guarded(reader))
    if reader is me:
        me.expect(write, fix.recalled(other, shown=False) | fix.guarded(other, shown=False))
    saved = await me.send(write, may_give_up=True, visibility=visibility, anchors=fix.anchors, **fix.content(me))
    if memory := saved.get("memory"):
        me.org.leave(_Anchored(memory["id"], fix, me, reader))


async def forget(me: Engineer) -> None:
    if old := me.org.take(_Anchored):
        write = old.author.begin("forget", deletes=old.fix.tag)
        me.expect(write, old.fix.recalled(old.reader, shown=False) | old.fix.guarded(old.reader, shown=False))
        await old.author.send(write, may_give_up=True, memoryId=old.id)


async def revise(me: Engineer) -> None:
    """Give a memory another problem, and then other anchors."""
    if not (old := me.org.take(_Anchored)):
        return
    write = old.author.begin("amend", creates={"Memory": 1})
    new = Fix.new(me.random, write.tag)
    me.expect(write, replace(old.fix, problem=new.problem).recalled(old.reader) | new.recalled(old.reader))
    await old.author.send(write, memoryId=old.id, problem=new.problem, solution=f"{old.fix.solution}. {new.solution}")
    write = old.author.begin("anchorMemory")
    me.expect(write, old.fix.guarded(old.reader, shown=False) | new.guarded(old.reader))
    await old.author.send(write, memoryId=old.id, anchors=new.anchors, replace=True)


async def import_batch(me: Engineer) -> None:
    write = me.begin("importMemories", creates={label: count * _BATCH for label, count in ONE_MEMORY.items()})
    fixes = [Fix.new(me.random, write.tag, number) for number in range(_BATCH)]
    imported = _Imported(f"example.com/{write.tag}", me.random.choice(fixes), me, me.colleague())
    me.expect(write, imported.fix.recalled(imported.reader))
    source = {"kind": "COMMIT", "name": "a commit", "project": imported.project}
    items = [_item(me, fix) | {"source": source} for fix in fixes]
    if await me.send(write, may_give_up=True, memories=items):
        me.org.leave(imported)


def _item(me: Engineer, fix: Fix) -> Line:
    return fix.content(me) | {"externalId": f"{fix.tag}-{fix.number}", "author": me.name}


async def hide_import(me: Engineer) -> None:
    """Narrow a repository's audience to one team. That is complete once the repository is no longer `moving`."""
    if old := me.org.take(_Imported):
        write = me.begin("setImportAudience")
        me.expect(write, old.fix.recalled(old.author) | old.fix.recalled(old.reader, shown=False))
        await me.send(write, project=old.project, team=f"{old.author.name}-team")
        while (await old.author.read(_MOVING, project=old.project))["repositories"]["nodes"] == [{"moving": True}]:  # noqa: ASYNC110
            await asyncio.sleep(PAUSE)


async def write_invalid(me: Engineer) -> None:
    """Send an invalid write: a batch with a bad last item, an unknown component, or another org's memory id."""
    foreign = me.outsider().org.memories[-1:]
    write = me.begin(me.random.choice(["importMemories", "announce", *["reportOutcome"] * len(foreign)]), valid=False)
    *good, bad = (_item(me, Fix.new(me.random, write.tag, number)) for number in range(_BATCH))
    inputs: dict[str, Line] = {
        "importMemories": {"memories": [*good, bad | {"problem": " "}]},
        "announce": {"sessionId": me.session, "component": "no-such-thing", "text": write.tag},
        "reportOutcome": {"memoryId": "".join(foreign), "worked": False, "note": write.tag},
    }
    await me.send(write, **inputs[write.mutation])
