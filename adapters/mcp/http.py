"""Serves the tools over stateless streamable HTTP. They run inside the server, and call its GraphQL app in process."""

import json
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mycelium.adapters.client import Client
from mycelium.adapters.mcp.call import Call, codex_run_id, program_of
from mycelium.adapters.mcp.server import build


class _InProcessClient(Client):
    def __init__(self, graphql: ASGIApp) -> None:
        super().__init__("http://localhost", "")
        self._http = httpx.AsyncClient(transport=httpx.ASGITransport(graphql))


@asynccontextmanager
async def running(graphql: ASGIApp) -> AsyncIterator[ASGIApp]:
    """The ASGI app for `/mcp`. `app/mcp.py` mounts it, and rejects requests without a valid key beforehand."""
    async with _InProcessClient(graphql) as client:

        async def connect(context: Context[Any, Any]) -> Call:
            headers = context.headers or {}
            key = headers["authorization"].strip().partition(" ")[2].strip()
            run_id = codex_run_id(context) or headers.get("x-mycelium-run")
            project = headers.get("x-mycelium-project") or None
            connection = None if run_id else headers.get("mcp-session-id", "")
            request = context.request_context.request
            assert request is not None
            api, gone = client.with_key(key), request.is_disconnected
            return Call(
                api,
                "HTTP_TOOLS",
                run_id,
                connection,
                project=project,
                program=program_of(context),
                is_disconnected=gone,
            )

        server = build(connect)
        # `app/mcp.py` checks Origin. Host needs no check: DNS rebinding gains nothing, as every request needs a key.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=any_host)
        async with server.session_manager.run():
            yield _with_session_id(app)


def _with_session_id(app: ASGIApp) -> ASGIApp:
    """Add a random `Mcp-Session-Id` to the reply to `initialize`. Clients echo it, so no worker has to store it."""

    async def wrapped(scope: Scope, receive: Receive, send: Send) -> None:
        if _needs_handshake(Headers(scope=scope)):
            error = {"code": -32000, "message": "Use `initialize`, so that this client gets a session id."}
            return await JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 400)(scope, receive, send)
        body = bytearray()

        async def recording_receive() -> Message:
            message = await receive()
            body.extend(message.get("body", b""))
            return message

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start" and message["status"] == 200 and _is_initialize(body):
                header = b"mcp-session-id", secrets.token_hex(16).encode()
                message = {**message, "headers": [*message["headers"], header]}
            await send(message)

        return await app(scope, recording_receive, send_with_id)

    return wrapped


def _needs_handshake(headers: Headers) -> bool:
    """Whether this is Claude Code asking for MCP 2026-07-28, which has no `initialize` and so no session id.

    Claude Code sends no run id either, so its calls would look like any other agent's. If refused, it falls back to
    `initialize`. Other clients may be unable to.
    """
    return headers.get("mcp-method") == "server/discover" and headers.get("user-agent", "").startswith("claude-code/")


def _is_initialize(body: bytearray) -> bool:
    with suppress(ValueError, AttributeError):
        return b"initialize" in body and json.loads(body).get("method") == "initialize"
    return False
