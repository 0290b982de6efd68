"""`mycelium check`: whether the work in a checkout repeats a known mistake, or collides with other work."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import indent, shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mycelium.adapters import ci_logs
from mycelium.adapters.errors import AdapterError, Refused
from mycelium.cli import remote, render, work_options
from mycelium.cli.declaration import command, reporting_errors
from mycelium.cli.options import opt
from mycelium.cli.warning import subject_of

if TYPE_CHECKING:
    from asyncio import Timeout

    from mycelium.adapters.client import Check, Client, CodeWarning
    from mycelium.adapters.local.checkout import Checkout
    from mycelium.adapters.pull_check.findings import Finding
    from mycelium.adapters.pull_check.proposal import Proposal

top = typer.Typer()

_HEADLINES = {
    "UNDOES_FIX": "undoes a fix that {who} made on {when}",
    "REPEATS_FAILED": "repeats a change that {who} reverted or saw fail on {when}",
}
_REJECTED = "repeats a pull request that {who} rejected on {when}"
_COMMIT_SECONDS = 20
"""How long a commit waits for the server."""
_NOT_COMPARED = "This pull request is not bound for the default branch, so it is not compared with other work."


@dataclass
class Flags:
    diff: Annotated[str | None, opt("Check this diff instead: a file, or - for standard input.")] = None
    staged: Annotated[bool, opt("Check only what is staged for the next commit.", "--staged")] = False
    override: Annotated[list[str] | None, opt("The id of a warning that this work goes against on purpose.")] = None
    reason: Annotated[str | None, opt("With --override: why. It supersedes the fix once the work is merged.")] = None
    session: Annotated[str | None, opt("Make the working tree this session's work.", envvar="MYCELIUM_SESSION")] = None
    advise: Annotated[bool, opt("Exit 0 whatever is found, and even if the check cannot run.", "--advise")] = False
    comment: Annotated[bool, opt("Keep one comment on the pull request up to date.", "--comment")] = False
    pull_request: Annotated[int | None, opt("The pull request that is checked out. Actions jobs know it.", min=1)] = (
        None
    )


@command(top, panel="Remember")
def check(*, flags: Flags) -> None:
    """Check the work since the default branch. Exits 1 on a known mistake, a CONFLICT or a BREAKS."""
    if bool(flags.override) != bool(flags.reason):
        remote.fail("--override and --reason go together.")
    if flags.staged and (flags.diff is not None or flags.comment or flags.pull_request):
        remote.fail("--staged does not go with --diff, --comment or --pull-request.")
    try:
        with reporting_errors():
            is_clear = remote.run(partial(_in_time, flags))
    except typer.Exit as stop:
        if not flags.advise or stop.exit_code == remote.INTERRUPTED:
            raise
        _warn("The check did not run.")
    else:
        if not (is_clear or flags.advise):
            raise typer.Exit(remote.NEGATIVE)


async def _in_time(flags: Flags, client: "Client") -> bool:
    import asyncio

    try:
        async with asyncio.timeout(_COMMIT_SECONDS if flags.staged else None) as deadline:
            return await _check(flags, client, deadline)
    except TimeoutError:
        remote.fail(f"The check took more than {_COMMIT_SECONDS} s.", remote.SERVICE_FAILED)


async def _check(flags: Flags, client: "Client", deadline: "Timeout") -> bool:
    from mycelium.adapters import work
    from mycelium.adapters.pull_check import audience, findings, proposal

    checkout = work_options.checkout()
    pull = await _pull_request(flags, checkout)
    if pull:
        checkout = proposal.ProposedCheckout(checkout, pull, pull.base)
    is_patch = flags.staged or flags.diff is not None
    changes = (
        checkout.staged_changes() if flags.staged else work.changes_in(checkout, work_options.read_diff(flags.diff))
    )
    footprint = checkout.footprint(changes)
    for id in flags.override or ():
        await work.override(client, checkout, footprint, id, flags.reason or "", flags.session)
    verdict = await work.check(client, checkout, footprint)

    encounters, notes = list[dict[str, Any]](), [_NOT_COMPARED]
    if whole := await proposal.for_collisions(client, pull, checkout) if pull else checkout:
        compared = await work.collisions(client, whole, changes if is_patch else None, flags.session)
        encounters, notes = compared["encounters"], [work.HIDDEN] * compared["isHidden"]
    if pull:
        paths = {None, *(path for file in changes for path in (file.path, file.former_path))}
        encounters = [each for each in encounters if each["path"] in paths and not pull.is_own(each)]

    facts: dict[str, Any] = {"comparedWithEveryone": not notes}
    is_public = ci_logs.is_ci()
    found = await findings.of(client, checkout.repo.project, verdict, encounters) if is_public or flags.comment else []
    if is_public and await audience.is_hidden(client, checkout.repo.project):
        _warn(audience.HIDDEN)
    if flags.comment:
        facts["comment"] = await _comment(checkout, pull, found)
    if not is_public:
        lines = [each["summary"] for each in encounters] + notes
        text = "\n\n".join(filter(None, [_described(verdict, len(footprint)), "\n".join(lines)]))
        render.report(_as_json(verdict) | {"collisions": encounters} | facts, render.printable(text))
    elif remote.as_json.get():
        render.report(findings.as_json(verdict, encounters) | facts)
    else:
        lines = [each.as_annotation() if ci_logs.has_annotations() else each.as_line() for each in found]
        remote.show("\n".join([*lines, _counted(found, verdict, len(footprint)), *notes]))
    deadline.reschedule(None)  # The verdict is out, so a slow record must not turn it into a failure.
    await work.record_shown(client, checkout, footprint, verdict.warnings, flags.session, pull)
    return not verdict.warnings and all(each["kind"] == "NEARBY" for each in encounters)


def _as_json(verdict: "Check") -> dict[str, Any]:
    """A warning's `id` is what `--override` takes, as in the JSON for CI."""
    whole: dict[str, Any] = json.loads(render.as_json(verdict))
    for warning in (*whole["warnings"], *(each["warning"] for each in whole["overridden"])):
        warning["id"] = warning.pop("subjectId")
    return whole


