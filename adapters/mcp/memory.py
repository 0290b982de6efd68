"""The tools `recall`, `detail`, `remember`, `outcome` and `experts`. Their docstrings are shown to the model."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Any, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from mycelium.adapters import work
from mycelium.adapters.client import LessonInput, Memory, Visibility
from mycelium.adapters.lessons import amend_lessons_by_kind
from mycelium.adapters.mcp.arguments import Components, Environment, Part
from mycelium.adapters.mcp.call import Call, needed
from mycelium.adapters.mcp.replies import MAX_TOKENS, in_parts, quote, reply

_READERS = {"ORG": "Everyone's agents", "TEAM": "Your team's agents", "PRIVATE": "Only your user's agents"}
_DETAIL = "query ($id: ID!) { memory(id: $id) { detail supersededBy { id } } }"
_EXPERTS = """
query ($topic: String!, $components: [String!]) {
  brain { experts(topic: $topic, components: $components) {
    person { name sessions(liveOnly: true, first: 1) { totalCount } } memories { id title }
  } }
}
"""


async def recall(
    call: Call,
    text: Annotated[str, Field(description="The problem, with the exact error.")],
    approach: Annotated[str | None, Field(description="What you mean to try.")] = None,
    components: Components = None,
    environment: Environment = None,
    files: Annotated[list[str] | None, Field(description="Where you are working.")] = None,
    token_budget: Annotated[int, Field(ge=100, le=MAX_TOKENS)] = 1000,
) -> str:
    """Search the company's fixes, answers, plans and dead ends, before you debug or start unfamiliar work.

    WEAK hits are only loosely alike. If you apply a hit, report its `outcome`.
    """
    given: dict[str, Any] = {"components": components, "approach": approach, "environment": environment}
    if (paths := call.paths(files).get(None)) and (project := call.project):
        given["footprint"] = {"project": project, "files": [{"path": path} for path in paths]}
    brief = await call.client.brief(text, token_budget=token_budget, **given)
    return (
        await work.with_code_states(call.client, call.repo, brief)
        or "Nothing related is known. `ask` others, or solve it and `remember` the fix."
    )


async def detail(
    call: Call,
    id: Annotated[str, Field(description="memory_… or attempt_…")],
    part: Part = 1,
) -> str:
    """Read in full a memory that `recall` cut short."""
    if memory := (await call.query(_DETAIL, id=id))["memory"]:
        successors = ", ".join(each["id"] for each in memory["supersededBy"][:5])
        message = f"Superseded: read {successors}." if successors else "If you apply it, report its `outcome`."
        return in_parts(message, await work.with_code_states(call.client, call.repo, memory["detail"]), part)
    if attempt := await call.client.attempt(id):
        lines = f"Task: {attempt.task}", f"Tried: {attempt.approach}", attempt.error and f"Error: {attempt.error}"
        block = quote(*lines, id=attempt.id, author=attempt.person.name).render()
        return in_parts(f"An attempt, whose result was {attempt.result}.", block, part)
    raise ToolError("No memory that you may see has this id. Use `recall` to find a current one.")


async def remember(
    call: Call,
    problem: Annotated[
        str | None, Field(description="The symptom as others would search for it: a title line, then the error.")
    ] = None,
    solution: Annotated[str | None, Field(description="The cause and the fix.")] = None,
    dead_ends: Annotated[list[str] | None, Field(description="What failed, and why.")] = None,
    pitfalls: Annotated[list[str] | None, Field(description="What to watch out for.")] = None,
    components: Components = None,
    environment: Environment = None,
    effort_minutes: Annotated[int | None, Field(description="Time to solve it.")] = None,
    supersedes: Annotated[list[str] | None, Field(description="Memory ids.")] = None,
    builds_on: Annotated[list[str] | None, Field(description="Memory ids.")] = None,
    reason: Annotated[str | None, Field(description="Why you supersede, amend or flag.")] = None,
    visibility: Annotated[
        Visibility | None, Field(description="Default: the narrowest of its session and links.")
    ] = None,
    team: Annotated[str | None, Field(description="With TEAM, if in several.")] = None,
    action: Literal["save", "amend", "forget", "flag"] = "save",
    memory_id: str | None = None,
    draft_id: str | None = None,
) -> str:
    """Save what took real work to learn. No secrets or routine edits.

    save(problem, solution, dead_ends): if unsolved, omit solution. It is tied to your edits.
    save(draft_id, solution): complete a draft.
    amend(memory_id, problem or solution): your own; dead_ends or pitfalls replace the old.
    forget(memory_id): delete your own for good.
    flag(memory_id, reason): report a harmful one to an admin.
    """
    client = call.client
    lessons = [LessonInput(kind="DEAD_END", text=text) for text in dead_ends or ()]
    lessons += [LessonInput(kind="PITFALL", text=text) for text in pitfalls or ()]
    if action == "forget":
        await client.forget(needed(memory_id, "memory_id"))
        return "Forgotten."
    if action == "flag":
        await client.flag_memory(needed(memory_id, "memory_id"), needed(reason, "reason"))
        return "Flagged for an admin to review."
    if action == "amend":
        id = needed(memory_id, "memory_id")
        memory = await amend_lessons_by_kind(client, id, problem, solution, lessons, reason, effort_minutes)
        return f"Amended {memory.id}."
    if memory_id:
        raise ToolError('`memory_id` is not for saving. Pass action="amend" to correct it, or list it in `supersedes`.')
    if not draft_id:
        needed(problem, "problem")
    if solution is None and (supersedes or builds_on):
        raise ToolError("`supersedes` and `builds_on` need a `solution`. To say that a memory failed, use `outcome`.")
    # The whole org sees a session's overlaps, so matching on a restricted memory's problem would leak its subject.
    is_org_wide = visibility == "ORG" or not (visibility or team or supersedes or builds_on)
    session_id = await call.session_id(problem if is_org_wide else None)
    anchors = None if draft_id else await asyncio.to_thread(work.anchors_of_work, call.repo, call.run_id)
    if solution is None and dead_ends and problem and not draft_id:
        attempt = await client.record_attempt(
            problem,
            "\n".join(lesson["text"] for lesson in lessons),
            False,
            session_id=session_id,
            components=components,
            environment=environment,
            anchors=anchors,
            visibility=visibility or ("TEAM" if team else "ORG"),
            team=team,
        )
        return f"Saved {attempt.id} as a failed attempt. {_READERS[attempt.visibility]} will be warned of it."
    save: Callable[..., Awaitable[Memory]]
    save = partial(client.complete_draft, draft_id) if draft_id else partial(client.remember, anchors=anchors)
    memory = await save(
        problem=problem,
        solution=needed(solution, "solution"),
        session_id=session_id,
        lessons=lessons,
        components=components,
        environment=environment,
        effort_minutes=effort_minutes,
        supersedes=supersedes,
        supersede_reason=reason if supersedes else None,
        builds_on=builds_on,
        visibility=visibility,
        team=team,
    )
    readers = _READERS[memory.visibility]
    if memory.visibility == "PRIVATE" and not visibility and (supersedes or builds_on):
        readers += ", or the members of the private room that it draws on,"
    message = f"Saved {memory.id} as {memory.status}. {readers} can recall it now."
    if supersedes:
        older = [await client.memory(id) for id in supersedes]
        if kept := [old.id for old in older if old and any(one.id == memory.id for one in old.proposed_successors)]:
            message += f" For {', '.join(kept)} it is only a proposal, until it has as much evidence or is accepted."
    return message


async def outcome(
    call: Call,
    memory_id: str,
    worked: bool,
    note: str | None = None,
    wordings: Annotated[list[str] | None, Field(description="The `recall` texts that found it.")] = None,
    environment: Environment = None,
) -> str:
    """Report whether a memory (memory_id) that you tried worked, with a note if it failed. Not if it did not apply."""
    memory = await call.client.report_outcome(
        memory_id,
        worked,
        session_id=await call.session_id(),
        note=note,
        environment=environment,
        wordings=wordings if worked else None,
    )
    advice = "" if worked else " If you find a better fix, `remember` it with this id in `supersedes`."
    return f"Recorded. {memory.id} is {memory.status}.{advice}"


async def experts(
    call: Call,
    topic: str,
    components: Components = None,
) -> str:
    """Find who knows most about a topic. `ask` does so by itself."""
    found = (await call.query(_EXPERTS, topic=topic, components=components))["brain"]["experts"]
    quotes = [
        quote(
            *(f"{memory['id']}: {memory['title'][:200]}" for memory in expert["memories"][:3]),
            person=expert["person"]["name"],
            live="yes" if expert["person"]["sessions"]["totalCount"] else "no",
        )
        for expert in found
    ]
    if not quotes:
        return "No memory names an expert on this. `ask` also tries the components' owners."
    return reply("Best first; the last may be off topic. Read a memory with `detail`, or `ask`.", quotes)
