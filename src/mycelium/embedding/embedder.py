"""Text to vectors, with fastembed, off the event loop."""

import asyncio
import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from cachetools import LRUCache

from mycelium.common.errors import Unavailable
from mycelium.common.settings import DEFAULT_MODEL, Settings
from mycelium.embedding import models
from mycelium.embedding.calibration import Calibration

Vector = tuple[int, ...]
"""An embedding scaled to 16-bit integers, which are shorter as query text than floats. Cosine ignores the scale."""

_CHARACTERS_PER_TOKEN = 24  # A generous bound, used to truncate text early and save the tokeniser work.


class EmbeddingFailed(Unavailable):
    def __init__(self, position: int, cause: Exception) -> None:
        super().__init__(f"The embedding model failed on this text ({type(cause).__name__}).")
        self.position = position


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self.model = models.load(settings)
        self._prefix = models.prefix_for(settings)
        self.name = settings.embedding_model + (f" with the prefix {json.dumps(self._prefix)}" if self._prefix else "")
        """Identifies the model and prefix. Each org stores it, since different models' vectors are not comparable."""
        self._characters = settings.embedding_tokens * _CHARACTERS_PER_TOKEN
        self._recent: LRUCache[str, Vector] = LRUCache(2048)  # A retried write then need not embed its text again.
        self.dimension = len(self.compute("dimension"))
        self.calibration = Calibration() if self.name == DEFAULT_MODEL else Calibration.measured(self.compute)
        # Separate thread pools, so that a recall never waits behind an import.
        cores = os.cpu_count() or 1
        self._interactive = ThreadPoolExecutor(min(cores, 8), "embed")
        self._bulk = ThreadPoolExecutor(max(1, min(cores // 2, 4)), "embed-bulk")

    async def one(self, text: str) -> Vector:
        return (await self.many([text]))[0]

    async def many(self, texts: Sequence[str]) -> list[Vector]:
        """Embed each text in its own call. A batch is padded to its longest text, which makes it slower."""
        pool = self._interactive if len(texts) <= 8 else self._bulk

        async def embed(position: int, text: str) -> Vector:
            try:
                if (vector := self._recent.get(text)) is None:
                    vector = await asyncio.get_running_loop().run_in_executor(pool, self.compute, text)
            except Exception as error:
                raise EmbeddingFailed(position, error) from error
            self._recent[text] = vector
            return vector

        jobs = [embed(position, text[: self._characters]) for position, text in enumerate(texts)]
        return [await jobs[0]] if len(jobs) == 1 else await asyncio.gather(*jobs)

    def similarity(self, a: Vector, b: Vector) -> float:
        return self.calibration.similarity(cosine(a, b))

    def close(self) -> None:
        self._interactive.shutdown(cancel_futures=True)
        self._bulk.shutdown(cancel_futures=True)

    def compute(self, text: str) -> Vector:
        """Embed one text synchronously, bypassing the cache."""
        [vector] = self.model.embed([self._prefix + text[: self._characters]])
        peak = float(np.abs(vector).max())
        if not 0 < peak < np.inf:  # A zero or NaN vector would be stored, and never found.
            raise FloatingPointError("the model returned a vector with no direction")
        return tuple(np.rint(vector * (32767 / peak)).astype(int).tolist())


def cosine(a: Vector, b: Vector) -> float:
    return float(np.dot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))
