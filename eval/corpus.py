"""A data set's documents, loaded into an org of their own and searched through the API."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rich.progress import Progress

from mycelium.adapters.client import Client, ImportedMemoryInput, Rejected
from mycelium.eval.datasets import Dataset, DatasetError, Document

DEPTH = 10

_AUTHOR = "importer"
_SOLUTION = "See the report."
# Well under the API's limit, so that the progress bar moves every few seconds.
_BATCH_SIZE = 100
_CONCURRENCY = 4
_SEARCH = """
query Search($text: String!, $first: Int!, $minRelevance: Float, $method: RecallMethod!) {
  recall(text: $text, first: $first, minRelevance: $minRelevance, method: $method) {
    hits { memory { externalId } }
  }
}
"""


@dataclass(frozen=True)
class Corpus:
    client: Client
    progress: Progress

    @classmethod
    async def load(cls, operator: Client, dataset: Dataset, progress: Progress) -> Self:
        slug = f"eval-{dataset.name}-{secrets.token_hex(4)}"
        created = await operator.create_org(slug, [{"name": "benchmark", "people": [{"name": _AUTHOR}]}])
        client = operator.with_key(created.admin_key)
        memories = as_memories(dataset.documents)
        bar = progress.add_task(f"Loading {dataset.name}", total=len(memories))
        for start in range(0, len(memories), _BATCH_SIZE):
            batch = memories[start : start + _BATCH_SIZE]
            try:
                await client.import_memories(batch)
            except Rejected as error:
                raise DatasetError(f"The server refused {_culprit(error, batch)} of {dataset.name}: {error}") from error
            progress.advance(bar, len(batch))
        return cls(client, progress)

    async def search(
        self, label: str, texts: Sequence[str], *, method: str = "FUSED", cut: bool = False
    ) -> list[list[str]]:
        """The ids of each text's best documents. `cut` leaves the server's relevance threshold on."""
        options = {"first": DEPTH, "method": method, "minRelevance": None if cut else 0}
        bar = self.progress.add_task(label, total=len(texts))
        rankings: list[list[str]] = [[] for _ in texts]
        waiting = enumerate(texts)

        async def work() -> None:
            for index, text in waiting:
                data = await self.client.execute(_SEARCH, {"text": text, **options})
                rankings[index] = [hit["memory"]["externalId"] for hit in data["recall"]["hits"]]
                self.progress.advance(bar)

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(_CONCURRENCY):
                    workers.create_task(work())
        except ExceptionGroup as failures:
            # Callers catch a ClientError, which a group would slip past.
            raise failures.exceptions[0] from None
        return rankings


def as_memories(documents: Sequence[Document]) -> list[ImportedMemoryInput]:
    """Keeps the order and turns the links round: the data names successors, and the API predecessors."""
    predecessors = defaultdict[str, list[str]](list)
    for document in documents:
        for successor in dict.fromkeys(document.superseded_by):
            predecessors[successor].append(document.id)
    return [
        {
            "external_id": document.id,
            "problem": f"{document.title}\n{document.body}",
            "solution": _SOLUTION,
            "author": _AUTHOR,
            "supersedes_external_ids": predecessors[document.id],
        }
        for document in documents
    ]


def _culprit(rejected: Rejected, batch: Sequence[ImportedMemoryInput]) -> str:
    positions = (int(step) for error in rejected.errors for step in error.path if step.isdecimal())
    position = next(positions, None)
    return "a batch" if position is None else f"document {batch[position]['external_id']!r}"
