"""Anchoring memories that are already stored: an agent's own, and imported commits."""

from typing import Annotated

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import Forbidden, InputError, Rejected, quoted
from mycelium.gate import Change, Command, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import Identifier, Project
from mycelium.memory import queries, sources
from mycelium.memory.code import anchors, drafts
from mycelium.memory.code.inputs import AnchorsInput, DeadEndInput, StoredFiles, values
from mycelium.memory.queries import KnownMemory
from mycelium.org.repositories import IMPORTERS


class AnchorMemory(Command):
    """A memory, and the code that it is about."""

    memory: KnownMemory = required("One of your own memories.", alias="memory_id")
    anchors: AnchorsInput = required("Its anchors.")
    replace: bool = optional("Replace the anchors that it has. Otherwise, one that has any keeps them.", default=False)


@mutation()
async def anchor_memory(change: Change, command: AnchorMemory) -> Result:
    memory = command.memory
    if not change.caller.is_self_or_admin(memory.author_id):
        raise Forbidden("Only its author or an admin may anchor a memory.")
    if command.replace or not (await anchors.of_owners(change.caller, [memory.id]))[memory.id]:
        queries.mark_changed(change, memory)
        anchors.delete(change, [memory.id])
        anchors.add(change, memory.id, command.anchors.project, command.anchors.changes)
    return {"memory": memory.id}


class ImportAnchorsInput(Command):
    """The code that an imported memory is about."""

    external_id: Identifier = required("The memory's id in its source. A forgotten one is skipped.")
    files: StoredFiles = optional_list("The footprint of its own change.")
    dead_ends: list[DeadEndInput] = optional_list("The changes that it took back.", max_length=limits.LIST_ITEMS)


class AnchorImports(Command):
    """A batch, which replaces these memories' anchors in the project, whole or not at all."""

    project: Project = required("The repository's address, in any spelling.")
    imports: Annotated[list[ImportAnchorsInput], Field(max_length=limits.IMPORT_BATCH)] = required("Up to 500.")
    landed: bool = optional("Whether these changes were made on the default branch.", default=False)


@mutation(roles=IMPORTERS, large=True)
async def anchor_imports(change: Change, command: AnchorImports) -> Result:
    stored = await sources.find_imports(change.caller, [item.external_id for item in command.imports])
    unknown = [
        InputError.at("imports", n, "externalId", code="NOT_FOUND", message=f"Nothing has the id {quoted(id)}.")
        for n, item in enumerate(command.imports)
        if (id := item.external_id) not in stored
    ]
    if unknown:
        raise Rejected(*unknown)
    changes = {
        memory_id: [values(item.files), *(values(each.files) for each in item.dead_ends)]
        for item in command.imports
        if (memory_id := stored[item.external_id].memory_id)
    }
    project, landed = command.project, command.landed
    change.require(queries.STILL_THERE, len(changes), ids=list(changes))
    projects = await anchors.project_digests(change.caller, project)
    anchors.delete(change, list(changes), projects)
    built = [anchors.build(change, id, project, own, landed=landed) for id, own in changes.items()]
    anchors.store(change, [anchor for each in built for anchor in each])
    await drafts.pass_errors_to_commits(change, project, {id: own[0] for id, own in changes.items()})
    return {}
