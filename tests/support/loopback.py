"""A small HTTP server, for tests that need to play the other side."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@contextmanager
def serving(respond):
    """A server on loopback, whose `respond(handler, body)` answers each request."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self):
            with suppress(ConnectionError):
                respond(self, self.rfile.read(int(self.headers["content-length"])).decode())

        def reply(self, status, body, length=None, content_type=None):
            self.send_response(status)
            self.send_header("content-length", str(length or len(body)))
            if content_type:
                self.send_header("content-type", content_type)
            self.end_headers()
            self.wfile.write(body)

        def relay(self, url, body):
            headers = {name: self.headers[name] for name in ("authorization", "content-type")}
            response = httpx.post(f"{url}/graphql", content=body, headers=headers, trust_env=False, timeout=60)
            self.reply(response.status_code, response.content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
