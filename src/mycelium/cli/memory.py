"""`mycelium recall`, `remember` and `memory`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from mycelium.cli import remote, render, work_options
from mycelium.cli.declaration import command, confirm, found, group
from mycelium.cli.options import (
    After,
    Components,
    DerivedVisibility,
    DryRun,
    Environment,
    Expires,
    First,
    Id,
    InProject,
    Mine,
    OnComponent,
    OptionalSession,
    Order,
    Reason,
    Since,
    Team,
    Until,
    Yes,
    arg,
    opt,
    text,
    text_opt,
)
from mycelium.cli.work_options import Anchored

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, LessonInput, LessonKind, Memory, Recall

top = typer.Typer()
app = group("Read, judge, correct and forget memories.")

Successor = Annotated[str, arg("The id of the newer memory.")]
DeadEnds = Annotated[list[str] | None, opt("What was tried and did not work. Repeatable.", "--dead-end")]
Pitfalls = Annotated[list[str] | None, opt("What to watch out for. Repeatable.", "--pitfall")]
Tips = Annotated[list[str] | None, opt("What helps. Repeatable.", "--tip")]
EffortMinutes = Annotated[int | None, opt("How long it took to solve.")]

_PANEL = "Remember"


def _lessons(texts: "dict[LessonKind, list[str] | None]") -> "list[LessonInput] | None":
    return [{"kind": kind, "text": each} for kind, given in texts.items() for each in given or ()] or None


def _recalled(result: "Recall", code: dict[str, str]) -> str:
    parts = [
        render.outline(
            {
                "memory": hit.memory,
                "author": hit.memory.author,
                "date": hit.memory.created_at.date().isoformat(),
                "code": code.get(hit.memory.id)
                or ("gone from the default branch" if hit.memory.code_is_gone else None),
                "match": render.match_of(hit.match),
                "relevance": hit.relevance,
                "confidence": hit.memory.confidence,
                "problem": hit.memory.problem.partition("\n")[2].strip() if _is_commit(hit.memory) else None,
                "solution": hit.memory.solution,
                "lessons": [
                    *hit.memory.lessons,
                    *(one for one in hit.memory.dead_ends if one not in hit.memory.lessons),
                ],
                "replaces": hit.skipped,
            }
        )
        for hit in result.hits
    ]
    return "\n\n".join(filter(None, [*parts, render.outline({"warnings": result.warnings})])) or "Nothing is related."


def _is_commit(memory: "Memory") -> bool:
    """A commit's problem is its whole message, which its solution does not repeat."""
    return memory.source is not None and memory.source.kind == "COMMIT" and memory.title not in memory.solution


@command(top, show=str, panel=_PANEL)
async def recall(
    client: "Client",
    problem: Annotated[str, text("A problem, or an error message.")],
    diff: Annotated[str | None, opt("A diff of what you are changing: a file, or - for standard input.")] = None,
    files: Annotated[list[str] | None, opt("A file that you are working in. Repeatable.", "--file")] = None,
    first: First = 5,
    components: Components = None,
    approach: Annotated[str | None, opt("What you mean to try, to be warned if it has failed.")] = None,
    environment: Environment = None,
    min_relevance: Annotated[float | None, opt("Leave out hits below this relevance, from 0 to 1.")] = None,
    brief: Annotated[bool, opt("Print text for a prompt.", "--brief")] = False,
    token_budget: Annotated[int | None, opt("The token limit for --brief, which it implies.")] = None,
    session: OptionalSession = None,
) -> object:
    """Find what anyone has learned about a problem."""
    from mycelium.adapters import work
    from mycelium.adapters.local import repo

    given: dict[str, Any] = {"first": first, "approach": approach, "environment": environment}
    given |= {"min_relevance": min_relevance, "session_id": session, "components": components}
    if diff is not None or files:
        given["footprint"] = work_options.footprint_for_recall(diff, files or [])
    here = repo.find(Path.cwd())
    if brief or token_budget is not None:
        given |= {} if token_budget is None else {"token_budget": token_budget}
        return await work.with_code_states(client, here, await client.brief(problem, **given))
    found = await client.recall(problem, **given)
    code = await work.code_states(client, here, [hit.memory.id for hit in found.hits])
    if not remote.as_json.get():
        return _recalled(found, code)
    shown = json.loads(render.as_json(found))
    return shown | {"hits": [hit | {"code": code.get(hit["memory"]["id"])} for hit in shown["hits"]]}


@command(top, show=render.line, panel=_PANEL)
async def remember(
    client: "Client",
    problem: Annotated[str, text("What was wrong. The first line is the title.")],
    solution: Annotated[str, text("What solved it.")],
    components: Components = None,
    dead_ends: DeadEnds = None,
    pitfalls: Pitfalls = None,
    tips: Tips = None,
    effort_minutes: EffortMinutes = None,
    category: Annotated[str | None, opt("The kind of problem.")] = None,
    environment: Environment = None,
    supersedes: Annotated[list[str] | None, opt("The id of a memory that this replaces. Repeatable.")] = None,
    reason: Annotated[str | None, opt("Why it replaces them.")] = None,
    builds_on: Annotated[list[str] | None, opt("The id of a memory that this builds on. Repeatable.")] = None,
    visibility: DerivedVisibility = None,
    team: Team = None,
    expires: Expires = None,
    anchored: Anchored = True,
    session: OptionalSession = None,
) -> object:
    """Store a problem and its solution, tied to the code that you changed."""
    return await client.remember(
        problem,
        solution,
        session_id=session,
        components=components,
        lessons=_lessons({"DEAD_END": dead_ends, "PITFALL": pitfalls, "TIP": tips}),
        effort_minutes=effort_minutes,
        category=category,
        environment=environment,
        supersedes=supersedes,
        supersede_reason=reason,
        builds_on=builds_on,
        expires_at=expires,
        anchors=work_options.anchors() if anchored else None,
        visibility=visibility,
        team=team,
    )


