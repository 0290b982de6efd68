"""The media type and the status of a GraphQL response, as the GraphQL over HTTP specification has them.

As `application/json`, a response is a 200 unless the caller should retry. As `application/graphql-response+json`, a
request that was refused as a whole also gets an error status, and has no `data`.
"""

import json
import re
from typing import Any

from starlette.responses import Response

from mycelium.common.errors import PublicError, RateLimited, Unauthenticated, Unavailable
from mycelium.resolvers.execution import metrics

JSON, GRAPHQL_RESPONSE = "application/json", "application/graphql-response+json"

_ANY_JSON = re.compile(r"\*/\*|application/(\*|(.+\+)?json)")
_QUALITY = re.compile(r"q=([01](?:\.[0-9]*)?)")
_RETRY = {Unavailable.code: 503, RateLimited.code: 429}
_REFUSALS = _RETRY | {Unauthenticated.code: 401}


def _qualities(accept: str) -> dict[str, float]:
    offers = (offer.split(";") for offer in "".join(accept.lower().split()).split(","))
    return {
        kind: next((float(found[1]) for found in map(_QUALITY.fullmatch, options) if found), 1.0)
        for kind, *options in offers
    }


def accepts_json(accept: str) -> bool:
    return any(quality and _ANY_JSON.fullmatch(kind) for kind, quality in _qualities(accept).items())


def media_type(accept: str) -> str:
    """A wildcard gets `application/json`: only a client that names the other type can be trusted with its statuses."""
    qualities = _qualities(accept)
    wanted = qualities.get(GRAPHQL_RESPONSE, 0)
    return GRAPHQL_RESPONSE if wanted and wanted >= qualities.get(JSON, 0) else JSON


def as_graphql(refusal: PublicError) -> dict[str, object]:
    """Count and format an error raised before an operation starts, where the `Errors` extension does not see it."""
    metrics.count_error(refusal.code)
    return {"message": str(refusal), "extensions": {"code": refusal.code, **refusal.details}}


def graphql_response(answer: dict[str, Any], kind: str, status: int | None = None) -> Response:
    """The response for a GraphQL result. `status` is for a request that HTTP itself refuses."""
    errors = answer.get("errors", ())
    status = status or (_status(answer) if kind == GRAPHQL_RESPONSE else _first_status(errors, _RETRY) or 200)
    if kind == GRAPHQL_RESPONSE and status != 200:
        answer = {name: value for name, value in answer.items() if name != "data"}
    content_type = kind if kind == JSON else f"{kind}; charset=utf-8"
    body = json.dumps(answer, separators=(",", ":"))
    return Response(body, status, {"vary": "accept", **status_headers(status, errors)}, content_type)


def _status(answer: dict[str, Any]) -> int:
    errors = answer.get("errors", ())
    if not errors or any(value is not None for value in (answer.get("data") or {}).values()):
        return 200
    if refused := _first_status(errors, _REFUSALS):
        return refused
    if any("path" in error for error in errors):  # The operation ran, and a field failed.
        return 200
    return _first_status(errors, {"INTERNAL": 500}) or 400


def _first_status(errors: Any, statuses: dict[str, int]) -> int | None:
    codes = {error["extensions"]["code"] for error in errors}
    return next((status for code, status in statuses.items() if code in codes), None)


def status_headers(status: int, errors: Any) -> dict[str, str]:
    """The header that HTTP asks for with this status."""
    match status:
        case 401:
            return {"www-authenticate": "Bearer"}
        case 405:
            return {"allow": "POST"}
        case 429 | 503:
            return {"retry-after": str(max(error["extensions"].get("retryAfter", 1) for error in errors))}
    return {}
