"""The routes under /sso/{org}: to the provider and back, and `mycelium login` with its confirmation pages.

None needs a key, so each is rate-limited by address. An attempt that is at the provider lives only in an encrypted
cookie: the server stores nothing for it, and any worker can finish it.
"""

import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime
from urllib.parse import parse_qsl

from pydantic import BaseModel, SecretStr, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from mycelium.app import sign_in, sso_pages
from mycelium.app.admission import keyless_body
from mycelium.common.errors import BadArgument, PublicError, RateLimited, Unavailable
from mycelium.common.ids import digest
from mycelium.core.caller import Caller, Role
from mycelium.gate.origin import current_origin
from mycelium.graph import NoGraph
from mycelium.org import stored_secrets
from mycelium.org.registry import unusable_reason
from mycelium.org.sso import config, login_requests, signing_in
from mycelium.org.sso.errors import ProviderError, SsoError
from mycelium.org.sso.provider import Challenge
from mycelium.resolvers.execution import metrics

Handler = Callable[[Request, Caller], Awaitable[Response]]

_BODY_BYTES, _ROUTE_LENGTH = 2_000, 500
_POLL_SECONDS = 2
_COOKIE_PURPOSE = "sso.attempt"
_STATUSES = {"NOT_SET_UP": 404, RateLimited.code: 429, Unavailable.code: 503}


class _Attempt(BaseModel):
    challenge: Challenge
    expires_at: datetime
    route: str = ""
    login_id: str | None = None


class _LoginForm(BaseModel):
    machine: str = ""
    admin: bool = False
    secret: str = ""


def routes() -> list[BaseRoute]:
    return [
        _route("start", _start, ["GET", "POST"]),
        _route("callback", _callback, ["GET"]),
        _route("confirm", _confirm, ["GET", "POST"]),
        _route("login", _start_login, ["POST"], as_json=True),
        _route("login/key", _collect_key, ["POST"], as_json=True),
    ]


def _route(path: str, handler: Handler, methods: list[str], *, as_json: bool = False) -> Route:
    async def answer(request: Request) -> Response:
        response: Response
        try:
            request.state.admission.count_keyless(request.scope)
            response = await handler(request, await _org_of(request))
        except (SsoError, PublicError) as error:
            metrics.count_error(error.code if isinstance(error, PublicError) else "SSO_FAILED")
            status = 502 if isinstance(error, ProviderError) else _STATUSES.get(error.code, 400)
            body = {"errors": [{"message": str(error), "extensions": {"code": error.code}}]}
            response = JSONResponse(body, status) if as_json else sso_pages.failure(str(error), status)
            if isinstance(error, RateLimited):
                response.headers["retry-after"] = str(error.retry_after)
        except ClientDisconnect:
            response = Response(status_code=400)
        if spent := getattr(request.state, "spent_cookie", None):
            spent.delete(response)
        response.headers["cache-control"] = "no-store"
        return response

    return Route(f"/sso/{{org}}/{path}", answer, methods=methods)


async def _org_of(request: Request) -> Caller:
    """The answer for an org without single sign-on is that for no org, so that it does not show which orgs exist."""
    try:
        janitor: Caller = await request.state.registry.janitor(request.path_params["org"])
    except NoGraph:
        raise SsoError("NOT_SET_UP", config.NOT_SET_UP) from None
    await config.require(janitor)
    if reason := unusable_reason(janitor.org, janitor.services):
        raise Unavailable(reason)
    return janitor


class _Cookie:
    """Ties an attempt to the browser that began it. It is Lax, as it must come along on the way back."""

    def __init__(self, janitor: Caller) -> None:
        self._janitor, base = janitor, config.base_url(janitor)
        self._secure = base.startswith("https:")
        self._name = f"{'__Host-' if self._secure else ''}mycelium-sso-{digest(sign_in.origin_of(base))[:8]}"

    def set(self, response: Response, attempt: _Attempt) -> None:
        value = stored_secrets.encrypt(self._janitor, _COOKIE_PURPOSE, SecretStr(attempt.model_dump_json()))
        seconds = int(login_requests.LIFETIME.total_seconds())
        response.set_cookie(self._name, value, seconds, secure=self._secure, httponly=True, samesite="lax")

    def read(self, request: Request) -> _Attempt | None:
        if text := stored_secrets.decrypt(self._janitor, _COOKIE_PURPOSE, request.cookies.get(self._name, "")):
            attempt = _Attempt.model_validate_json(text.get_secret_value())
            if attempt.expires_at > self._janitor.services.clock.now():
                return attempt
        return None

    def delete(self, response: Response) -> None:
        response.delete_cookie(self._name, secure=self._secure, httponly=True, samesite="lax")


