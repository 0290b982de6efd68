"""/mcp: checks the key, and loads the MCP SDK only when it is first needed, because that takes over a second."""

import asyncio
import logging
from collections.abc import Mapping
from contextvars import Context
from importlib import import_module
from typing import Any

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mycelium.app.endpoint import bearer
from mycelium.app.rate_limit import RateLimit
from mycelium.errors import Forbidden, RateLimited, Unauthenticated, Unavailable

log = logging.getLogger(__name__)


class McpEndpoint:
    def __init__(self, graphql: ASGIApp) -> None:
        self._graphql = graphql
        self._task: asyncio.Task[None] | None = None
        self._loaded = asyncio.Event()
        self._app: ASGIApp = _refusal(500, "MCP could not start. See the server's log.")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = await self._choose(scope)
        await app(scope, receive, send)

    async def aclose(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def _choose(self, scope: Scope) -> ASGIApp:
        key = bearer(Headers(scope=scope).get("authorization"))
        try:
            scope["state"]["rate_limit"].spend(key)
            await scope["state"]["registry"].caller(key)
        except RateLimited as error:
            return _refusal(429, f"{error.code}: {error}", {"retry-after": str(error.retry_after)})
        except Unauthenticated as error:
            return _refusal(401, str(error), {"www-authenticate": "Bearer"})
        except Forbidden as error:
            return _refusal(403, str(error))
        except Unavailable as error:
            return _refusal(503, str(error), {"retry-after": "1"})
        if scope["method"] != "POST":
            return _refusal(405, "This server is stateless and has no event stream. Use POST.", {"allow": "POST"})
        self._task = self._task or asyncio.create_task(self._run(scope["state"]), context=Context())
        await self._loaded.wait()
        return self._app

    async def _run(self, state: Mapping[str, Any]) -> None:
        """A task of its own, since the SDK must be entered and left in the same one."""
        state = {**state, "rate_limit": RateLimit(0)}  # A tool call counts once, and is never stopped halfway.

        async def graphql(scope: Scope, receive: Receive, send: Send) -> None:
            await self._graphql({**scope, "state": dict(state)}, receive, send)

        try:
            http = await asyncio.to_thread(import_module, "mycelium.adapters.mcp.http")
            async with http.running(graphql) as self._app:
                self._loaded.set()
                await asyncio.Future()
        except Exception:
            log.exception("MCP has stopped")
        finally:
            self._loaded.set()


def _refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": {"code": -32000, "message": message}}, status, headers)
