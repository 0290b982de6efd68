"""A stand-in for a language model: an OpenAI-compatible endpoint on loopback that plays a script."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class ScriptedModel:
    """Answers with each reply in turn: text, a dict to send as JSON text, or a raw `(status, body)`."""

    TOKENS = 100

    def __init__(self, *replies):
        self.replies = list(replies)
        self.requests = []

    def __enter__(self):
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                model.requests.append({"path": self.path, "authorization": self.headers["authorization"], **body})
                status, text = model._next()
                self.send_response(status)
                self.end_headers()
                self.wfile.write(text.encode())

            def log_message(self, *_):
                pass

        self._server = HTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        self._thread = threading.Thread(target=self._server.serve_forever, args=[0.02])
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._thread.join()
        self._server.server_close()

    @property
    def settings(self):
        """For `mycelium(...)`."""
        return {"llm_url": self.url, "llm_model": "scripted"}

    @property
    def prompts(self):
        return ["\n".join(message["content"] for message in request["messages"]) for request in self.requests]

    def _next(self):
        reply = self.replies.pop(0) if self.replies else (400, "The script has ended.")
        if isinstance(reply, tuple):
            return reply
        message = {"role": "assistant", "content": reply if isinstance(reply, str) else json.dumps(reply)}
        return 200, json.dumps({"choices": [{"message": message}], "usage": {"total_tokens": self.TOKENS}})
