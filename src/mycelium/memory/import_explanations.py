"""`explainImports`: stored imports gain what their pull requests and issues say, and stay the same memories."""

from typing import Annotated

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import InputError, Rejected
from mycelium.core.caller import Caller
from mycelium.embedding import EmbeddingFailed
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, required
from mycelium.gate.fields import Identifier, LongText, Name, Remark, identifier
from mycelium.graph import Step
from mycelium.memory import phrasings, queries, sources
from mycelium.memory.import_audiences import RepositoryResolver
from mycelium.memory.records import Memory
from mycelium.org.repositories import IMPORTERS
from mycelium.search.log_summary import summarise

_REWRITE_REVERT = Step(
    "memory.explain_revert", "MATCH (:Memory {id: $memory})<-[:OF]-(o:Outcome) WHERE o.reverted SET o.note = $note"
)


class ImportExplanationInput(Command):
    """A fuller account of an imported change. What you leave out stays."""

    external_id: Identifier = required("The memory's id in its source. An unknown or forgotten one is skipped.")
    problem: LongText | None = optional("Its new problem. A text that the memory's author amended is kept.")
    solution: LongText | None = optional("Its new solution.")
    issue: Name | None = optional("The issue that `problem` is taken from, such as `#12`.")
    revert_reason: Remark = optional("The new reason for its revert, if one is stored.")
    quotes_outsider: bool = optional("Whether any of these texts quotes someone outside the project.", default=False)


class ExplainImports(Command):
    """A batch, which is stored whole or not at all."""

    project: Identifier = required("The repository whose discussions these are. Another one's memories are skipped.")
    imports: Annotated[list[ImportExplanationInput], Field(max_length=limits.LIST_ITEMS)] = required(
        "Up to 100. No external id may appear twice."
    )

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        ids, message = [identifier(item["external_id"]) for item in raw["imports"]], "This externalId is named twice."
        return [
            InputError.at("imports", n, "externalId", code="DUPLICATE", message=message)
            for n, id in enumerate(ids)
            if id in ids[:n]
        ]


@mutation(roles=IMPORTERS, large=True)
async def explain_imports(change: Change, command: ExplainImports) -> Result:
    stored = await sources.find_imports(change.caller, [item.external_id for item in command.imports])
    repository = (await RepositoryResolver.load(change, [command.project], [])).find(command.project)
    # A fork shares memories with its origin, but neither its discussions nor their audience.
    own = {id: each for id, each in stored.items() if repository and each.latest.repository_id == repository.id}
    change.lend_scopes(each.latest.scope for each in own.values())
    memories = await queries.by_id(change.caller, [each.memory_id for each in own.values() if each.memory_id])
    explained, reworded = 0, dict[int, Memory]()
    for position, item in enumerate(command.imports):
        if item.external_id not in own or not (old := memories.get(own[item.external_id].latest.id)):
            continue
        new = _explained(old, item)
        has_new_reason = item.revert_reason and any(o.reverted and o.note != item.revert_reason for o in old.outcomes)
        if (new.problem, new.solution, new.source) != (old.problem, old.solution, old.source):
            reworded[position] = new
        elif not has_new_reason:
            continue
        explained += 1
        queries.mark_changed(change, old)
        changes = new.model_dump(include={"problem", "solution", "source"})
        change.do(queries.SET_FIELDS, memory=old.id, changes=changes)
        if has_new_reason:
            change.do(_REWRITE_REVERT, memory=old.id, note=item.revert_reason)
    await _reindex(change, reworded)
    return {"explained": explained}


def _explained(memory: Memory, item: ImportExplanationInput) -> Memory:
    """Unlike an amendment, this describes the same change, so the memory's reports and proofs still count."""
    texts = {} if memory.amendments else item.model_dump(include={"problem", "solution"}, exclude_none=True)
    if source := memory.source:
        issue = item.issue if "problem" in texts else source.issue
        source = source.model_copy(
            update={"issue": issue, "quotes_outsider": source.quotes_outsider or item.quotes_outsider}
        )
    return memory.model_copy(update={**texts, "source": source})


async def _reindex(change: Change, by_position: dict[int, Memory]) -> None:
    """A commit whose problem is now its issue is indexed by its solution too, which has the words that it had."""
    texts = [(position, memory.problem) for position, memory in by_position.items()]
    texts += [(position, m.solution) for position, m in by_position.items() if m.source and m.source.issue]
    if not texts:
        return
    try:
        vectors = await change.caller.services.embedder.many([summarise(text) for _, text in texts])
    except EmbeddingFailed as failure:
        path = "imports", texts[failure.position][0], "problem"
        raise Rejected.at(*path, code="EMBEDDING_FAILED", message=f"{failure} Nothing was stored.") from failure
    memories = list(by_position.values())
    passages = [
        phrasings.for_passage(by_position[position], text, by_position[position].scope, vector)
        for (position, text), vector in list(zip(texts, vectors, strict=True))[len(memories) :]
    ]
    await phrasings.delete(change, [memory.id for memory in memories], keep=lambda stored: stored["learned"])
    phrasings.add(change, [*map(phrasings.for_memory, memories, vectors), *passages])
