"""A small HTTP server on loopback, whose answers a function or a table gives."""

import base64
import json
import ssl
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote


@dataclass(frozen=True)
class Request:
    method: str
    path: str  # decoded, without the query
    query: str
    headers: dict[str, str]  # names in lower case
    body: bytes


@dataclass(frozen=True)
class Response:
    body: bytes | str = b""
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def json(cls, value: Any, status: int = 200) -> Self:
        return cls(json.dumps(value), status, {"Content-Type": "application/json"})


Handler = Callable[[Request], Response | None]


class Server:
    """Answers from `routes`, then from `handler`, and else with 404. A context manager."""

    def __init__(self, handler: Handler | None = None, port: int = 0) -> None:
        self.handler = handler
        self.routes: dict[str, Response | Handler] = {}
        self.requests: list[Request] = []
        self.password: str | None = None  # of the user `me`
        self._http = _Http(("127.0.0.1", port), _Exchange)
        self._http.answer = self._answer
        self.port: int = self._http.server_address[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._http.shutdown()
        self._http.server_close()

    def use_tls(self, certificate: Path) -> None:
        """Makes a self-signed `certificate` with `openssl`, and from now on speaks only HTTPS."""
        key = certificate.with_suffix(".key")
        request = (
            "req -x509 -nodes -newkey ed25519 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
            " -addext basicConstraints=critical,CA:FALSE"
        )
        command = ["openssl", *request.split(), "-keyout", str(key), "-out", str(certificate)]
        subprocess.run(command, check=True, capture_output=True)
        self._http.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._http.tls.load_cert_chain(certificate, key)
        self.url = f"https://127.0.0.1:{self.port}"

    def _answer(self, request: Request) -> Response:
        self.requests.append(request)
        pair = base64.b64encode(f"me:{self.password}".encode()).decode()
        if self.password and request.headers.get("authorization") != f"Basic {pair}":
            return Response("", 401, {"WWW-Authenticate": 'Basic realm="test"'})
        route = self.routes.get(request.path, self.handler)
        response = route(request) if callable(route) else route
        return response or Response("not found\n", 404)


class _Http(ThreadingHTTPServer):
    request_queue_size = 512
    answer: Callable[[Request], Response]
    tls: ssl.SSLContext | None = None

    def get_request(self) -> tuple[Any, Any]:
        connection, address = super().get_request()
        return self.tls.wrap_socket(
            connection, server_side=True
        ) if self.tls else connection, address


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Http

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        headers = {name.lower(): value for name, value in self.headers.items()}
        sent = self.rfile.read(int(headers.get("content-length", 0)))
        response = self.server.answer(Request(self.command, unquote(path), query, headers, sent))
        body = response.body.encode() if isinstance(response.body, str) else response.body
        self.send_response(response.status)
        for name, value in ({"Content-Length": str(len(body))} | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    do_HEAD = do_POST = do_GET

    def handle(self) -> None:
        try:
            super().handle()
        except (ConnectionError, ssl.SSLError):
            self.close_connection = True

    def log_message(self, format: str, *args: Any) -> None:
        pass
