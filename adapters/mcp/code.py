"""The tool `check`. Its docstring is shown to the model."""

import asyncio
from typing import Annotated

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from mycelium.adapters import work
from mycelium.adapters.errors import Refused
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.mcp.call import Call, needed
from mycelium.adapters.mcp.delivery import with_events
from mycelium.adapters.mcp.replies import quote

_SHOWN = 3
_ENCOUNTERS = 12
_ON_PURPOSE = "Take a mistake back. If it is on purpose, call again with `override` and `reason`."
_NO_CHECKOUT = "This tool cannot see a git checkout from where it runs. Run `mycelium check` in your shell instead."


async def check(
    call: Call,
    override: Annotated[str | None, Field(description="The id of a warning that you go against on purpose.")] = None,
    reason: Annotated[str | None, Field(description="Why. It supersedes the fix once merged.")] = None,
) -> str:
    """Check whether your work since the default branch undoes a fix, repeats a failure or collides with other work."""
    if call.repo is None:
        raise ToolError(_NO_CHECKOUT)
    checkout = Checkout(call.repo, may_fetch=True)
    try:
        footprint = await asyncio.to_thread(lambda: checkout.footprint(work.changes_in(checkout, None)))
        session_id = await call.session_id()
        compared = await work.collisions(call.client, checkout, None, session_id)
    except Refused as refusal:
        raise ToolError(str(refusal)) from None
    if override:
        await work.override(call.client, checkout, footprint, override, needed(reason, "reason"), session_id)
    verdict = await work.check(call.client, checkout, footprint)
    await work.record_shown(call.client, checkout, footprint, verdict.warnings[:_SHOWN], session_id)
    lines = [f"{each.warning.subject_id} is overridden for this work." for each in verdict.overridden[:_SHOWN]]
    lines += [warning.brief.rstrip() for warning in verdict.warnings[:_SHOWN]]
    if verdict.warnings[_SHOWN:]:
        lines.append(f"`mycelium check` lists {len(verdict.warnings) - _SHOWN} more.")
    lines.append(_ON_PURPOSE if verdict.warnings else "No known mistake in this work.")
    if met := compared["encounters"]:
        lines += ["Other work:", quote(*(each["summary"] for each in met[:_ENCOUNTERS])).render(2000).rstrip()]
    lines += [work.HIDDEN] * compared["isHidden"]
    text = "\n".join(lines)
    return await with_events(call, text) if any(each["kind"] != "NEARBY" for each in met) else text
