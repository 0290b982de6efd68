"""A deployment on loopback: two workers behind nginx with TLS, as the manual configures it, and a real provider."""

import os
import secrets
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import redis

from mycelium.eval.certificate import write_certificate
from tests.cli.shell import examples
from tests.support.servers import ServerProcess, free_port

HERE = Path(__file__).parent
NGINX = os.environ.get("TEST_NGINX") or shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
HAS_PROVIDER = (HERE / "node_modules/oidc-provider").is_dir()
HOST = "127.0.0.2"
"""Another site than the provider's `localhost`, as in real life. Clients also read SSL_CERT_FILE for this address."""


@contextmanager
def _process(*command, **options):
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def _nginx(folder, port, upstream):
    """Only ports and folders differ from the manual."""
    [site] = examples("docs/reference/deployment.md", "nginx")
    for documented, own in {
        "listen 443": f"listen {HOST}:{port}",
        "127.0.0.1:8470": f"127.0.0.1:{upstream}",
        "/etc/ssl/mycelium": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert documented in site
        site = site.replace(documented, own)
    scratch = [f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")]
    main = f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}"
    (folder / "nginx.conf").write_text("\n".join([main, "http { access_log off;", *scratch, site, "}"]))
    with _process(NGINX, "-p", folder, "-e", folder / "error.log", "-c", folder / "nginx.conf") as process:
        while True:
            assert process.poll() is None, (folder / "error.log").read_text()
            with suppress(ConnectionError), socket.create_connection((HOST, port)):
                break
            time.sleep(0.02)
        yield


class Rig:
    def __init__(self, folder, url, issuer, server):
        self.folder, self.url, self.issuer, self.server = folder, url, issuer, server
        self._tls = ssl.create_default_context(cafile=folder / "fullchain.pem")

    def http(self):
        """A browser without a screen: it keeps cookies, and follows no redirect by itself."""
        return httpx.AsyncClient(base_url=self.url, verify=self._tls, trust_env=False, timeout=60)

    async def control(self, **order):
        """Steer the provider, and return what it has seen."""
        async with self.http() as http:
            return (await http.post(f"{self.issuer}/control", json=order)).json()

    async def register(self, slug, *, refresh=True):
        """Add an application at the provider, and return the settings that name it."""
        client = {"client_id": f"app-{secrets.token_hex(4)}", "client_secret": f"{secrets.token_urlsafe()}+/ %:"}
        grants = ["authorization_code", *["refresh_token"] * refresh]
        await self.control(
            client=client | {"redirect_uris": [f"{self.url}/sso/{slug}/callback"], "grant_types": grants}
        )
        return client | {"issuer": self.issuer}


@contextmanager
def running(folder, patch):
    certificate, key = write_certificate(folder, HOST)
    patch.setenv("SSL_CERT_FILE", str(certificate))
    patch.setenv("no_proxy", "*")
    with ExitStack() as stack:
        with (folder / "provider.log").open("w") as log:
            command = ["node", HERE / "provider.js", certificate, key]
            provider = stack.enter_context(_process(*command, stdout=subprocess.PIPE, stderr=log))
        url = f"https://{HOST}:{(port := free_port())}"
        quick = {"sso_check_interval": 0.5, "janitor_interval": 0.5}
        server = ServerProcess(
            folder / "data", "--workers", "2", public_url=url, sso_private_hosts="localhost", **quick
        )
        stack.enter_context(server)
        with redis.Redis(unix_socket_path=server.engine_socket) as database:
            database.config_set("appendfsync", "no")  # Only a power cut could show the difference.
        stack.enter_context(_nginx(folder, port, server.port))
        while not (issuer := provider.stdout.readline().strip()).startswith("https:"):
            assert issuer, (folder / "provider.log").read_text()
        while server.workers_started() < 2:
            time.sleep(0.05)
        yield Rig(folder, url, issuer, server)
