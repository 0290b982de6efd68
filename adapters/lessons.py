"""Amends a memory for the CLI and MCP, which take dead ends, pitfalls and tips as separate arguments."""

from collections.abc import Sequence
from typing import cast

from mycelium.adapters.client import Client, LessonInput, LessonKind, Memory


async def amend_lessons_by_kind(
    client: Client,
    id: str,
    problem: str | None,
    solution: str | None,
    lessons: Sequence[LessonInput],
    reason: str | None,
    effort_minutes: int | None,
) -> Memory:
    """Replace only the kinds of lesson given. The API replaces all lessons at once, so the other kinds are resent."""
    current = await client.memory(id) if lessons else None
    given = {lesson["kind"] for lesson in lessons}
    kept = [
        LessonInput(kind=cast(LessonKind, lesson.kind), text=lesson.text)
        for lesson in (current.lessons if current else ())
        if lesson.kind not in given
    ]
    return await client.amend(
        id,
        problem=problem,
        solution=solution,
        lessons=[*kept, *lessons] or None,
        effort_minutes=effort_minutes,
        reason=reason,
        expected_version=current.version if current else None,
    )
