"""Text to vectors, with fastembed, off the event loop."""

import asyncio
import json
import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from mycelium.errors import StartupError, Unavailable
from mycelium.settings import DEFAULT_MODEL, Settings

Vector = tuple[int, ...]
"""Scaled to 16-bit integers: cosine ignores scale, and parameters travel to the database as text."""

_CHARACTERS_PER_TOKEN = 24  # Generous. It only spares the tokeniser text that would be cut anyway.
_POOLINGS = {"mean": "MEAN", "mean_tokens": "MEAN", "cls": "CLS", "cls_token": "CLS", "lasttoken": "LAST_TOKEN"}


class EmbeddingFailed(Unavailable):
    def __init__(self, position: int, cause: Exception) -> None:
        super().__init__(f"The embedding model failed on this text ({type(cause).__name__}).")
        self.position = position


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self.name = settings.embedding_model
        self.model = _load(settings)
        self._characters = settings.embedding_tokens * _CHARACTERS_PER_TOKEN
        # Holds a recent text's vector, or nothing yet. It makes the retry of a write that lost a race cheap.
        self._slot: Callable[[str], list[Vector]] = lru_cache(maxsize=2048)(lambda _: [])
        self.dimension = len(self._vector("dimension"))
        # Two queues, so that no recall waits behind an import.
        cores = os.cpu_count() or 1
        self._interactive = ThreadPoolExecutor(min(cores, 8), "embed")
        self._bulk = ThreadPoolExecutor(max(1, min(cores // 2, 4)), "embed-bulk")
        # A recall gives up the GIL dozens of times. By default an import's thread may keep it for 5 ms each time.
        sys.setswitchinterval(0.0002)

    async def one(self, text: str) -> Vector:
        """A recent text does not queue for a thread behind others."""
        return (self._slot(text[: self._characters]) or await self.many([text]))[0]

    async def many(self, texts: Sequence[str]) -> list[Vector]:
        """Embed texts singly: padding to the longest makes a batch slower than its parts."""
        loop = asyncio.get_running_loop()
        pool = self._interactive if len(texts) <= 8 else self._bulk
        jobs = [loop.run_in_executor(pool, self._vector, text[: self._characters]) for text in texts]
        vectors = []
        for position, result in enumerate(await asyncio.gather(*jobs, return_exceptions=True)):
            if isinstance(result, Exception):
                raise EmbeddingFailed(position, result) from result
            if isinstance(result, BaseException):
                raise result
            vectors.append(result)
        return vectors

    def _vector(self, text: str) -> Vector:
        if not (slot := self._slot(text)):
            slot.append(self.compute(text))
        return slot[0]

    def close(self) -> None:
        self._interactive.shutdown(cancel_futures=True)
        self._bulk.shutdown(cancel_futures=True)

    def compute(self, text: str) -> Vector:
        """Blocks, and keeps nothing."""
        [vector] = self.model.embed([text[: self._characters]])
        peak = float(np.abs(vector).max())
        if not 0 < peak < np.inf:  # The index would store such a vector and never find it.
            raise FloatingPointError("the model returned a vector with no direction")
        return tuple(np.rint(vector * (32767 / peak)).astype(int).tolist())


def cosine(a: Vector, b: Vector) -> float:
    return float(np.dot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b)))


def _load(settings: Settings) -> Any:
    from fastembed import TextEmbedding

    name, folder = settings.embedding_model, Path(settings.embedding_model).expanduser()
    try:
        if folder.is_dir():
            file = "onnx/model.onnx" if (folder / "onnx/model.onnx").exists() else "model.onnx"
            _register(name, file, json.loads((folder / "config.json").read_bytes())["hidden_size"], _pooling(folder))
            options = {"specific_model_path": str(folder)}
        else:
            _register(DEFAULT_MODEL, "onnx/model.onnx", 384, "MEAN")
            options = {}
        model: Any = TextEmbedding(name, str(settings.model_dir), threads=1, **options)  # type: ignore[arg-type]
        own = model.model.tokenizer.truncation  # Past its own limit, a model fails.
        model.model.tokenizer.enable_truncation(
            min(settings.embedding_tokens, own["max_length"]), direction=own["direction"]
        )
    except Exception as error:
        raise StartupError(
            f"The embedding model {name!r} could not be loaded: {error}\n"
            f"The first start downloads it from huggingface.co into {settings.model_dir}. Check the network "
            "and the name, or set MYCELIUM_EMBEDDING_MODEL to a folder that holds model.onnx, "
            "config.json and the tokenizer's files."
        ) from error
    return model


def _pooling(folder: Path) -> str:
    """As sentence-transformers records it: by name, or earlier with a flag for each way."""
    path = folder / "1_Pooling/config.json"
    if not path.exists():
        return "MEAN"
    config = json.loads(path.read_bytes())
    flagged = [key.removeprefix("pooling_mode_") for key, on in config.items() if "pooling_mode_" in key and on]
    mode = str(config.get("pooling_mode") or " and ".join(flagged))
    if mode not in _POOLINGS:
        raise ValueError(f"{path} asks for the pooling {mode!r}, and fastembed has only mean, cls and lasttoken.")
    return _POOLINGS[mode]


def _register(name: str, file: str, dimension: int, pooling: str) -> None:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if all(known["model"].lower() != name.lower() for known in TextEmbedding.list_supported_models()):
        TextEmbedding.add_custom_model(name, PoolingType[pooling], True, ModelSource(hf=name), dimension, file)