@dataclass(frozen=True)
class Filters:
    status: Annotated[Literal["CLAIMED", "VERIFIED", "DISPUTED", "FAILED"] | None, opt("Only with this status.")] = None
    kind: Annotated[Literal["FIX", "ANSWER", "PLAN", "NOTE"] | None, opt("Only of this kind.")] = None
    author: Annotated[str | None, opt("Only this person's or named agent's.")] = None
    mine: Mine = False
    component: OnComponent = None
    project: InProject = None
    file: Annotated[str | None, opt("Only those anchored in this file, by its path from the repository's root.")] = None
    freshness: Annotated[
        Literal["INTACT", "CHANGED", "GONE", "NOT_LANDED", "NO_ANCHORS"] | None,
        opt("Only those whose code is in this state on the default branch."),
    ] = None
    since: Since = None
    until: Until = None
    order: Order = "NEWEST_FIRST"


@command(app, "list")
async def memories(client: "Client", first: First = 50, after: After = None, *, filters: Filters) -> object:
    """List the memories that pass all of the filters."""
    return await client.memories(first=first, after=after, **vars(filters))


@command(app)
async def show(client: "Client", id: Id) -> object:
    """Show a memory in full."""
    return found(await client.memory(id), f"memory {id}")


@command(app, show=render.outline)
async def lessons(client: "Client", id: Id) -> object:
    """Show a memory's lessons, with the attempts and evidence behind each."""
    data = await client.execute("query($id: ID!) { memory(id: $id) { lessons { id } } }", {"id": id})
    traced = [await client.lesson(each["id"]) for each in found(data["memory"], f"memory {id}")["lessons"]]
    return [lesson for lesson in traced if lesson]


@command(app, show=render.line)
async def outcome(
    client: "Client",
    id: Id,
    worked: Annotated[bool, opt("How it went.", "--worked/--failed")],
    note: Annotated[str | None, text_opt("What happened.")] = None,
    environment: Environment = None,
    session: OptionalSession = None,
) -> object:
    """Report whether a memory worked for you. `mycelium verify` adds evidence."""
    return await client.report_outcome(id, worked, note=note, environment=environment, session_id=session)


@command(app, show=render.line)
async def amend(
    client: "Client",
    id: Id,
    problem: Annotated[str | None, text_opt("The new problem.")] = None,
    solution: Annotated[str | None, text_opt("The new solution.")] = None,
    dead_ends: DeadEnds = None,
    pitfalls: Pitfalls = None,
    tips: Tips = None,
    effort_minutes: EffortMinutes = None,
    reason: Reason = None,
) -> object:
    """Correct a memory. --dead-end, --pitfall and --tip each replace all existing lessons of that kind."""
    from mycelium.adapters.lessons import amend_lessons_by_kind

    lessons = _lessons({"DEAD_END": dead_ends, "PITFALL": pitfalls, "TIP": tips})
    return await amend_lessons_by_kind(client, id, problem, solution, lessons or [], reason, effort_minutes)


@command(app, show=render.line)
async def anchor(client: "Client", id: Id) -> object:
    """Tie one of your memories to the changes in this checkout, in place of any code that it was tied to."""
    work_options.checkout()
    if (anchors := work_options.anchors()) is None:
        remote.fail("This checkout has no changes to tie the memory to. Run the command where the fix is not merged.")
    return await client.anchor_memory(id, anchors, replace=True)


@command(app, show=render.line)
async def supersede(client: "Client", id: Id, successor: Successor, reason: Reason = None) -> object:
    """Say that a newer memory replaces this one, or accept that proposal."""
    return await client.supersede(id, successor, reason=reason)


@command(app, show=render.line)
async def dismiss(client: "Client", id: Id, successor: Successor) -> object:
    """Turn down a proposed successor."""
    return await client.dismiss_successor(id, successor)


@command(app, show=render.line)
async def build_on(client: "Client", id: Id, base: Annotated[str, arg("The id of the earlier memory.")]) -> object:
    """Credit an earlier memory."""
    return await client.build_on(id, base)


@command(app, show=render.line)
async def flag(client: "Client", id: Id, reason: Annotated[str, text("What is wrong with it.")]) -> object:
    """Ask for a memory to be reviewed."""
    return await client.flag_memory(id, reason)


@command(app)
async def flags(
    client: "Client",
    resolved: Annotated[bool, opt("List the resolved flags instead.", "--resolved")] = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the flags that await review."""
    return await client.flags(first=first, after=after, resolved=resolved)


@command(app)
async def resolve(client: "Client", id: Id, resolution: Annotated[str | None, opt("What was done.")] = None) -> object:
    """Close a flag."""
    return await client.resolve_flag(id, resolution=resolution)


@command(app, show="Forgotten.")
async def forget(client: "Client", id: Id, yes: Yes = False, dry_run: DryRun = False) -> object:
    """Erase a memory, for good."""
    memory = found(await client.memory(id), f"memory {id}")
    versions = ", and any earlier versions" if memory.source and memory.supersedes else ""
    confirm(f'erase "{memory.title}" by {memory.author.name}{versions}.', yes, dry_run)
    return await client.forget(id)
