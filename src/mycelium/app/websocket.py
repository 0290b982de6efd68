"""Checks the size and shape of each graphql-transport-ws message, which Strawberry takes on trust, and its rate."""

from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from json import JSONDecodeError
from typing import Any

from starlette.websockets import WebSocketState
from strawberry.asgi import ASGIWebSocketAdapter
from strawberry.http.exceptions import WebSocketDisconnected

from mycelium import limits
from mycelium.errors import PublicError, RateLimited, Unavailable

LONGEST_READ = 2 * limits.BODY_BYTES
"""Hanging up in mid-message resets the connection and loses the reason, so one a little too large is read first."""

_TOO_LARGE = 1009
_BAD_MESSAGE = 4400


class CheckedWebSocket(ASGIWebSocketAdapter):
    async def iter_json(self, *, ignore_parsing_errors: bool = False) -> AsyncGenerator[object, None]:
        while self.ws.application_state is WebSocketState.CONNECTED:
            frame = await self.ws.receive()
            if frame["type"] == "websocket.disconnect":
                return
            text = frame.get("text") or ""
            if len(text.encode()) > limits.BODY_BYTES:
                await self.close(_TOO_LARGE, f"The message is too large; the limit is {limits.BODY_BYTES:,} bytes.")
                return
            try:
                message: Any = self.view.decode_json(text)
                fault = _fault(message)
            except JSONDecodeError:
                fault = "A message must be JSON text."
            if fault:
                await self.close(_BAD_MESSAGE, fault)
                return
            if message["type"] == "subscribe" and (refusal := self._refusal()):
                await self.send_json({"type": "error", "id": message["id"], "payload": [as_graphql(refusal)]})
            else:
                yield message

    async def send_json(self, message: Mapping[str, object]) -> None:
        """A socket may close under a running operation. That is no fault, and the end of `iter_json` cancels it."""
        if self.ws.application_state is WebSocketState.CONNECTED:
            with suppress(WebSocketDisconnected):
                await super().send_json(message)

    def _refusal(self) -> PublicError | None:
        state = self.ws.state
        try:
            state.traffic.refuse_if_stopping()
            state.rate_limit.spend(state.connection.key)
        except (RateLimited, Unavailable) as refusal:
            return refusal
        return None


def as_graphql(refusal: PublicError) -> dict[str, object]:
    details = {"retryAfter": refusal.retry_after} if isinstance(refusal, RateLimited) else {}
    return {"message": str(refusal), "extensions": {"code": refusal.code, **details}}


def _fault(message: object) -> str | None:
    """The reason in a close frame has room for 123 bytes, so none quotes the message."""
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