async def _pull_request(flags: Flags, checkout: "Checkout") -> "Proposal | None":
    from mycelium.adapters.pull_check import proposal

    if flags.staged:
        return None
    pull = await proposal.on_forge(checkout, flags.pull_request) if flags.pull_request else proposal.of_job()
    if not pull or flags.diff is not None or proposal.is_checked_out(pull, checkout):
        return pull
    if flags.comment or flags.pull_request:  # Its comment would otherwise say that all is well.
        raise Refused(f"This checkout lacks the last commit of pull request {pull.number}. Check that commit out.")
    return None


async def _comment(checkout: "Checkout", pull: "Proposal | None", found: Sequence["Finding"]) -> str:
    """A comment that cannot be written does not change the verdict."""
    from mycelium.adapters import forge
    from mycelium.adapters.pull_check import comment, proposal

    try:
        if not pull:
            raise Refused("This is not a job for a pull request. Name one with --pull-request.")
        if not (hub := forge.find(checkout.repo.address)):
            raise Refused(proposal.NO_TOKEN)
        async with hub:
            return await comment.update(hub, pull.number, found)
    except AdapterError as error:
        if pull and pull.is_from_fork and isinstance(error, forge.Denied):
            remote.warn("No comment was written: a job for a fork's pull request may only read.")
        else:
            _warn(f"No comment was written. {error}")
        return "failed"


def _warn(message: str) -> None:
    """Nobody opens the log of a job that passed, so in Actions this is an annotation."""
    if ci_logs.has_annotations():
        remote.say(ci_logs.annotation(message, title="Mycelium"))
    else:
        remote.warn(message)


def _counted(found: Sequence["Finding"], verdict: "Check", files: int) -> str:
    within = f"in {files:,} changed file{'s' * (files != 1)}"
    overridden = f" {len(verdict.overridden):,} overridden." * bool(verdict.overridden)
    if not found:
        return f"No known mistake {within}.{overridden}"
    return f"{len(found):,} to look at {within}.{overridden} Run `mycelium check` on the branch for the details."


def _described(verdict: "Check", files: int) -> str:
    parts = [_warning(warning) for warning in verdict.warnings]
    parts += [
        f"{each.warning.path}: {each.person.name} overrode {each.warning.subject_id}: {each.reason}"
        if each.person
        else f"{each.warning.path}: {each.warning.subject_id} is overridden for this work."
        for each in verdict.overridden
    ]
    if verdict.warnings:
        return "\n\n".join([*parts, 'If that is on purpose: mycelium check --override ID --reason "why"'])
    return "\n\n".join([*parts, f"No known mistake in {files:,} changed file{'s' * (files != 1)}."])


def _warning(warning: "CodeWarning") -> str:
    form = _REJECTED if warning.is_rejection else _HEADLINES[warning.kind]
    headline = form.format(who=warning.person.name, when=warning.at.date())
    subject = subject_of(warning)
    why = shorten(warning.reason.removeprefix(subject), 600, placeholder="…")
    return f"{warning.path}: {headline} ({warning.subject_id})\n" + indent(
        "\n".join(filter(None, [subject, why])), "  "
    )
