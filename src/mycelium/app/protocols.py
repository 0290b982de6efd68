"""uvicorn's HTTP and websocket protocols, with limits on how much they read before a key has been checked."""

from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol
from websockets.http11 import Request
from websockets.protocol import State

from mycelium.common import limits

SET_TRUSTED = "mycelium.set_trusted"
"""Names a callback in a websocket's `scope["extensions"]`, by which the application says if its key is valid."""

_MOST_HEADERS = _MOST_PIPELINED = 200
_FRAMING_PER_BYTE = 8  # Allows for chunked encoding, where one byte of body can take six on the wire.
_MOST_DISCARDED = 3 * limits.BODY_BYTES
"""Bytes to read and discard after a refusal. A client that is cut off while sending never sees the response."""
_LEAST_PIECE = 1024  # Smaller chunks count as this many bytes, since each costs a function call.
_TOO_LARGE = 1009


class Http(HttpToolsProtocol):
    """Limits headers, which httptools does not, and the unwanted body that uvicorn keeps reading after a response."""

    _received = _body = _discarded = 0
    """Byte counts for the current request."""

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)
        if self._received > limits.HEADER_BYTES + _FRAMING_PER_BYTE * self._body and not self.transport.is_closing():
            self.send_400_response(f"The URL and headers are too large; the limit is {limits.HEADER_BYTES:,} bytes.")

    # An exception in these parser callbacks makes uvicorn answer 400 and close the connection.

    def on_message_begin(self) -> None:
        if len(self.pipeline) >= _MOST_PIPELINED:
            raise OverflowError
        super().on_message_begin()

    def on_header(self, name: bytes, value: bytes) -> None:
        if len(self.headers) >= _MOST_HEADERS:
            raise OverflowError
        super().on_header(name, value)

    def on_body(self, body: bytes) -> None:
        self._body += len(body)
        if self.cycle and self.cycle.response_complete:
            self._discarded += max(len(body), _LEAST_PIECE)
            if self._discarded > _MOST_DISCARDED:
                raise OverflowError
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._received = self._body = self._discarded = 0
        super().on_message_complete()


class WebSocket(WebSocketsSansIOProtocol):
    """Limits the bytes read without a valid key. The application cannot, as it sees only fully buffered messages."""

    _trusted = False
    _untrusted_bytes = 0

    def handle_connect(self, event: Request) -> None:
        super().handle_connect(event)
        if self.response.status_code == 101:
            extensions: dict[str, Any] = self.scope["extensions"]
            extensions[SET_TRUSTED] = self._set_trusted

    def schedule_ping(self) -> None:
        """Ping on whole seconds. Many sockets then share one turn of the event loop, which makes each ping cheaper."""
        assert self.ping_interval
        self.ping_timer = self.loop.call_at(round(self.loop.time() + self.ping_interval), self.send_keepalive_ping)

    def _set_trusted(self, trusted: bool) -> None:
        self._trusted = trusted

    def data_received(self, data: bytes) -> None:
        if self.handshake_initiated and not self._trusted:
            self._untrusted_bytes += len(data)
            if self._untrusted_bytes > limits.KEYLESS_BYTES:
                return self._refuse()
        return super().data_received(data)

    def _refuse(self) -> None:
        if self.conn.state is State.OPEN:
            reason = f"Until `connection_ack`, a socket may send {limits.KEYLESS_BYTES:,} bytes."
            self.conn.send_close(_TOO_LARGE, reason)
            self.transport.write(b"".join(self.conn.data_to_send()))
            self.close_sent = True
            self.close_timer = self.loop.call_later(self.close_timeout, self.transport.close)
            self.queue.put_nowait({"type": "websocket.disconnect", "code": _TOO_LARGE})
        if not self.close_sent or self._untrusted_bytes > _MOST_DISCARDED:
            self.transport.close()
        elif self.transport.can_write_eof():
            self.transport.write_eof()  # We will not read the client's close frame, so tell it not to wait.