def _require_own_origin(request: Request, janitor: Caller, page: str) -> None:
    if request.headers.get("origin") != sign_in.origin_of(base := config.base_url(janitor)):
        raise SsoError("WRONG_ORIGIN", f"This can be confirmed only at {base}/{page}.")


async def _start(request: Request, janitor: Caller) -> Response:
    """Only the console's own button starts without asking, or any link could sign a browser in, to any org."""
    if request.method == "POST":
        _require_own_origin(request, janitor, "start")
    elif request.headers.get("sec-fetch-site") != "same-origin":
        return sso_pages.invitation(janitor.org.slug, (await config.require(janitor)).issuer)
    route = request.query_params.get("next", "")
    return await _to_provider(janitor, route=route if len(route.encode()) <= _ROUTE_LENGTH else "")


async def _to_provider(janitor: Caller, *, route: str = "", login_id: str | None = None) -> Response:
    settings, expires_at = await config.require(janitor), janitor.services.clock.now() + login_requests.LIFETIME
    challenge = Challenge(asks_for_groups=settings.uses_groups)
    attempt = _Attempt(challenge=challenge, expires_at=expires_at, route=route, login_id=login_id)
    provider = await config.provider_of(janitor, settings)
    response = RedirectResponse(await provider.authorization_url(challenge), 303)
    _Cookie(janitor).set(response, attempt)
    return response


async def _callback(request: Request, janitor: Caller) -> Response:
    cookie, answer = _Cookie(janitor), request.query_params
    attempt = cookie.read(request)
    if not (attempt and hmac.compare_digest(digest(answer.get("state")), digest(attempt.challenge.state))):
        public = janitor.services.settings.public_url
        message = f"This is not the sign-in that this browser began in the last ten minutes. Start again at {public}."
        raise SsoError("WRONG_STATE", message)
    request.state.spent_cookie = cookie
    try:
        signed_in = await signing_in.finish(janitor, answer, attempt.challenge, attempt.login_id)
    except SsoError as error:
        if attempt.login_id:
            await login_requests.refuse(janitor, attempt.login_id, str(error))
        raise
    if not signed_in.key:
        return sso_pages.confirmed(signed_in.person.name, janitor.org.slug)
    return await sign_in.finish_single_sign_on(request, signed_in.key, attempt.route)


async def _confirm(request: Request, janitor: Caller) -> Response:
    """The code is typed, and never taken from a link: one click on a stranger's link must not hand them a key."""
    if request.method != "POST":
        return sso_pages.code_form(janitor.org.slug)
    _require_own_origin(request, janitor, "confirm")
    form = dict(parse_qsl((await keyless_body(request, _BODY_BYTES)).decode(errors="replace")))
    try:
        login = await login_requests.by_code(janitor, form.get("code", ""))
    except SsoError as error:
        return sso_pages.code_form(janitor.org.slug, str(error))
    if form.get("answer") == "yes":
        return await _to_provider(janitor, login_id=login.id)
    if form.get("answer") == "no":
        await login_requests.refuse(janitor, login.id, "The login was turned down in the browser.")
        return sso_pages.turned_down()
    return sso_pages.question(janitor.org.slug, form["code"], login, same_address=login.address == _address())


async def _start_login(request: Request, janitor: Caller) -> Response:
    form, page = await _login_form(request), f"{config.base_url(janitor)}/confirm"
    started = await login_requests.start(janitor, form.machine, _address(), Role.ADMIN if form.admin else Role.MEMBER)
    times = {"expiresIn": login_requests.LIFETIME.total_seconds(), "interval": _POLL_SECONDS}
    return JSONResponse({"code": started.code, "secret": started.secret, "url": page, **times})


async def _collect_key(request: Request, janitor: Caller) -> Response:
    return JSONResponse({"key": await login_requests.collect(janitor, (await _login_form(request)).secret)})


def _address() -> str:
    return (origin.address if (origin := current_origin.get()) else None) or "unknown"


async def _login_form(request: Request) -> _LoginForm:
    with suppress(ValidationError):
        return _LoginForm.model_validate_json(await keyless_body(request, _BODY_BYTES))
    raise BadArgument('Send a JSON object, as {"machine": "NAME"} or {"secret": "SECRET"}.')
