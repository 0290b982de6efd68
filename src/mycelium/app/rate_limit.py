"""How often a key may call this worker."""

import math
import time
from collections import OrderedDict

from mycelium.errors import RateLimited
from mycelium.resolvers.execution import metrics

_BURST_SECONDS = 10
_MOST_KEYS = 50_000


class RateLimit:
    """A token bucket for each key. It is asked before the key is checked, so a refusal costs the database nothing."""

    def __init__(self, per_second: float) -> None:
        self._rate = per_second
        self._burst = max(1, per_second * _BURST_SECONDS)
        self._buckets: OrderedDict[int, tuple[float, float]] = OrderedDict()

    def spend(self, key: str | None) -> None:
        if not self._rate or not key:
            return
        now, name = time.monotonic(), hash(key)
        left, then = self._buckets.pop(name, (self._burst, now))
        left = min(self._burst, left + (now - then) * self._rate)
        self._buckets[name] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > _MOST_KEYS:
            self._buckets.popitem(last=False)
        if left < 1:
            metrics.count_error(RateLimited.code)
            raise RateLimited(self._rate, math.ceil((1 - left) / self._rate))
