"""`mycelium import`: commits, notes and ready-made memories."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from mycelium.cli import remote, render
from mycelium.cli.declare import command, group
from mycelium.cli.input_file import document
from mycelium.cli.options import DryRun, arg, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client
    from mycelium.adapters.importers.loading import Entry, LeftOut
    from mycelium.adapters.importers.naming import Naming

app = group("Turn commits, notes and agents' transcripts into memories.")

_PROBLEMS_IN_JSON = 1_000


def _key(reason: "LeftOut") -> str:
    from pydantic.alias_generators import to_camel

    return to_camel(reason.name.lower())


def summary(result: dict[str, Any]) -> str:
    from mycelium.adapters.importers.loading import LeftOut

    reasons = {_key(reason): reason.value for reason in LeftOut}
    counts = {"known already": "known", "marked as failed": "reverted", "superseded": "superseded"}
    noun = "memory" if result["imported"] == 1 else "memories"
    parts = [f"{'Would import' if result['dryRun'] else 'Imported'} {result['imported']:,} new {noun}"]
    parts += [f"{result[name]:,} {label}" for label, name in counts.items() if result[name]]
    left_out = ", ".join(f"{count:,} {reasons[key]}" for key, count in result["leftOut"].items())
    return ", ".join(parts) + "." + (f" Left out: {left_out}." if left_out else "")


async def _load(
    client: "Client",
    label: str,
    total: int,
    read: Callable[[Callable[[int], None]], Iterable["Entry"]],
    naming: "Naming",
    dry_run: bool,
) -> dict[str, Any]:
    from mycelium.adapters.importers.loading import Found, Loader
    from mycelium.adapters.importers.problems import Problem

    if not dry_run and (await client.viewer()).role not in ("ADMIN", "CI"):
        message = "This import writes in other people's names, so it takes an admin's key or one with the role CI."
        remote.fail(message, remote.NOT_ALLOWED)
    problems: list[dict[str, Any]] = []

    def tell(news: Found | Problem) -> None:
        if isinstance(news, Found):
            remote.say(render.line({"where": news.where, "title": news.memory["problem"].partition("\n")[0]}))
        else:
            remote.warn(str(news))
            if len(problems) < _PROBLEMS_IN_JSON:
                problems.append(vars(news))

    loader = Loader(client, dry_run=dry_run, tell=tell)
    try:
        with remote.progress(label, total) as advance:
            tally = await loader.load(read(advance), naming)
    except BaseException:
        if loader.tally.imported and not dry_run:
            remote.warn(f"{loader.tally.imported:,} memories are stored. Run the command again to go on from there.")
        raise
    counts = {name: getattr(tally, name) for name in ("imported", "known", "reverted", "superseded")}
    left_out = {_key(reason): count for reason, count in tally.left_out.most_common()}
    return {"dryRun": dry_run, **counts, "leftOut": left_out, "problems": problems}


@command(app, "git", show=summary)
async def import_git(
    client: "Client",
    repo: Annotated[Path, arg("A clone on this machine.")],
    revision: Annotated[str, opt("The branch, tag or commit whose history is read.")] = "HEAD",
    link: Annotated[
        str | None, opt("A commit's web address, with {commit} for its hash.", show_default="from the remote")
    ] = None,
    dry_run: DryRun = False,
) -> dict[str, Any]:
    """Turn the commits that explain a fix into memories. Run it again to resume, or to add what is new."""
    from mycelium.adapters.importers.authors import Authors
    from mycelium.adapters.importers.git import fixes
    from mycelium.adapters.importers.git.log import History
    from mycelium.adapters.importers.git.naming import CommitNaming

    if link is not None and not (link.startswith(("http://", "https://")) and "{commit}" in link):
        remote.fail("--link should look like https://git.example.com/shop/commit/{commit}.")
    history, authors = History(repo, revision), await Authors.of(client)
    read = partial(fixes.entries, history, authors, link=link)
    return await _load(client, "Reading commits", history.count(), read, CommitNaming(client, history), dry_run)


@command(app, "notes", show=summary)
async def import_notes(
    client: "Client", folder: Annotated[Path, arg("A folder of Markdown files, or one file.")], dry_run: DryRun = False
) -> dict[str, Any]:
    """Turn decision records, postmortems and runbooks into memories. An edited one supersedes its last version."""
    from mycelium.adapters.importers.authors import Authors
    from mycelium.adapters.importers.notes.folder import Folder

    if not folder.exists():
        remote.fail(f"There is no {folder}.")
    importer = (await client.viewer()).person
    notes = Folder(folder, await Authors.of(client), importer.name if importer else "unknown")
    if not notes.paths:
        remote.fail(f"{folder} holds no Markdown files.")
    return await _load(client, "Reading notes", len(notes.paths), notes.entries, notes.naming, dry_run)


@command(app, "memories", show="Imported {imported} of {given}. The rest were known already.")
async def import_memories(
    client: "Client",
    file: Annotated[
        Path, arg("JSON or YAML with `memories`, each an `ImportedMemoryInput`. `-` reads standard input.")
    ],
) -> object:
    """Import memories in batches. If it stops, run it again: what is stored already is skipped."""
    from mycelium.adapters.importers.batches import batches

    given, imported, start = document(file, ["memories"], required=["memories"])["memories"], 0, 0
    with remote.progress("Importing", len(given)) as advance:
        for batch in batches(given):
            try:
                imported += (await client.import_memories(batch)).imported
            except Exception:
                if start:
                    remote.warn(f"The first {start} are stored. Positions below count from there.")
                raise
            start += len(batch)
            advance(len(batch))
    return {"imported": imported, "given": len(given)}
