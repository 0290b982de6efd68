"""`mycelium import`: commits, notes and ready-made memories."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mycelium.cli import import_audience, import_forge, import_pulls, remote, render
from mycelium.cli.declaration import command, group
from mycelium.cli.import_audience import Audience, YesForTheOrg, choose
from mycelium.cli.input_file import document
from mycelium.cli.options import DryRun, arg, opt

if TYPE_CHECKING:
    from datetime import datetime

    from mycelium.adapters.client import Client
    from mycelium.adapters.importers.entries import Entry, LeftOut
    from mycelium.adapters.importers.upload import Loader

app = group("Turn commits, notes and agents' transcripts into memories.")
app.registered_commands += import_audience.app.registered_commands + import_pulls.app.registered_commands

Since = Annotated[
    str | None,
    opt("Take only the commits since a date, or of a span such as 1y, 6m or 90d.", show_default="all of them"),
]

_PROBLEMS_IN_JSON = 1_000
_COUNTS = {
    "known": "known already",
    "anchored": "newly tied to their code",
    "reverted": "marked as failed",
    "superseded": "superseded",
    "renamed": "renamed",
    "retired": "retired",
    "restored": "restored",
}


def _key(reason: "LeftOut") -> str:
    from pydantic.alias_generators import to_camel

    return to_camel(reason.name.lower())


def summary(result: dict[str, Any]) -> str:
    from mycelium.adapters.importers.entries import LeftOut

    reasons = {_key(reason): reason.value for reason in LeftOut}
    noun = "memory" if result["imported"] == 1 else "memories"
    parts = [f"{'Would import' if result['dryRun'] else 'Imported'} {result['imported']:,} new {noun}"]
    parts += [f"{result[name]:,} {label}" for name, label in _COUNTS.items() if result[name]]
    if explained := result.get("explained"):
        parts.append(f"{explained:,} explained by pull requests or issues")
    left_out = ", ".join(f"{count:,} {reasons[key]}" for key, count in result["leftOut"].items())
    pulls = f" Pull requests: {import_pulls.summary(result['pulls'])}" if "pulls" in result else ""
    return ", ".join(parts) + "." + (f" Left out: {left_out}." if left_out else "") + pulls


@contextmanager
def _loading(client: "Client", dry_run: bool) -> Iterator[tuple["Loader", dict[str, Any]]]:
    """Yields a loader, and the command's result, which is filled in when the block ends."""
    from mycelium.adapters.importers.entries import Found
    from mycelium.adapters.importers.problems import Problem
    from mycelium.adapters.importers.upload import Loader

    problems: list[dict[str, Any]] = []

    def report(item: Found | Problem) -> None:
        if isinstance(item, Found):
            remote.say(render.line({"where": item.where, "title": item.memory["problem"].partition("\n")[0]}))
        else:
            remote.warn(str(item))
            if len(problems) < _PROBLEMS_IN_JSON:
                problems.append(vars(item))

    loader, result = Loader(client, dry_run=dry_run, on_report=report), dict[str, Any]()
    try:
        yield loader, result
    except BaseException:
        if loader.tally.imported and not dry_run:
            remote.warn(f"{loader.tally.imported:,} memories are stored. Run the command again to go on from there.")
        raise
    counts = {name: getattr(loader.tally, name) for name in ("imported", *_COUNTS)}
    left_out = {_key(reason): count for reason, count in loader.tally.left_out.most_common()}
    result |= {"dryRun": dry_run, **counts, "leftOut": left_out, "problems": problems}


