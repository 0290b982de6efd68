"""Signing a browser in and out, with a key or at the identity provider, and `mycelium login` with its one-time code."""

import asyncio
import re
from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx

from mycelium.app.sign_in import PROOF_HEADER
from mycelium.common.ids import digest
from mycelium.eval.faults import probes
from mycelium.eval.faults.clients.engineer import PAUSE, Engineer
from mycelium.eval.faults.history import GUEST, Answer, Write
from mycelium.eval.faults.probes import Probe, Viewer

_PROOF = re.compile(r'(?:"proof":|data-proof=)"([\w-]+)"')
_GUESTS = 20


@dataclass(frozen=True)
class _SignIn:
    probe: Probe
    cookie: str
    key_id: str | None


async def sign_in_with_key(me: Engineer, earlier: _SignIn | None = None) -> None:
    """Sign in with a key of its own, as from a link. That ends the browser's `earlier` sign-in."""
    made = await me.send(me.begin("createKey"), person=me.name)
    write = me.begin("/sign-in")
    me.expect(write, {earlier.probe: ()} if earlier else {})
    reply = await _post(me, write, "/sign-in", earlier.cookie if earlier else "", json={"key": made.get("key")})
    _keep(me, write, reply, me.name, made.get("keyId"))


async def sign_in_at_provider(me: Engineer) -> None:
    write, guest = me.begin("/sso/callback"), _guest(me)
    if reply := await _through_provider(me, write, guest, "start"):
        _keep(me, write, reply, guest, None)


async def end_sign_in(me: Engineer) -> None:
    """Sign out, sign in over the sign-in, or revoke its key."""
    if not (old := me.org.take(_SignIn)):
        return
    if me.random.random() < 1 / 3:
        await sign_in_with_key(me, old)
    elif old.key_id and me.random.random() < 1 / 2:
        me.expect(write := me.begin("revokeKey"), {old.probe: ()})
        await me.send(write, keyId=old.key_id)
    else:
        me.expect(write := me.begin("/sign-out"), {old.probe: ()})
        if _succeeded(write, await _post(me, write, "/sign-out", old.cookie, json={})):
            write.answers.append(Answer("", accepted=True))


async def log_in(me: Engineer) -> None:
    """Confirm a command's code in a browser. Two commands then race to collect the key, which is given once."""
    write, guest, base = me.begin("/sso/login/key", creates={"Key": 1}), _guest(me), f"/sso/{me.org.slug}/login"
    if not _succeeded(write, started := await _post(me, write, base, json={"machine": write.tag})):
        return
    await _through_provider(me, write, guest, "confirm", data={"code": started.json()["code"], "answer": "yes"})
    secret = {"secret": started.json()["secret"]}
    replies = await asyncio.gather(*(_post(me, write, f"{base}/key", json=secret) for _ in range(2)))
    for key in filter(None, (reply.json().get("key") for reply in replies)):
        write.answers.append(Answer(digest(key), accepted=True))
        me.expect(write, {probes.signed_in(Viewer.with_key("a command", key), write.tag): (f"{me.org.slug}/{guest}",)})
    # If the reply with the key was cut off, the code is spent all the same.
    is_spent = write.interrupted and all('"EXPIRED"' in reply.text for reply in replies)
    if not (write.answers or is_spent):
        write.errors.append(f"no key for a confirmed code: {[reply.text for reply in replies]}")


def _guest(me: Engineer) -> str:
    return f"{GUEST}{me.random.randrange(_GUESTS)}"


async def _through_provider(me: Engineer, write: Write, guest: str, page: str, **body: Any) -> httpx.Response | None:
    """Go from a page to the provider and back. A code works once, so a cut-off return starts at the page again.

    Returns None if it is refused, as it is once a cut-off attempt has confirmed the command's code.
    """

    def may_be_confirmed(refusal: httpx.Response) -> bool:
        return page == "confirm" and write.interrupted and refusal.status_code == httpx.codes.BAD_REQUEST

    while (reply := await _post(me, write, f"/sso/{me.org.slug}/{page}", **body)).is_redirect:
        back = me.world.provider.approve(reply.headers["location"], guest)
        if returned := await _attempt(write, me.world.http.get(back, headers={"cookie": _cookie(reply)})):
            reply = returned
            break
    return reply if not may_be_confirmed(reply) and _succeeded(write, reply) else None


def _keep(me: Engineer, write: Write, reply: httpx.Response, person: str, key_id: str | None) -> None:
    if _succeeded(write, reply):
        [proof], cookie = _PROOF.findall(reply.text), _cookie(reply)
        probe = probes.signed_in(Viewer("a browser", {"cookie": cookie, PROOF_HEADER: proof}), write.tag)
        write.answers.append(Answer(digest(cookie), accepted=True))
        me.expect(write, {probe: (f"{me.org.slug}/{person}",)})
        me.org.leave(_SignIn(probe, cookie, key_id))


def _succeeded(write: Write, reply: httpx.Response) -> bool:
    if not reply.is_success:
        write.errors.append(f"HTTP {reply.status_code} from {reply.url.path}: {reply.text}")
    return reply.is_success


def _cookie(reply: httpx.Response) -> str:
    return "; ".join(f"{name}={value}" for name, value in reply.cookies.items())


async def _post(me: Engineer, write: Write, path: str, cookie: str = "", **body: Any) -> httpx.Response:
    http = me.world.http
    headers = {"origin": str(http.base_url).rstrip("/"), "cookie": cookie}
    while not (reply := await _attempt(write, http.post(path, headers=headers, **body))):
        pass
    return reply


async def _attempt(write: Write, request: Awaitable[httpx.Response]) -> httpx.Response | None:
    """The reply or, after a pause, None if a fault cut the request off."""
    with suppress(httpx.TransportError):
        if (reply := await request).status_code != httpx.codes.SERVICE_UNAVAILABLE:
            return reply
    write.interrupted = True
    await asyncio.sleep(PAUSE)
    return None
