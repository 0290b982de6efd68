"""The ASGI application of one worker."""

import asyncio
import hmac
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from typing import Any

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.types import ASGIApp

from mycelium.app import browser, sign_in, sso
from mycelium.app.admission import Admission, bearer, too_many_requests
from mycelium.app.endpoint import Endpoint
from mycelium.app.mcp import McpEndpoint, OriginCheck
from mycelium.app.traffic import REQUEST_ID, Traffic
from mycelium.common.clock import Clock
from mycelium.common.errors import RateLimited, StartupError, Unavailable
from mycelium.common.ids import digest
from mycelium.common.settings import Settings
from mycelium.core.caller import Services
from mycelium.embedding import Embedder
from mycelium.graph import Database, DatabaseError
from mycelium.org.registry import Registry
from mycelium.resolvers.execution import metrics
from mycelium.subscriptions.wakeups import Wakeups
from mycelium.upkeep import janitor


@dataclass(frozen=True)
class Worker:
    registry: Registry
    wakeups: Wakeups


@asynccontextmanager
async def open_worker(settings: Settings) -> AsyncIterator[Worker]:
    """Load the embedding model and connect to the database. `settings` must have the database URL and operator key."""
    assert settings.database_url
    assert settings.operator_key
    async with AsyncExitStack() as stack:
        database = Database(settings.database_url.get_secret_value())
        stack.push_async_callback(database.close)
        embedder = Embedder(settings)
        stack.callback(embedder.close)
        wakeups = Wakeups(database)
        services = Services(settings, Clock(), database, embedder, wakeups.wake)
        registry = Registry(services)
        try:
            await registry.open()
        except (Unavailable, DatabaseError) as error:
            raise StartupError(
                f"Cannot use the database: {error.__cause__ or error}\n"
                "Check that MYCELIUM_DATABASE_URL names a running FalkorDB (plain Redis will not do), or unset it "
                "to use the embedded one."
            ) from error
        await stack.enter_async_context(wakeups.broadcast)
        yield Worker(registry, wakeups)


def application(worker: Worker, traffic: Traffic) -> ASGIApp:
    settings = worker.registry.services.settings
    graphql = Endpoint()
    mcp = McpEndpoint(graphql)
    admission = Admission(worker.registry, settings.rate_limit)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[dict[str, Any]]:
        try:
            async with janitor.running(worker.registry):
                yield {"registry": worker.registry, "traffic": traffic, "admission": admission}
        finally:
            await mcp.aclose()

    async def health(_: Request) -> Response:
        try:
            await asyncio.wait_for(worker.registry.format(), 2)
        except (Unavailable, DatabaseError, TimeoutError):
            return JSONResponse({"status": "unavailable", "reason": "The database is not answering."}, 503)
        return JSONResponse({"status": "ok"})

    async def serve_metrics(request: Request) -> Response:
        given = digest(bearer(request.headers.get("authorization")) or "")
        allowed = [digest(key.get_secret_value()) for key in (settings.metrics_key, settings.operator_key) if key]
        if not any(hmac.compare_digest(given, key) for key in allowed):
            try:
                admission.count_keyless(request.scope)
            except RateLimited as refusal:
                return too_many_requests(refusal)
            advice = "Send MYCELIUM_METRICS_KEY or the operator key in the header `Authorization: Bearer KEY`.\n"
            return Response(advice, 401, {"www-authenticate": "Bearer"}, "text/plain")
        return Response(await asyncio.to_thread(metrics.exposition), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    # Any origin may call /graphql. Credentials are not allowed, so no other page can send a sign-in's cookie.
    exposed = [REQUEST_ID.decode(), "retry-after"]
    cors = Middleware(
        CORSMiddleware, allow_origins=["*"], allow_methods=["*"], allow_headers=["*"], expose_headers=exposed
    )
    app = Starlette(
        routes=[
            Route("/health", health),
            Route("/metrics", serve_metrics),
            Route("/graphql", graphql),
            WebSocketRoute("/graphql", graphql),
            Route("/mcp", mcp),
            *sign_in.routes(),
            *sso.routes(),
            *browser.routes(),
        ],
        middleware=[Middleware(OriginCheck, settings.mcp_origins or ()), cors],
        lifespan=lifespan,
    )
    return traffic.middleware(app)