@command(app, "git", show=summary)
async def import_git(
    client: "Client",
    repo: Annotated[Path, arg("A clone on this machine.")],
    revision: Annotated[str, opt("The branch, tag or commit whose history is read.")] = "HEAD",
    link: Annotated[
        str | None, opt("A commit's web address, with {commit} for its hash.", show_default="from the remote")
    ] = None,
    *,
    since: Since = None,
    reread: Annotated[bool, opt("Read the commits that an earlier import has read, too.", "--reread")] = False,
    no_forge: import_forge.NoForge = False,
    audience: Audience,
    yes: YesForTheOrg = False,
    dry_run: DryRun = False,
) -> dict[str, Any]:
    """Turn the commits that explain a fix into memories, newest first. Run it again to resume, or add what is new."""
    from mycelium.adapters.importers.authors import Authors
    from mycelium.adapters.importers.external_ids import InRepository
    from mycelium.adapters.importers.git import window
    from mycelium.adapters.importers.git.log import History
    from mycelium.adapters.importers.git.mark import StoredMark
    from mycelium.adapters.importers.git.run import CommitImport
    from mycelium.adapters.importers.git.shared_commits import CommitNaming

    if link is not None and not (link.startswith(("http://", "https://")) and "{commit}" in link):
        remote.fail("--link should look like https://git.example.com/shop/commit/{commit}.")
    start = None if since is None else window.parse_since(since)
    history, authors = History(repo, revision, may_fetch=False), await Authors.load(client)
    commits = CommitImport(history, authors, link)
    origin = await commits.origin(client, start)
    repository = await choose(client, origin, audience, yes=yes, dry_run=dry_run)
    naming, hub = CommitNaming(history, origin, repository), None if no_forge else import_forge.find(history)
    async with hub or nullcontext():
        with _loading(client, dry_run) as (loader, result):
            discussions = None
            if hub:
                from mycelium.adapters.importers.discussions.run import DiscussionImport

                namings = naming, InRepository(origin.project, origin.keys)
                discussions = DiscussionImport(
                    client, hub, commits, loader, authors, *namings, reread=reread, progress=remote.progress
                )

            def on_recallable(at: "datetime") -> None:
                remote.warn(f"The commits since {at:%Y-%m-%d} can be recalled now. Older ones follow.")
                if discussions:
                    discussions.stored_since = max(at, start or at)

            newest = await commits.load(
                client,
                loader,
                naming,
                StoredMark(client, history.project, repository.audience if repository else None),
                since=start,
                reread=reread,
                progress=remote.progress,
                on_recallable=on_recallable,
                step=discussions.hold_back if discussions else iter,
            )
            if discussions:
                await discussions.load(start)
    result |= {"explained": 0, "newest": [each.as_json() for each in newest]}
    if discussions:
        result |= await import_forge.outcome(client, history, discussions, dry_run=dry_run)
    return result


@command(app, "notes", show=summary)
async def import_notes(
    client: "Client",
    folder: Annotated[Path, arg("A folder of Markdown files, or one file.")],
    *,
    audience: Audience,
    yes: YesForTheOrg = False,
    dry_run: DryRun = False,
) -> dict[str, Any]:
    """Turn decision records, postmortems and runbooks into memories. Run it again to follow their changes."""
    from mycelium.adapters.importers import highlights
    from mycelium.adapters.importers.authors import Authors
    from mycelium.adapters.importers.notes.folder import Folder

    importer = (await client.viewer()).person
    notes = Folder(folder, await Authors.load(client), importer.name if importer else "unknown")
    origin = await notes.origin(client)
    repository = await choose(client, origin, audience, yes=yes, dry_run=dry_run)
    with remote.progress("Reading notes", len(notes.paths)) as advance:
        entries = await notes.entries(client, origin, repository, advance)

    def counted(advance: Callable[[int], None]) -> Iterable["Entry"]:
        for entry in entries:
            yield entry
            advance(1)

    with _loading(client, dry_run) as (loader, result), remote.progress("Storing notes", len(entries)) as advance:
        await loader.load(counted(advance))
    if not dry_run:
        notes.record()
    result["newest"] = [each.as_json() for each in highlights.standing(entries)]
    return result


@command(app, "memories", show="Imported {imported} of {given}. The rest were known already.")
async def import_memories(
    client: "Client",
    file: Annotated[
        Path, arg("JSON or YAML with `memories`, each an `ImportedMemoryInput`. `-` reads standard input.")
    ],
    *,
    audience: Audience,
) -> object:
    """Import memories in batches. If it stops, run it again: what is stored already is skipped."""
    from mycelium.adapters.importers.batches import batches, project_of, scrubbed

    given, imported, start = document(file, ["memories"], required=["memories"])["memories"], 0, 0
    if audience.is_given:
        if None in (projects := list(map(project_of, given))):
            remote.fail(f"Visibility is set per project, and item {projects.index(None)} has no `source.project`.")
        for project in dict.fromkeys(filter(None, projects)):
            await client.register_repository(project, visibility=audience.visibility, team=audience.team)
    with remote.progress("Importing", len(given)) as advance:
        for batch in batches(given):
            try:
                imported += (await client.import_memories(list(map(scrubbed, batch)))).imported
            except Exception:
                if start:
                    remote.warn(f"The first {start} are stored. Positions in the error below count from there.")
                raise
            start += len(batch)
            advance(len(batch))
    return {"imported": imported, "given": len(given)}
