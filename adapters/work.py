"""What the command line and the MCP tools do with the work in a checkout: check it, recall by it and anchor to it."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from mycelium.adapters import left_branches, work_reports
from mycelium.adapters.client import AnchorsInput, Check, Client, CodeWarning
from mycelium.adapters.errors import AdapterError, Refused
from mycelium.adapters.hooks.run_edits import RunEdits
from mycelium.adapters.local import diff_size, freshness, merges, symbols
from mycelium.adapters.local.checkout import Checkout, footprint_input
from mycelium.adapters.local.files import is_reportable
from mycelium.adapters.local.repo import Repo
from mycelium.adapters.local.work_description import Description
from mycelium.common import limits
from mycelium.common.code import diff, footprint
from mycelium.common.code.diff import FileDiff
from mycelium.common.code.footprint import FileFootprint, Footprint

if TYPE_CHECKING:
    from mycelium.adapters.pull_check.proposal import Proposal

HIDDEN = "This session is hidden from some people, so its work is not compared with everyone's."

_WORKS = f"""
query Works($project: String!, $after: String) {{
  works(project: $project, first: 10, after: $after) {{
    nodes {{ files {{ merged {merges.FIELDS} }} }}
    pageInfo {{ hasNextPage endCursor }}
  }}
}}
"""
_FILE_USERS = f"""
query Files($files: FilesInput!) {{ fileUsers(files: $files) {{ changing {{ file {{ {merges.FIELDS} }} }} }} }}
"""
_MEMORIES_IN_REQUEST = 20
_RECORDING_SECONDS = 5


def changes_in(checkout: Checkout, patch: str | None) -> list[FileDiff]:
    """The files of `patch` or, without one, all the work in the checkout."""
    if patch is not None:
        try:
            return [file for file in diff_size.parse(patch) if _is_in_repository(file.path)]
        except diff.BadDiff as error:
            raise Refused(f"The diff cannot be read. {error}") from None
    if checkout.is_shallow and not checkout.merge_base:
        raise Refused(
            "This clone is too shallow to tell where the work left the default branch. Fetch that branch with more "
            "history (in GitHub Actions, check out with `fetch-depth: 0`), or pass the diff."
        )
    if not checkout.default_branch and checkout.git("for-each-ref", "--count=1", "refs/remotes"):
        raise Refused(
            "This clone does not have the remote's default branch, or does not know which it is. Fetch that branch "
            "and run `git remote set-head origin --auto`, or pass the diff."
        )
    return checkout.changes(checkout.base)


def _is_in_repository(path: str) -> bool:
    if path.startswith(("/", "../")):
        raise Refused(f"The diff names {path!r}. Make it in the repository's root, so that its paths start there.")
    return is_reportable(path)


async def check(client: Client, checkout: Checkout, files: Footprint) -> Check:
    repo, branch = checkout.repo, checkout.work_branch
    found = [await client.check(footprint_input(repo, batch), branch=branch) for batch in footprint.in_batches(files)]
    warnings = {warning.subject_id: warning for each in found for warning in each.warnings}
    return Check(warnings=[*warnings.values()], overridden=[one for each in found for one in each.overridden])


async def record_shown(
    client: Client,
    checkout: Checkout,
    files: Footprint,
    shown: Sequence[CodeWarning],
    session_id: str | None,
    pull: "Proposal | None" = None,
) -> None:
    """Tell the server which warnings were shown. The verdict stands even if that fails, as it does for a viewer."""
    if not shown:
        return
    with suppress(AdapterError, TimeoutError):
        async with asyncio.timeout(_RECORDING_SECONDS):
            await client.record_warnings(
                [warning.subject_id for warning in shown[: limits.LIST_ITEMS]],
                _warned_first(checkout, files, shown),
                branch=checkout.work_branch,
                on_default_branch=checkout.is_on_default_branch,
                session_id=session_id,
                pull_request=pull.number if pull else None,
                author=pull.trusted_author if pull else None,
            )


def _warned_first(checkout: Checkout, files: Footprint, warnings: Sequence[CodeWarning]) -> Any:
    """The work as one request, which has the warnings' files even if the whole does not fit."""
    warned = {warning.path for warning in warnings}
    return footprint_input(checkout.repo, sorted(files, key=lambda file: file.path not in warned))


async def collisions(
    client: Client, checkout: Checkout, patch: Sequence[FileDiff] | None, session_id: str | None
) -> dict[str, Any]:
    """The API's `WorkComparison`, for `patch` or else the working tree. That then becomes the session's work."""
    loop = asyncio.get_running_loop()

    def request(document: str, variables: Mapping[str, Any]) -> Any:
        return asyncio.run_coroutine_threadsafe(client.execute(document, variables), loop).result()

    def compare() -> dict[str, Any]:
        tip = checkout.unfinished_tip if patch is None else None
        is_working_tree = patch is None and tip is None
        if is_working_tree:
            left_branches.report(request, checkout)
        work = Description(checkout, tip=tip, patch=patch).as_input(checkout.work_branch)
        found = work_reports.compare(request, checkout, work, session_id, with_nearby=True)
        if session_id and is_working_tree:
            work_reports.report(request, work, session_id)
            left_branches.note(checkout, session_id, is_hidden=found["isHidden"])
        return found

    return await asyncio.to_thread(compare)


