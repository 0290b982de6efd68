"""/graphql: HTTP, websockets, server-sent events and GraphiQL."""

import json
from typing import Any

from cross_web import AsyncHTTPRequestAdapter, HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send
from starlette.websockets import WebSocket
from strawberry.asgi import GraphQL
from strawberry.http import GraphQLRequestData
from strawberry.http.streaming import AsyncTextStream, HTTPStreamTransport
from strawberry.http.types import QueryParams
from strawberry.schema.exceptions import InvalidOperationTypeError
from strawberry.subscriptions import GRAPHQL_SSE_PROTOCOL, GRAPHQL_TRANSPORT_WS_PROTOCOL
from strawberry.types import ExecutionResult, SubscriptionExecutionResult
from strawberry.types.graphql import OperationType

from mycelium.app import browser, responses, sign_in
from mycelium.app.admission import Admission
from mycelium.app.responses import as_graphql
from mycelium.app.streams import EventStream
from mycelium.app.websocket import CheckedWebSocket, Handler
from mycelium.common import limits
from mycelium.common.errors import LimitExceeded, PublicError, Unauthenticated
from mycelium.resolvers.execution import metrics
from mycelium.resolvers.root import schema
from mycelium.schema.context import Connection


class Endpoint(GraphQL[Connection, None]):
    websocket_adapter_class = CheckedWebSocket
    graphql_transport_ws_handler_class = Handler

    def __init__(self) -> None:
        super().__init__(
            schema, subscription_protocols=[GRAPHQL_TRANSPORT_WS_PROTOCOL, GRAPHQL_SSE_PROTOCOL], allowed_origins=["*"]
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await super().__call__(scope, receive, send)
        request = Request(scope, receive)
        try:
            # Browsers fetch GraphiQL's page without a key, so exempt it from the keyless rate limit.
            if _is_large(request) or not self.should_render_graphql_ide(self.request_adapter_class(request)):
                request = _with_body(request, await _admit(request))
            response = await self.run(request)
        except HTTPException as refusal:
            code = LimitExceeded.code if refusal.status_code == 413 else "BAD_QUERY"
            metrics.count_error(code)
            errors = [{"message": refusal.reason, "extensions": {"code": code}}]
            response = responses.graphql_response({"errors": errors}, _media_type(request), refusal.status_code)
        except PublicError as refusal:
            response = responses.graphql_response({"data": None, "errors": [as_graphql(refusal)]}, _media_type(request))
        except ClientDisconnect:
            return None
        return await response(scope, receive, send)

    async def get_context(self, request: Request | WebSocket, response: Response | WebSocket) -> Connection:
        key = sign_in.credential(request)
        traced = request.headers.get("x-mycelium-trace", "").lower() in ("1", "true")
        connection = Connection(request.state.registry, request.state.traffic.watch, key, traced)
        request.state.connection = connection
        return connection

    async def on_ws_connect(self, context: Connection) -> dict[str, object]:
        """Return the payload of `connection_ack`. `Handler` has already checked the key."""
        return {}

    async def parse_http_body(self, request: AsyncHTTPRequestAdapter) -> GraphQLRequestData | list[GraphQLRequestData]:
        """Name the required Content-Type, which Strawberry's error does not. `fetch` and curl default to others."""
        if request.method == "POST" and "application/json" not in (request.content_type or "").lower():
            raise HTTPException(400, "Send the body as JSON, with the header `Content-Type: application/json`.")
        return await super().parse_http_body(request)

    def decode_json(self, data: str | bytes) -> object:
        try:
            return json.loads(data)
        except (ValueError, RecursionError) as error:
            raise json.JSONDecodeError(str(error), "", 0) from error

    def parse_json(self, data: str | bytes) -> Any:
        if not isinstance(parsed := super().parse_json(data), dict):
            raise HTTPException(400, "The body, `variables` and `extensions` must each be one JSON object.")
        return parsed

    def parse_query_params(self, params: QueryParams) -> dict[str, Any]:
        left_out = [name for name in ("variables", "extensions") if params.get(name) in ("", "null")]
        return super().parse_query_params({name: value for name, value in params.items() if name not in left_out})

    async def execute_operation(
        self,
        request: Request,
        request_adapter: AsyncHTTPRequestAdapter,
        request_data: GraphQLRequestData | list[GraphQLRequestData],
        context: Connection,
        root_value: None,
        sub_response: Response,
    ) -> ExecutionResult | list[ExecutionResult] | SubscriptionExecutionResult:
        """Choose JSON or SSE. Strawberry would stream to any client that accepts SSE, even for a plain query."""
        assert isinstance(request_data, GraphQLRequestData)  # `parse_json` refuses a batch.
        if not request_data.query:
            raise HTTPException(400, "The request has no `query`.")
        if not isinstance(request_data.operation_name, str | None):
            raise HTTPException(400, "`operationName` must be a string or null.")
        accepts_stream = request_data.protocol == EventStream.protocol
        if not accepts_stream or responses.accepts_json(request.headers.get("accept", "")):
            # Unless subscriptions are excluded, `execute` would run one as if it were a query.
            allowed = OperationType.from_http(request_adapter.method) - {OperationType.SUBSCRIPTION}
            try:
                return await self.schema.execute(
                    request_data.query,
                    variable_values=request_data.variables,
                    context_value=context,
                    operation_name=request_data.operation_name,
                    allowed_operation_types=allowed,
                )
            except InvalidOperationTypeError as error:
                if error.operation_type is OperationType.MUTATION:
                    status = 405 if _media_type(request) == responses.GRAPHQL_RESPONSE else 400
                    raise HTTPException(status, "A mutation needs POST.") from error
                if not accepts_stream:
                    advice = "A subscription needs a websocket, or `Accept: text/event-stream`."
                    raise HTTPException(400, advice) from error
        request.state.events = EventStream(request_data)
        return await super().execute_operation(
            request, request_adapter, request_data, context, root_value, sub_response
        )

    def _stream_result(
        self, request: Request, result: SubscriptionExecutionResult, transport: HTTPStreamTransport
    ) -> AsyncTextStream:
        """Stream through our `EventStream`. This overrides a private method of Strawberry: recheck it on upgrade."""
        return super()._stream_result(request, result, request.state.events)

    async def get_sub_response(self, request: Request | WebSocket) -> Response:
        """Carry the media type to `create_response`, which Strawberry does not give the request."""
        sub_response = await super().get_sub_response(request)
        sub_response.media_type = _media_type(request)
        return sub_response

    def create_response(self, response_data: Any, sub_response: Response) -> Response:
        return responses.graphql_response(response_data, str(sub_response.media_type))

    async def render_graphql_ide(self, request: Request) -> Response:
        return browser.graphiql(request)


def _media_type(request: Request | WebSocket) -> str:
    return responses.media_type(request.headers.get("accept", ""))


def _is_large(request: Request, body_bytes: int = 0) -> bool:
    body_bytes = max(body_bytes, int(request.headers.get("content-length", 0)))
    return len(request.scope["query_string"]) + body_bytes > limits.KEYLESS_BYTES


async def _admit(request: Request) -> bytes:
    """Rate-limit the request and read its body. A body over `KEYLESS_BYTES` is read only if the key is valid now."""
    admission: Admission = request.state.admission
    key, large = sign_in.credential(request), _is_large(request)
    refusal = await admission.admit(key, request.scope, recheck=large)
    # Starlette's own size limit is not used: it answers in plain text, and does not state the limit.
    too_large = HTTPException(413, f"The request body is too large; the limit is {limits.BODY_BYTES:,} bytes.")
    if int(request.headers.get("content-length", 0)) > limits.BODY_BYTES:
        raise too_large
    if large and isinstance(refusal, Unauthenticated):
        raise refusal
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.BODY_BYTES:
            raise too_large
        if not large and (large := _is_large(request, len(body))):  # A chunked body does not declare its size.
            refusal = refusal or await admission.check(key)
            if isinstance(refusal, Unauthenticated):
                raise refusal
    return bytes(body)


def _with_body(request: Request, body: bytes) -> Request:
    """Copy the request so that Strawberry can read `body`, which `_admit` has already taken from the connection."""
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        return unread.pop() if unread else await request.receive()

    return Request(request.scope, receive)
