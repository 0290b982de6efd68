"""The graphql-transport-ws protocol. Adds message validation, key checks and close reasons to Strawberry's handler."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing, suppress
from json import JSONDecodeError
from typing import Any

from starlette.websockets import WebSocketDisconnect, WebSocketState
from strawberry.asgi import ASGIWebSocketAdapter
from strawberry.http.exceptions import WebSocketDisconnected
from strawberry.subscriptions.protocols.graphql_transport_ws.handlers import BaseGraphQLTransportWSHandler, Operation
from strawberry.subscriptions.protocols.graphql_transport_ws.types import ConnectionInitMessage
from strawberry.types import ExecutionResult

from mycelium.app import sign_in
from mycelium.app.admission import bearer
from mycelium.app.protocols import SET_TRUSTED
from mycelium.app.responses import as_graphql
from mycelium.app.streams import find_error, interruption_reason
from mycelium.app.traffic import Traffic
from mycelium.common import limits, tasks
from mycelium.common.errors import PublicError, RateLimited, Unauthenticated, Unavailable
from mycelium.schema.context import Connection

LONGEST_READ = 2 * limits.BODY_BYTES
"""uvicorn's message size limit. Exceeding it resets the connection, so it is above ours, which closes with a reason."""

_TOO_LARGE = 1009
_BAD_MESSAGE = 4400
_BAD_KEY = 4403
_REASON_BYTES = 123


class Handler(BaseGraphQLTransportWSHandler[Connection, None]):
    websocket: "CheckedWebSocket"

    async def handle(self) -> None:
        with self.websocket.traffic.closing_on_stop(self.websocket.close):
            await super().handle()

    async def _send_result_stream(self, operation: Operation[Connection, None], result_source: Any) -> None:
        """Close the socket on an outage, so clients resubscribe. After `error` or `complete` they would give up."""

        async def until_interrupted() -> AsyncGenerator[ExecutionResult, None]:
            async for result in result_source:
                errors = [error.formatted for error in result.errors or ()]
                if reason := interruption_reason(operation.query, operation.operation_name, errors):
                    await self.websocket.traffic.close_for_reconnect(self.websocket.close, reason)
                    return
                yield result

        async with aclosing(until_interrupted()) as results:
            await super()._send_result_stream(operation, results)

    async def handle_connection_init(self, message: ConnectionInitMessage) -> None:
        if message.get("payload") is None:  # The protocol allows null, and the key may be in a header.
            message["payload"] = {}
        if not self.connection_init_received and isinstance(payload := message["payload"], dict):
            given, connection = {name.lower(): value for name, value in payload.items()}, self.context
            connection.key = bearer(given.get("authorization")) or connection.key
            if not connection.key and "authorization" not in given:  # Browsers cannot add headers to a websocket.
                connection.key = sign_in.token(self.websocket.ws, given.get(sign_in.PROOF_HEADER))
            connection.traced |= str(given.get("x-mycelium-trace")).lower() in ("1", "true")
            if not connection.key:
                advice = 'Send your key in `connection_init`, as {"authorization": "Bearer KEY"}.'
                return await self.websocket.close(_BAD_KEY, advice)
            if not await self.websocket.check_key():
                return None
        return await super().handle_connection_init(message)

    async def cleanup_operation(self, operation_id: str) -> None:
        """Cancel until the task ends. Strawberry cancels once, and a survivor would keep sending under a freed id."""
        if (operation := self.operations.pop(operation_id, None)) and operation.task:
            operation.completed = True
            await tasks.stop(operation.task)


class CheckedWebSocket(ASGIWebSocketAdapter):
    @property
    def traffic(self) -> Traffic:
        traffic: Traffic = self.ws.state.traffic
        return traffic

    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[object, None]:
        while self.ws.application_state is WebSocketState.CONNECTED:
            frame = await self.ws.receive()
            if frame["type"] == "websocket.disconnect":
                return
            text = frame.get("text") or ""
            if len(text.encode()) > limits.BODY_BYTES:
                await self.close(_TOO_LARGE, f"The message is too large; the limit is {limits.BODY_BYTES:,} bytes.")
                return
            if len(text) > limits.KEYLESS_BYTES and not await self.check_key():
                return
            try:
                message: Any = self.view.decode_json(text)
                fault = _message_error(message)
            except JSONDecodeError:
                fault = "A message must be JSON text."
            if fault:
                await self.close(_BAD_MESSAGE, fault)
                return
            if message["type"] == "subscribe" and self.traffic.stopping:
                await self.traffic.close_for_reconnect(self.close)
            elif message["type"] == "subscribe" and (refusal := await self._refusal()):
                await self.send_json({"type": "error", "id": message["id"], "payload": [as_graphql(refusal)]})
            else:
                yield message

    async def send_json(self, message: Mapping[str, object]) -> None:
        """Send, ignoring a closed socket (the end of `iter_json` cancels its operations). Close on an invalid key."""
        if self.ws.application_state is WebSocketState.CONNECTED:
            with suppress(WebSocketDisconnected):
                await super().send_json(message)
        if message["type"] in ("next", "error") and (reason := find_error(Unauthenticated, message["payload"])):
            await self.close(_BAD_KEY, reason)

    async def close(self, code: int, reason: str) -> None:
        """Close, truncating the reason to fit the frame. Strawberry's reasons can quote an id of any length."""
        if code == _BAD_KEY:
            self._set_trusted(False)
        if self.ws.application_state is WebSocketState.CONNECTED:
            with suppress(WebSocketDisconnect):
                await super().close(code, reason.encode(errors="replace")[:_REASON_BYTES].decode(errors="ignore"))

    async def check_key(self) -> bool:
        """Check the connection's key. If it is invalid, close the socket and return False."""
        state = self.ws.state
        with suppress(Unavailable):  # An outage does not make the key invalid, and each operation checks it again.
            if refusal := await state.admission.check(state.connection.key):
                await self.close(_BAD_KEY, str(refusal))
                return False
            self._set_trusted(True)
        return True

    async def _refusal(self) -> PublicError | None:
        """Rate-limit an operation and check its key. Returns the error that should stop it, if any."""
        state = self.ws.state
        if state.connection.connection_params is None:  # Strawberry closes a socket that has not been initialised.
            return None
        try:
            refusal: PublicError | None = await state.admission.admit(
                state.connection.key, self.ws.scope, recheck=False
            )
        except RateLimited as over:
            return over
        except Unavailable:  # Let the operation report the outage, which differs for queries and subscriptions.
            return None
        self._set_trusted(not refusal)
        return refusal

    def _set_trusted(self, trusted: bool) -> None:
        self.ws.scope["extensions"][SET_TRUSTED](trusted)


def _message_error(message: object) -> str | None:
    match message:
        case {"type": "connection_init" | "ping" | "pong"} | {"type": "complete", "id": str()}:
            return None
        case {"type": "subscribe", "id": str(), "payload": {"query": str(query), **rest}} if query:
            if not isinstance(rest.get("variables"), dict | None):
                return "`variables` must be an object or null."
            if not isinstance(rest.get("operationName"), str | None):
                return "`operationName` must be a string or null."
            return None
        case {"type": "subscribe"}:
            return "`subscribe` takes a string `id`, and a `payload` with a `query`."
    return "This is not a graphql-transport-ws message."
