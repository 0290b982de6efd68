"""Checks a request's key before its body is read, and counts the request against a rate limit.

A request with a valid key is limited by key and never by IP address, so keyless callers cannot use up its allowance.
"""

import asyncio
import time
from dataclasses import dataclass

from cachetools import LRUCache
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import Scope

from mycelium.app.rate_limit import RateLimit
from mycelium.common.errors import BadArgument, Forbidden, RateLimited, Unauthenticated
from mycelium.common.ids import digest
from mycelium.org.registry import Registry
from mycelium.resolvers.execution import metrics
from mycelium.resolvers.execution.requests import current_request

_MOST_KNOWN_KEYS = 50_000
_BURST_SECONDS, _KEYLESS_BURST_SECONDS = 10, 20
_ADDRESS_SHARE, _ALL_ADDRESSES_SHARE = 0.2, 0.4  # Keyless rates, as fractions of the rate for one key.
_LARGE_FILE_BYTES, _FILE_BYTES_PER_REQUEST = 1_000_000, 100_000


class Admission:
    def __init__(self, registry: Registry, per_second: float) -> None:
        self._registry = registry
        self._keys = RateLimit(
            per_second, _BURST_SECONDS, f"This key is over its limit of {per_second:g} requests a second."
        )
        self._files = RateLimit(per_second, _BURST_SECONDS, "This address has downloaded too many large files.")
        self._keyless = _KeylessLimit(per_second)
        self._known: LRUCache[str, str] = LRUCache(_MOST_KNOWN_KEYS)
        """The bucket for the digest of each credential that was valid when last checked. A key shares one with its
        browser sign-ins. Only for rate limiting: each operation authenticates."""

    async def admit(self, key: str | None, scope: Scope, *, recheck: bool) -> Unauthenticated | Forbidden | None:
        """Rate-limit a request, and return the error for its key if that is not valid for an org.

        A cached key costs no query unless `recheck` is set, and never when it is over its limit. Raises `RateLimited`,
        or `Unavailable` if the key cannot be checked.
        """
        name = digest(key)
        if request := current_request.get():
            request.keyless = _Allowance(self._keyless, _address(scope), self._known, name)
        if known := self._known.get(name):
            self._keys.spend(known)
            if not recheck:
                return None
        refusal = await self.check(key)
        if isinstance(refusal, Unauthenticated):
            self.count_keyless(scope)
        elif not known:
            self._keys.spend(self._known[name])
        return refusal

    async def check(self, key: str | None) -> Unauthenticated | Forbidden | None:
        """Check a key in the database, without rate limiting. The operator key gives `Forbidden`, but is cached."""
        name, refusal = digest(key), None
        try:
            caller = await self._registry.caller(key)
            bucket = f"{caller.org.slug}/{caller.key_id}"
        except Unauthenticated as error:
            self._known.pop(name, None)
            return error
        except Forbidden as error:
            refusal, bucket = error, name
        self._known[name] = bucket
        return refusal

    def count_keyless(self, scope: Scope) -> None:
        self._keyless.require(_address(scope), 1)
        self._keyless.charge(_address(scope), 1)

    def count_file(self, scope: Scope, size: int) -> None:
        """Rate-limit large static files by address, as browsers fetch them without a key. Small files are free."""
        if size > _LARGE_FILE_BYTES:
            self._files.spend(_address(scope), size / _FILE_BYTES_PER_REQUEST)


class _KeylessLimit:
    """Limits requests without a valid key: a bucket per IP address, and a shared one against callers with many."""

    def __init__(self, per_second: float) -> None:
        refusal = "There are too many requests without a valid key. Send one, or wait."
        self._each = RateLimit(per_second * _ADDRESS_SHARE, _KEYLESS_BURST_SECONDS, refusal)
        self._all = RateLimit(per_second * _ALL_ADDRESSES_SHARE, _KEYLESS_BURST_SECONDS, refusal)
        self._limited = bool(per_second)
        self._turn, self._next_turn = asyncio.Lock(), 0.0

    def require(self, address: str, least: float) -> None:
        self._each.require(address, least)
        self._all.require(None, least)

    def charge(self, address: str, requests: float) -> None:
        self._each.charge(address, requests)
        self._all.charge(None, requests)

    async def wait_for_turn(self) -> None:
        """Wait to run blocking work, such as introspection. After each turn, others get the event loop for as long."""
        if not self._limited:
            return
        async with self._turn:
            await asyncio.sleep(0)  # Yield, so that the previous turn's `_end_turn` runs first.
            await asyncio.sleep(self._next_turn - time.monotonic())
            asyncio.get_running_loop().call_soon(self._end_turn, time.monotonic())  # Runs after the blocking work.

    def _end_turn(self, started: float) -> None:
        self._next_turn = 2 * time.monotonic() - started


@dataclass(frozen=True)
class _Allowance:
    """Implements `requests.Allowance` for one request."""

    limit: _KeylessLimit
    address: str
    known_keys: LRUCache[str, str]
    key_digest: str

    def require(self) -> None:
        self.known_keys.pop(self.key_digest, None)  # The cache is stale if the key has just been revoked.
        self.limit.require(self.address, 0)  # Require 0, since `admit` has already counted this request.

    async def wait_for_turn(self) -> None:
        await self.limit.wait_for_turn()
        self.require()

    def charge(self, requests: float) -> None:
        self.limit.charge(self.address, requests)


def bearer(header: object) -> str | None:
    scheme, _, key = str(header).strip().partition(" ")
    return key.strip() if scheme.lower() == "bearer" else None


async def keyless_body(request: Request, limit: int) -> bytes:
    """Read the body of a request that has shown no key yet, giving up as soon as it passes `limit` bytes."""
    body = b""
    async for chunk in request.stream():
        if len(body := body + chunk) > limit:
            raise BadArgument(f"The request body is too large; the limit is {limit:,} bytes.")
    return body


def too_many_requests(refusal: RateLimited) -> Response:
    """A plain-text 429 response, for the routes that do not answer in JSON."""
    metrics.count_error(refusal.code)
    return PlainTextResponse(f"{refusal}\n", 429, {"retry-after": str(refusal.retry_after)})


def _address(scope: Scope) -> str:
    return str(scope["client"][0]) if scope.get("client") else ""