async def merged_file_ids(client: Client, checkout: Checkout, files: Mapping[str, Any]) -> list[str]:
    """Of the changes that `fileUsers` lists for a `FilesInput`, those that this clone's default branch has."""
    changing = (await client.execute(_FILE_USERS, {"files": files}))["fileUsers"]["changing"]
    return work_reports.merged_ids(checkout, [each["file"] for each in changing if each["file"]])


async def report_merged_work(client: Client, repo: Repo) -> None:
    """Tell the server whose work this clone's default branch has, so that those who collided with it rebase."""
    checkout, page = Checkout(repo), {"hasNextPage": True, "endCursor": None}
    while page["hasNextPage"]:
        works = (await client.execute(_WORKS, {"project": repo.project, "after": page["endCursor"]}))["works"]
        for work in works["nodes"]:
            if merged := work_reports.merged_ids(checkout, [file for file in work["files"] if not file["merged"]]):
                await client.report_merged(merged)
        page = works["pageInfo"]


async def override(
    client: Client, checkout: Checkout, files: Footprint, id: str, reason: str, session_id: str | None
) -> None:
    """Override a warning for this work. Everyone commits on the default branch, so that identifies no work."""
    given = _warned_first(checkout, files, (await check(client, checkout, files)).warnings)
    branch = None if checkout.is_on_default_branch else checkout.work_branch
    await client.override_warning(id, reason, given, branch=branch, session_id=session_id)


def with_symbols(checkout: Checkout, changes: Sequence[FileDiff]) -> list[FileFootprint]:
    """The footprint of changes that the working tree has, with all that the files' whole text tells."""
    texts = ((file, checkout.text(file.path) or "") for file in changes)
    return [symbols.with_symbols(footprint.of_file(file, text), file, text) for file, text in texts]


def for_recall(checkout: Checkout, changes: Sequence[FileDiff]) -> list[FileFootprint]:
    """The footprint of a diff. A file has symbols if the checkout has it as it is before or after the diff."""
    by_path = {file.path: file for file in changes}
    found = checkout.footprint(changes)
    for n, file in enumerate(found[: limits.LIST_ITEMS]):
        text = checkout.text(file.path) or ""
        if side := next(
            (each for each in (by_path[file.path], by_path[file.path].reversed()) if each.gives(text)), None
        ):
            found[n] = symbols.with_symbols(file, side, text)
    return found


def anchors_of_work(repo: Repo | None, run_id: str | None) -> AnchorsInput | None:
    """The code that something saved now is about: the run's edits, if hooks have tracked them.

    Otherwise the uncommitted changes or, with none, the branch's. None if git fails, which must not lose a memory.
    """
    if repo is None:
        return None
    checkout = Checkout(repo)
    with suppress(Refused):
        if run_id and (edits := RunEdits(run_id, checkout)).exists:
            changes = edits.changes()
        else:
            changes = checkout.changes(checkout.head) or checkout.changes(checkout.base)
        files = footprint.for_storing(with_symbols(checkout, _worth_storing(changes[: limits.FILES])))
        return {"project": repo.project, "files": [file.as_input() for file in files]} if files else None
    return None


def _worth_storing(changes: Sequence[FileDiff]) -> Sequence[FileDiff]:
    """Reading and parsing a whole file is slow, so choose the files to store first."""
    if len(changes) <= limits.LIST_ITEMS:
        return changes
    chosen = {file.path for file in footprint.for_storing(footprint.of_diff(changes))}
    return [file for file in changes if file.path in chosen]


async def code_states(client: Client, repo: Repo | None, memory_ids: Sequence[str]) -> dict[str, str]:
    """Whether each memory's code is intact, changed or gone in the checkout."""
    memories: list[Any] = []
    for start in range(0, len(memory_ids) if repo else 0, _MEMORIES_IN_REQUEST):
        ids = {f"m{n}": id for n, id in enumerate(memory_ids[start : start + _MEMORIES_IN_REQUEST])}
        declared = ", ".join(f"${name}: ID!" for name in ids)
        fields = " ".join(f"{name}: memory(id: ${name}) {{ {freshness.FIELDS} }}" for name in ids)
        memories += filter(None, (await client.execute(f"query({declared}) {{ {fields} }}", ids)).values())
    return freshness.of_memories(repo, memories) if repo else {}


async def with_code_states(client: Client, repo: Repo | None, brief: str) -> str:
    return freshness.labelled(brief, await code_states(client, repo, freshness.memory_ids(brief)))
