"""Timers and their statistics. Timers alternate in short blocks, so other load on the machine affects all alike."""

import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from rich.progress import Progress

from mycelium.adapters.client.generated.operations import RECALL
from mycelium.embedding import Vector
from mycelium.eval.metrics import Estimate, share
from mycelium.eval.speed.memories import ScratchOrg, embedder
from mycelium.graph import Row, wire
from mycelium.org.registry import org_in
from mycelium.search import vector_index
from mycelium.search.log_summary import summarise
from mycelium.search.vector_index import VectorIndex

K = TypeVar("K")

Timer = Callable[[str], Awaitable[float]]
"""Runs one search for a text, and returns the milliseconds that it took."""

_BLOCK = 5
_RESAMPLES = 500
_PROPOSED = 150
_NEAREST = """
    UNWIND $near AS node MATCH (p) WHERE id(p) = node
    WITH p ORDER BY vec.cosineDistance(p.vector, vecf32($vector)) LIMIT 50 RETURN p.id"""
_EXACTLY_NEAREST = (
    "MATCH (p:Phrasing) WITH p ORDER BY vec.cosineDistance(p.vector, vecf32($vector)) LIMIT 5 RETURN p.id"
)


async def interleave(
    timers: Mapping[K, Timer], texts: Sequence[str], label: str, progress: Progress
) -> dict[K, list[float]]:
    times: dict[K, list[float]] = {name: [] for name in timers}
    for start in progress.track(range(0, len(texts), _BLOCK), description=label):
        for name, timer in timers.items():
            times[name] += [await timer(text) for text in texts[start : start + _BLOCK]]
    return times


def recall_timer(org: ScratchOrg) -> Timer:
    """Time the Python client's recall query over HTTP. Use each text once, because the worker caches embeddings."""

    async def timer(text: str) -> float:
        started = time.perf_counter()
        await org.client.execute(RECALL.document, {"text": text, "first": 5, "method": "FUSED", "unasked": False})
        return ms_since(started)

    return timer


def uncached(texts: Iterable[str], embedded: set[str]) -> Iterator[str]:
    """Yield the texts whose embeddings a worker would not have cached, and add them to `embedded`."""
    for text in texts:
        if (short := summarise(text)) not in embedded:
            embedded.add(short)
            yield text


def floor_timer(org: ScratchOrg) -> Timer:
    """Time recall's unavoidable work: one embedding and a search for 50 near vectors, with no HTTP or key check."""

    async def timer(text: str) -> float:
        short, index = summarise(text), await _vector_index(org)
        started = time.perf_counter()
        await _nearest(org, index, embed(short))
        return ms_since(started)

    return timer


def embedding_timer(_: ScratchOrg) -> Timer:
    async def timer(text: str) -> float:
        short = summarise(text)
        started = time.perf_counter()
        embed(short)
        return ms_since(started)

    return timer


async def found_by_index(org: ScratchOrg, texts: Sequence[str]) -> Estimate:
    """The share of each text's five nearest vectors, by an exact scan, that the vector index leads to."""
    index, found = await _vector_index(org), []
    for vector in map(embed, texts):
        proposed = await _nearest(org, index, vector)
        found += [row in proposed for row in await _read(org, _EXACTLY_NEAREST, vector=vector)]
    return share(found)


async def _vector_index(org: ScratchOrg) -> VectorIndex:
    return await vector_index.current(replace(org.caller, org=await org_in(org.caller.graph)))


async def _nearest(org: ScratchOrg, index: VectorIndex, vector: Vector) -> list[Row]:
    return await _read(org, _NEAREST, vector=vector, near=await index.nearest(vector, org.caller.scopes, _PROPOSED))


async def _read(org: ScratchOrg, query: str, **parameters: object) -> list[Row]:
    return await wire.run(org.caller.graph._driver, "floor", query, parameters, write=False)


def embed(text: str) -> Vector:
    """Embed on the calling thread, bypassing the cache."""
    return embedder().compute(text)


def ms_since(started: float) -> float:
    return (time.perf_counter() - started) * 1000


def percentile(times: Sequence[float], percent: int) -> Estimate:
    return _estimate(float(np.percentile(times, percent)), _resampled(times, percent), len(times))


def ratio(times: Sequence[float], base: Sequence[float], percent: int = 50) -> Estimate:
    """The ratio of two percentiles, with a bootstrap interval. Series of equal length are resampled in pairs."""
    value = float(np.percentile(times, percent) / np.percentile(base, percent))
    return _estimate(value, _resampled(times, percent) / _resampled(base, percent), len(times))


def _resampled(times: Sequence[float], percent: int) -> np.ndarray:
    return np.asarray(np.percentile(np.random.default_rng(0).choice(times, (_RESAMPLES, len(times))), percent, axis=1))


def _estimate(value: float, resampled: np.ndarray, samples: int) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return Estimate(value, low, high, samples)
