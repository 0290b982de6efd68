"""Drafts of fixes, and sessions' work with its collisions."""

import asyncio
from dataclasses import dataclass
from itertools import combinations

from mycelium.eval.faults import probes
from mycelium.eval.faults.clients.engineer import Engineer, Org
from mycelium.eval.faults.clients.fixes import Fix, line_hash
from mycelium.eval.faults.clients.memories import ONE_MEMORY
from mycelium.eval.faults.history import Line

_SHARED_FILES = 5


@dataclass(frozen=True)
class _Draft:
    id: str
    fix: Fix
    author: Engineer


async def save_draft(me: Engineer) -> None:
    write = me.begin("saveDraft", creates={"FixDraft": 1})
    fix = Fix.new(me.random, write.tag)
    own, others = (probes.draft(each.viewer, write.tag) for each in (me, me.colleague()))
    me.expect(write, {own: probes.described(fix.anchors), others: ()})
    draft: Line = {"sessionId": me.session, "command": write.tag, "error": fix.problem, "anchors": fix.anchors}
    if saved := (await me.send(write, may_give_up=True, **draft)).get("draft"):
        me.org.leave(_Draft(saved["id"], fix, me))


async def finish_draft(me: Engineer) -> None:
    """Complete a draft or discard it, often in a race with a second such write."""
    if draft := me.org.take(_Draft):
        first, second = me.random.choices(("completeDraft", "discardDraft"), (2, 1), k=2)
        mutations = [first, second][: me.random.randint(1, 2)]
        await asyncio.gather(*(_finish(draft, mutation, is_raced=len(mutations) > 1) for mutation in mutations))


async def _finish(draft: _Draft, mutation: str, *, is_raced: bool) -> None:
    me, content = draft.author, {}
    write = me.begin(mutation, deletes=draft.fix.tag, valid=None if is_raced else True)
    me.expect(write, {probes.draft(me.viewer, draft.fix.tag): ()})
    if mutation == "completeDraft":
        fix, reader = Fix(write.tag, 0, draft.fix.problem), me.colleague()
        write.creates, content = ONE_MEMORY, fix.content(me)
        me.expect(write, fix.recalled(reader) | draft.fix.guarded(me))
    await me.send(write, may_give_up=not is_raced, draftId=draft.id, **content)


async def report_work(me: Engineer) -> None:
    """Two engineers report at once that they change the same file, so that each one's read can miss the other."""
    path = f"src/shared_{me.random.randrange(_SHARED_FILES)}.py"
    await asyncio.gather(*(_report(each, path) for each in (me, me.colleague())))


async def _report(me: Engineer, shared_path: str) -> None:
    async with me.reporting:
        write = me.begin("reportWork")
        own_path = f"src/{write.tag}_new.py"
        files = me.org.work[me.name] = [_file(path, write.tag) for path in (shared_path, own_path)]
        me.expect(write, _everyones_work(me.org) | {probes.touched(me.viewer, me.session, own_path): probes.FOUND})
        work = {"project": probes.PROJECT, "checkout": me.name, "branch": me.name, "files": files}
        await me.send(write, sessionId=me.session, work=work)


def _file(path: str, change: str) -> Line:
    """Every change to a path is in the same gap, so any two of them conflict."""
    block = {"firstLine": 1, "lastLine": 2, "gaps": line_hash(path), "digest": change}
    return {"path": path, "blocks": [block], "content": change}


def _everyones_work(org: Org) -> probes.Expected:
    paths = {name: {file["path"] for file in files} for name, files in org.work.items()}
    colliding = (pair for pair in combinations(paths, 2) if paths[pair[0]] & paths[pair[1]])
    changed = (probes.changed_file(name, file) for name, files in org.work.items() for file in files)
    admin = probes.Viewer.with_key(f"{org.slug}/admin", org.admin.key)
    return {
        probes.works(admin, org.slug): tuple(changed),
        probes.collisions(admin, org.slug): tuple(map(probes.pair, colliding)),
    }
