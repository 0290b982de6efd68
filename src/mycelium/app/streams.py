"""Server-sent events, and the check (shared with websockets) for a subscription interrupted by an outage."""

from collections.abc import Mapping
from typing import Any

from graphql import GraphQLError, OperationType, get_operation_ast, parse
from strawberry.http import GraphQLHTTPResponse, GraphQLRequestData
from strawberry.http.streaming import JSONEncoder, SSETransport

from mycelium.common import limits
from mycelium.common.errors import PublicError, Unavailable


def find_error(refusal: type[PublicError], payload: object) -> str | None:
    """Return the message of the first error of this class in a GraphQL response or a list of errors, or None."""
    errors: Any = payload.get("errors") if isinstance(payload, Mapping) else payload
    return next(
        (each["message"] for each in errors or () if each.get("extensions", {}).get("code") == refusal.code), None
    )


def interruption_reason(query: str, operation_name: str | None, payload: object) -> str | None:
    """The UNAVAILABLE message, if the operation is a subscription. Only those are safe for a client to resend."""
    if reason := find_error(Unavailable, payload):
        try:
            operation = get_operation_ast(parse(query, max_tokens=limits.QUERY_TOKENS), operation_name)
        except (GraphQLError, RecursionError):
            return None
        if operation and operation.operation is OperationType.SUBSCRIPTION:
            return reason
    return None


class EventStream(SSETransport):
    """One SSE response. Ends lines with LF, as urql cannot parse Strawberry's CRLF."""

    def __init__(self, asked: GraphQLRequestData) -> None:
        super().__init__(heartbeat_interval=20)  # As often as a websocket is pinged.
        self._asked, self._interrupted = asked, False

    def encode_next(self, response: GraphQLHTTPResponse, encode_json: JSONEncoder) -> str:
        self._interrupted = bool(interruption_reason(self._asked.query or "", self._asked.operation_name, response))
        return f"event: next\ndata: {encode_json(response)}\n\n"

    def encode_complete(self) -> str:
        """Omit `complete` after an interruption, so that the client reconnects instead of ending the subscription."""
        return "" if self._interrupted else "event: complete\ndata:\n\n"

    def encode_comment(self, comment: str) -> str:
        return f": {comment}\n\n"
