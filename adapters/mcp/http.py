"""The tools over stateless streamable HTTP, inside the server, where they call its GraphQL endpoint in process."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from hashlib import sha256
from typing import Any

import httpx
from mcp.server.mcpserver import Context
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from mycelium.adapters.client import Client
from mycelium.adapters.mcp.call import Call, run_named_by
from mycelium.adapters.mcp.server import build


class _InProcessClient(Client):
    def __init__(self, graphql: ASGIApp) -> None:
        super().__init__("http://localhost", "")
        self._http = httpx.AsyncClient(transport=httpx.ASGITransport(graphql))


@asynccontextmanager
async def running(graphql: ASGIApp) -> AsyncIterator[ASGIApp]:
    """The application for `/mcp`. Whoever mounts it turns away requests without a bearer key."""
    async with _InProcessClient(graphql) as client:

        async def connect(context: Context[Any, Any]) -> Call:
            headers = context.headers or {}
            key = headers["authorization"].strip().partition(" ")[2].strip()
            run_id = run_named_by(context) or headers.get("x-mycelium-run")
            project = headers.get("x-mycelium-project") or None
            fallback = f"mcp-{sha256(f'{key} {project}'.encode()).hexdigest()[:32]}"
            return Call(client.with_key(key), run_id or fallback, project, shared=not run_id)

        server = build(connect)
        # Host and Origin checks protect servers that trust whoever can reach them. This one wants a key.
        any_host = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        app = server.streamable_http_app(stateless_http=True, json_response=True, transport_security=any_host)
        async with server.session_manager.run():
            yield app
