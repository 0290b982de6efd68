"""A stand-in OpenID Connect provider on loopback, which signs in whoever the benchmark names."""

import json
import secrets
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

from mycelium.eval.certificate import write_certificate
from mycelium.eval.faults.history import Line

HOST, DOMAIN, CLIENT_ID = "127.0.0.1", "example.com", "mycelium"


class IdentityProvider(ThreadingHTTPServer):
    """It takes each code once. Its refresh tokens do not rotate, so no fault has a reason to end anyone's access."""

    def __init__(self, folder: Path) -> None:
        super().__init__((HOST, 0), _Handler)
        self.certificate, private_key = write_certificate(folder, HOST)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, private_key)
        self.socket = tls.wrap_socket(self.socket, server_side=True, do_handshake_on_connect=False)
        self.issuer = f"https://{HOST}:{self.server_port}"
        self._key = ECKey.generate_key("P-256", auto_kid=True)
        self._claims_by_code: dict[str, Line] = {}

    @contextmanager
    def serving(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        with self:
            try:
                yield
            finally:
                self.shutdown()

    def approve(self, authorization_url: str, account: str) -> str:
        """Sign `account` in, as its owner would on the provider's own page. Returns where the browser goes next."""
        asked, code = dict(parse_qsl(urlsplit(authorization_url).query)), secrets.token_urlsafe()
        address = {"email": f"{account}@{DOMAIN}", "email_verified": True}
        self._claims_by_code[code] = {"sub": account, "nonce": asked["nonce"], **address}
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"

    def document(self, path: str) -> Line:
        if path == "/jwks":
            return {"keys": [self._key.as_dict(private=False)]}
        endpoints = {f"{name}_endpoint": f"{self.issuer}/{name}" for name in ("authorization", "token")}
        signing = {"jwks_uri": f"{self.issuer}/jwks", "id_token_signing_alg_values_supported": ["ES256"]}
        return {"issuer": self.issuer, **endpoints, **signing}

    def tokens(self, form: dict[str, str]) -> Line:
        tokens = {"token_type": "Bearer", "access_token": "unused", "refresh_token": "lasting"}
        if form["grant_type"] == "refresh_token":
            return tokens
        if not (claims := self._claims_by_code.pop(form["code"], None)):
            return {"error": "invalid_grant"}
        claims |= {"iss": self.issuer, "aud": CLIENT_ID, "iat": (now := int(time.time())), "exp": now + 600}
        return tokens | {"id_token": jwt.encode({"alg": "ES256", "kid": self._key.kid}, claims, self._key)}

    def handle_error(self, *_: object) -> None:
        """Say nothing of a broken connection: workers are killed in the middle of their requests."""


class _Handler(BaseHTTPRequestHandler):
    server: IdentityProvider
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        self._reply(self.server.document(self.path))

    def do_POST(self) -> None:
        self._reply(self.server.tokens(dict(parse_qsl(self.rfile.read(int(self.headers["content-length"])).decode()))))

    def _reply(self, body: Line) -> None:
        self.send_response_only(400 if "error" in body else 200)
        self.send_header("content-length", str(len(content := json.dumps(body).encode())))
        self.end_headers()
        self.wfile.write(content)
