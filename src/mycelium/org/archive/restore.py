"""Restoring an export: its lines are loaded into a draft graph in batches, and one last write publishes the org."""

import asyncio
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import InputError, Rejected, Unavailable
from mycelium.common.ids import is_id, new_id
from mycelium.core.caller import Caller, Role
from mycelium.core.directory import Directory
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, required
from mycelium.gate.fields import OpaqueId
from mycelium.graph import DatabaseError, Graph
from mycelium.graph.format import FORMAT, prepare
from mycelium.org import drafts, registry, spec
from mycelium.org.archive import restore_batches
from mycelium.org.archive.activation import activate
from mycelium.org.archive.export import graph_size
from mycelium.org.archive.restore_batches import Progress
from mycelium.search import sketches, vectors

_TIME_TO_FINISH = timedelta(days=1)
_BEING_FINISHED = "This restore is being finished. Ask again shortly, with the same idempotency key."


class StartRestore(Command):
    """A restore to start."""

    slug: str | None = optional("The new org's slug; by default the export's. Under another, old keys stop working.")
    without_keys: bool = optional("Revoke the export's keys, even if the slug is unchanged.", default=False)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        return await registry.slug_errors(caller.services, raw["slug"]) if "slug" in raw else []


class OfRestore(Command):
    """A restore that is under way."""

    restore_id: OpaqueId = required("The id from `startRestore`.")


class ContinueRestore(OfRestore):
    """The next lines of an export. Sending the last batch again changes nothing."""

    first_line: Annotated[int, Field(ge=1)] = required(
        "The number of the first of these lines in the file, counting from 1."
    )
    lines: Annotated[list[str], Field(max_length=limits.RESTORE_BATCH)] = required(
        "The lines exactly as in the file, including blank ones."
    )


@mutation(roles={Role.ADMIN})
async def start_restore(change: Change, command: StartRestore) -> Result:
    id = new_id("restore")
    graph = await drafts.add(change.caller.services, command.slug or "restored", id)
    await restore_batches.begin(graph, Progress(slug=command.slug, without_keys=command.without_keys))
    return {"restore": id}


@mutation(roles={Role.ADMIN}, large=True)
async def continue_restore(change: Change, command: ContinueRestore) -> Result:
    graph, progress = await _open(change, command)
    if command.first_line - 1 + len(command.lines) == progress.lines:
        return {}  # A retry of the last batch, whose response was lost.
    if command.first_line != progress.lines + 1:
        raise Rejected.at("firstLine", message=f"The next line of this restore is line {progress.lines + 1}.")
    await drafts.extend_expiry(change.caller.services, graph)
    batch = await asyncio.to_thread(restore_batches.Batch, progress, command.lines)
    await _require_free_slug(change, progress)
    if not await batch.write(graph):
        raise Unavailable("Another batch of this restore was stored meanwhile.")
    return {}


@mutation(roles={Role.ADMIN})
async def cancel_restore(change: Change, command: OfRestore) -> Result:
    if graph := await _draft(change, command):
        await drafts.discard(change.caller.services, graph)
    return {}


@mutation(roles={Role.ADMIN})
async def finish_restore(change: Change, command: OfRestore) -> Result:
    services, embedder = change.caller.services, change.caller.services.embedder
    graph, progress = await _open(change, command)
    if not (progress.ended and progress.slug):
        message = f"The export stops after line {progress.lines}, before its last line: it is cut short."
        raise Rejected.at(code="DAMAGED", message=message if progress.exported_slug else "The export is empty.")
    await _require_free_slug(change, progress)
    await drafts.extend_expiry(services, graph, _TIME_TO_FINISH)
    if not await restore_batches.end(graph, progress):
        raise Unavailable(_BEING_FINISHED)
    size = await graph_size(graph)
    if (size["nodes"], size["edges"]) != (progress.nodes, progress.edges):
        raise DatabaseError(f"A restore of {progress.nodes} nodes and {progress.edges} edges stored {size}.")
    if progress.format < FORMAT:
        await restore_batches.migrate(graph)
    if (progress.embedding_model, progress.embedding_dimension) != (embedder.name, embedder.dimension):
        await vectors.replace_all(graph, embedder)
    await prepare(graph)
    await sketches.rebuild(graph, sketches.stored_centre(embedder.calibration.centre))
    if not (admin := (await Directory.load(graph)).people.ever_named(spec.ADMIN_NAME)):
        raise Rejected.at(code="DAMAGED", message=f"The export lacks the person {spec.ADMIN_NAME!r}.")
    # A key contains its org's slug, so the old keys cannot work under a new slug.
    keep_keys = progress.slug == progress.exported_slug and not progress.without_keys
    result = await activate(change, graph, progress.slug, admin, keep_keys=keep_keys)
    await _require_free_slug(change, progress)
    drafts.publish(change, progress.slug, graph)
    return result


async def _draft(change: Change, command: OfRestore) -> Graph | None:
    return await drafts.find(change.caller.services, command.restore_id) if is_id(command.restore_id) else None


async def _open(change: Change, command: OfRestore) -> tuple[Graph, Progress]:
    if not (graph := await _draft(change, command)):
        raise Rejected.at("restoreId", code="NOT_FOUND", message="This restore is not open. Start again.")
    if not (progress := await restore_batches.progress_of(graph)):
        raise Unavailable(_BEING_FINISHED)
    return graph, progress


async def _require_free_slug(change: Change, progress: Progress) -> None:
    if progress.slug is not None and (faults := await registry.slug_errors(change.caller.services, progress.slug)):
        raise Rejected(*faults)
