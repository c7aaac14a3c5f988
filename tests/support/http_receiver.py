"""An HTTP server on loopback that records what it is sent, and can be told to fail or hang."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes
    client_port: int

    def json(self):
        return json.loads(self.body)


@dataclass
class Response:
    status: int = 200
    body: str = "ok"
    headers: dict = field(default_factory=dict)


HANG = object()
DROP = object()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self):
        with suppress(ConnectionError):  # the client was killed
            super().handle()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        request = Request(self.path, self.headers, body, self.client_address[1])
        self.server.requests.append(request)
        response = (self.server.script.pop(0) if self.server.script else None) or self.server.respond(request)
        if response is HANG:
            self.server.closing.wait()
        if response is HANG or response is DROP:
            self.close_connection = True
            return
        self.send_response(response.status)
        for name, value in {"Content-Length": len(response.body.encode()), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body.encode())

    do_GET = do_POST

    def log_message(self, *_):
        """Keeps the tests' output quiet."""


class HttpReceiver(ThreadingHTTPServer):
    """A context manager. `script` holds the next answers: a Response, HANG, DROP, or None for the usual one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.script = []
        self.closing = threading.Event()

    def respond(self, request):
        return Response()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
