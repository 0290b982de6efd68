"""Puts any model's cosines on the default model's scale, on which every threshold in Mycelium is written.

Models differ widely: two unrelated sentences score about 0.1 with the default, and 0.8 with E5. So another model embeds
a few fixed texts as it starts, and its cosines are mapped so that the same texts score as they do with the default.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mycelium.common.errors import StartupError

Embed = Callable[[str], Sequence[float]]

# Each row is three paraphrases of one problem. Different rows are unrelated.
_PROBES = [
    ("The nightly backup job never finishes", "our overnight dump hangs forever", "backup stuck"),
    (
        "Uploaded photos appear rotated by ninety degrees",
        "pictures that users send show up sideways",
        "wrong image orientation",
    ),
    ("The linter rejects generated files", "style checks fail on code that a tool wrote", "lint errors in codegen"),
    ("Invoices show the wrong tax rate", "the VAT percentage on bills is incorrect", "bad tax on invoice"),
    (
        "The server leaks file descriptors",
        "the process keeps opening handles and never closes them",
        "too many open files",
    ),
    (
        "Password reset links expire too soon",
        "the recovery email is already invalid when people click it",
        "reset token timeout",
    ),
    ("The map shows no tiles at high zoom", "when I zoom in closely the background goes blank", "missing map tiles"),
    ("Compiling the project takes twenty minutes", "our builds are painfully slow", "long compile time"),
    (
        "The chat widget reconnects every few seconds",
        "the live messaging socket keeps dropping",
        "websocket disconnects",
    ),
    (
        "Exported spreadsheets have garbled accents",
        "special characters look broken in the downloaded CSV",
        "CSV encoding",
    ),
    (
        "The feature flag stays on after it is disabled",
        "turning the toggle off has no effect",
        "flag will not switch off",
    ),
    (
        "Printing a report cuts off the last column",
        "the right edge of the table is missing on paper",
        "print layout clipped",
    ),
    ("The scheduler runs a task twice", "the cron job fires two times", "duplicate cron runs"),
    ("Screen readers skip the navigation menu", "blind users cannot reach the top links", "menu accessibility"),
    ("The GPU runs out of memory during training", "fitting the model exhausts video RAM", "CUDA OOM"),
    (
        "Git reports a conflict in the lock file",
        "merging branches clashes on pinned dependencies",
        "lockfile merge conflict",
    ),
]

DEFAULT_LANDMARKS = (0.071, 0.227, 0.493)
"""The result of `landmarks` for the default model."""


def probe_vectors(embed: Embed) -> np.ndarray:
    vectors = np.array([embed(text) for row in _PROBES for text in row], dtype=float)
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def landmarks(vectors: np.ndarray) -> tuple[float, float, float]:
    """Measure the probes' cosines: the median and 95th percentile of unrelated pairs, and the median of paraphrases."""
    first, second = np.triu_indices(len(vectors), 1)
    cosines, related = (vectors @ vectors.T)[first, second], first // 3 == second // 3
    usual, high = np.percentile(cosines[~related], [50, 95])
    return float(usual), float(high), float(np.median(cosines[related]))


@dataclass(frozen=True)
class Calibration:
    """A piecewise linear map from a model's cosines to the default model's scale. The default is the identity."""

    cosines: tuple[float, ...] = (-1, 1)
    similarities: tuple[float, ...] = (-1, 1)
    centre: tuple[float, ...] = ()
    """The mean of the model's vectors at length 1. The default model's is near enough to zero to leave out."""

    @classmethod
    def measured(cls, embed: Embed) -> Self:
        vectors = probe_vectors(embed)
        usual, high, related = landmarks(vectors)
        if not usual < high < related < 1:
            raise StartupError(
                "The embedding model does not tell related English sentences from unrelated ones. "
                "Check its pooling and MYCELIUM_EMBEDDING_PREFIX, or choose another."
            )
        low = 3 * usual - 2 * high  # Extrapolates below the median. Lower cosines all map to `default_low`.
        default_low = 3 * DEFAULT_LANDMARKS[0] - 2 * DEFAULT_LANDMARKS[1]
        return cls((low, usual, high, related, 1), (default_low, *DEFAULT_LANDMARKS, 1), tuple(vectors.mean(axis=0)))

    def similarity(self, cosine: float) -> float:
        return float(np.interp(cosine, self.cosines, self.similarities))

    def similarities_of(self, cosines: Sequence[float]) -> list[float]:
        return list(np.interp(cosines, self.cosines, self.similarities).tolist())

    def cosine_for(self, similarity: float) -> float:
        """The inverse of `similarity`, for a threshold that a Cypher query compares with raw cosines."""
        return float(np.interp(similarity, self.similarities, self.cosines))
