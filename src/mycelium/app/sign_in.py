"""/sign-in and /sign-out, and how a request from the console or GraphiQL shows its sign-in.

A sign-in has two halves, and neither works alone. The cookie is hidden from scripts, but browsers send it to every
port of the host, and with requests that other pages start. The proof is in the pages' local storage, which no other
origin can read, and they send it in a header. It also ties each request to the sign-in that its tab is showing.
"""

import re
from contextlib import suppress
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route

from mycelium.app import browser, responses
from mycelium.app.admission import bearer, keyless_body
from mycelium.common import limits
from mycelium.common.errors import BadArgument, Forbidden, PublicError, RateLimited, Unauthenticated, Unavailable
from mycelium.common.ids import digest
from mycelium.core.caller import Caller
from mycelium.graph import NoGraph
from mycelium.org import sign_ins
from mycelium.org.registry import Registry, SignInToken

PROOF_HEADER = "x-mycelium-sign-in"
_PROOF = re.compile(r"[\w-]{43}", re.ASCII)
_STATUSES = {Unauthenticated: 401, Forbidden: 403, RateLimited: 429, Unavailable: 503}


class _Form(BaseModel):
    key: str
    remember: bool = False


def routes() -> list[BaseRoute]:
    return [Route("/sign-in", _answer, methods=["POST"]), Route("/sign-out", _answer, methods=["POST"])]


def credential(request: HTTPConnection) -> str | None:
    """The request's key or, only if it has no `Authorization` header, its browser's sign-in."""
    if "authorization" in request.headers:
        return bearer(request.headers["authorization"])
    return token(request, request.headers.get(PROOF_HEADER))


def token(request: HTTPConnection, proof: object) -> SignInToken | None:
    """Join a proof to the request's cookie. With no cookie, or from another origin, the token matches no sign-in."""
    if not (isinstance(proof, str) and _PROOF.fullmatch(proof)):
        return None
    return SignInToken.of(_Cookie(request).value if _is_own_origin(request) else "", proof)


async def finish_single_sign_on(request: Request, key: str, route: str = "") -> Response:
    """Sign the browser in with a key made for it, and send it to a route of the console, such as `/inbox`.

    The key is revoked when the sign-in ends. Raises the `PublicError` of a key that does not work, or `Forbidden` if
    someone else is signed in: any link can start single sign-on, so it must not replace them.
    """
    registry: Registry = request.state.registry
    caller, current = await registry.caller(key), _current(request)
    with suppress(NoGraph):
        holder = await sign_ins.holder(await registry.janitor(current.slug), current.cookie)
        if holder and (current.slug, holder) != (caller.org.slug, caller.person.id):
            await sign_ins.revoke_unused_key(caller)
            raise Forbidden("Someone else is signed in on this browser. Open the console, sign out, and start there.")
    started = await _start(request, caller, remember=False, owns_key=True)
    response = browser.signed_in_page(request, started.proof, route)
    _Cookie(request).set(response, started.cookie, remember=False)
    return response


async def _answer(request: Request) -> Response:
    response: Response
    try:
        if not _is_own_origin(request):
            raise Forbidden(
                "Only this server's own pages may sign in or out. Behind a proxy, pass on the `Host` header, "
                "or set MYCELIUM_PUBLIC_URL."
            )
        # A form cannot send this type, and a script on another origin cannot send it with cookies.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise BadArgument("Send the body as JSON, with the header `Content-Type: application/json`.")
        response = await (_sign_in if request.url.path.endswith("/sign-in") else _sign_out)(request)
    except PublicError as refusal:
        status, errors = _STATUSES.get(type(refusal), 400), [responses.as_graphql(refusal)]
        response = JSONResponse({"errors": errors}, status, responses.status_headers(status, errors))
    except ClientDisconnect:
        response = Response(status_code=400)
    response.headers["cache-control"] = "no-store"
    return response


async def _sign_in(request: Request) -> Response:
    try:
        form = await _read_form(request)
    except BadArgument:
        request.state.admission.count_keyless(request.scope)
        raise
    if refusal := await request.state.admission.admit(form.key, request.scope, recheck=False):
        raise refusal
    caller = await request.state.registry.caller(form.key)
    started = await _start(request, caller, remember=form.remember, owns_key=False)
    response = JSONResponse({"proof": started.proof})
    _Cookie(request).set(response, started.cookie, remember=form.remember)
    return response


async def _read_form(request: Request) -> _Form:
    body = await keyless_body(request, limits.KEYLESS_BYTES)
    with suppress(ValidationError):
        if (form := _Form.model_validate_json(body)).key:
            return form
    raise BadArgument('Send a key, as {"key": "KEY", "remember": false}.')


async def _sign_out(request: Request) -> Response:
    if not await _end_current(request):  # Only a miss is limited, so that a flood cannot keep anyone signed in.
        request.state.admission.count_keyless(request.scope)
    response = JSONResponse({})
    _Cookie(request).delete(response)
    return response


async def _start(request: Request, caller: Caller, *, remember: bool, owns_key: bool) -> SignInToken:
    await _end_current(request)
    lifetime = sign_ins.REMEMBERED_LIFETIME if remember else sign_ins.LIFETIME
    return await sign_ins.start(caller, lifetime, owns_key=owns_key)


def _current(request: Request) -> SignInToken:
    """The request's cookie without a proof, which is enough to find a sign-in but not to use it."""
    return SignInToken.of(_Cookie(request).value, "")


async def _end_current(request: Request) -> bool:
    registry: Registry = request.state.registry
    current = _current(request)
    with suppress(NoGraph):
        return await sign_ins.end(await registry.janitor(current.slug), current.cookie)
    return False


class _Cookie:
    """The sign-in cookie. Its name depends on the origin, so that servers on two ports of a host keep one each."""

    def __init__(self, request: HTTPConnection) -> None:
        origin = request.headers.get("origin") or _public_origin(request) or _addressed_origin(request)
        self._secure = origin.startswith("https:")
        self._name = f"{'__Host-' if self._secure else ''}mycelium-{digest(origin)[:8]}"
        self.value = request.cookies.get(self._name, "")

    def set(self, response: Response, value: str, *, remember: bool) -> None:
        # Lax and not Strict, so that the return from an identity provider can end the sign-in that it replaces.
        seconds = int(sign_ins.REMEMBERED_LIFETIME.total_seconds()) if remember else None
        response.set_cookie(self._name, value, seconds, secure=self._secure, httponly=True, samesite="lax")

    def delete(self, response: Response) -> None:
        response.delete_cookie(self._name, secure=self._secure, httponly=True, samesite="lax")


def _is_own_origin(request: HTTPConnection) -> bool:
    """Whether no other origin's page started the request. A proxy may have ended TLS without saying so."""
    addressed = _addressed_origin(request)
    own = (addressed, addressed.replace("http:", "https:", 1), _public_origin(request))
    return request.headers.get("origin", addressed) in own


def _addressed_origin(request: HTTPConnection) -> str:
    scheme = "https" if request.scope["scheme"] in ("https", "wss") else "http"
    return f"{scheme}://{request.headers.get('host', '').lower()}"


def _public_origin(request: HTTPConnection) -> str | None:
    url = request.state.registry.services.settings.public_url
    return origin_of(url) if url else None


def origin_of(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc}"
