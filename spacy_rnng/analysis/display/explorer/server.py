"""HTTP: the files of `static/`, and `api.py`'s answers as JSON. Each request has its own thread."""

from __future__ import annotations

import json
import socket
import traceback
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from typing import Any
from urllib.parse import parse_qsl

from ....errors import InputError
from .api import ANSWERS, Request
from .models import Models
from .sentences import too_much_text
from .treebanks import MAX_BYTES

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        "img-src 'self' blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_FILES = {f"/{file.name}": file for file in files(__package__).joinpath("static").iterdir()}
_FILES["/"] = _FILES["/index.html"]
_FOREIGN = "This server answers only its own page, at its own address. See --host"
#: A treebank file grows by a third in base64, and a form then spells out some of its characters.
_MAX_BODY, _MAX_LINE = 2 * MAX_BYTES, 2**16
#: Of a request that is refused, no more than this is read.
_MAX_DISCARDED = 2**24


def make_server(models: Models, host: str, port: int) -> ThreadingHTTPServer:
    """Return a server that listens on this address, and answers once it is told to serve."""
    try:
        return _Server((host, port), partial(_Handler, models, host))
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. See --port.") from None


class _Server(ThreadingHTTPServer):
    #: A browser asks for all of the page's files at once, and a class may open it together.
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    #: Seconds that a connection may stay silent.
    timeout = 60

    def __init__(self, models: Models, host: str, *arguments: Any) -> None:
        self.models, self.host = models, host
        with suppress(ConnectionError):  # The user has moved on to another sentence.
            super().__init__(*arguments)

    def do_GET(self) -> None:
        path = self.path.partition("?")[0]
        if not self._is_meant_for_us():
            self.send_error(HTTPStatus.FORBIDDEN, explain=_FOREIGN)
        elif path in _FILES:
            self._send_file(HTTPStatus.OK, path)
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        answer = ANSWERS.get(self.path.removeprefix("/api/"))
        if answer is None:
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        try:
            request = Request(self.models, self._fields())
            if self._is_meant_for_us():
                status, result = HTTPStatus.OK, answer(request)
            else:
                status, result = HTTPStatus.FORBIDDEN, {"error": _FOREIGN}
        except InputError as error:
            status, result = HTTPStatus.BAD_REQUEST, {"error": str(error)}
        except (ConnectionError, TimeoutError):
            raise
        except Exception as error:
            traceback.print_exc()
            message = f"The server failed ({type(error).__name__}). Its terminal has the details."
            status, result = HTTPStatus.INTERNAL_SERVER_ERROR, {"error": message}
        self._send(status, "application/json", json.dumps(result).encode())

    def send_error(self, code: int, message: str | None = None, explain: str | None = None) -> None:
        if code != HTTPStatus.REQUEST_URI_TOO_LONG:
            super().send_error(code, message, explain)
            return
        # The page finds the text in its own address, and says that it is too long. A browser
        # shows no reply from a server that closes with some of the request unread.
        self.rfile.readline(_MAX_DISCARDED)
        for _ in range(100):
            if not self.rfile.readline(_MAX_LINE).strip():
                break
        self._send_file(HTTPStatus.REQUEST_URI_TOO_LONG, "/")

    def log_message(self, format: str, *args: Any) -> None:
        """The users' sentences are in the addresses, and stay out of the terminal."""

    def _is_meant_for_us(self) -> bool:
        """Whether the request names this server, and comes from no other site's page.

        Any page can make its visitor's browser post here, or point its own name at this address.
        The port is not checked, since a tunnel changes it.
        """
        host = self.headers.get("Host", "").lower()
        names = {"localhost", "127.0.0.1", self.host.lower(), self.connection.getsockname()[0]}
        if self.host == "0.0.0.0":
            names.add(socket.gethostname().lower())
        origin = self.headers.get("Origin", f"http://{host}").lower()
        return host.partition(":")[0] in names and origin == f"http://{host}"

    def _fields(self) -> dict[str, str]:
        length = self.headers.get("Content-Length", "0")
        if not (length.isdecimal() and len(length) < 20):
            raise InputError("The request's Content-Length is no number.")
        body = self.rfile.read(min(int(length), _MAX_DISCARDED))
        if len(body) > _MAX_BODY:
            raise too_much_text()
        return dict(parse_qsl(body.decode(errors="replace")))

    def _send_file(self, status: HTTPStatus, path: str) -> None:
        file = _FILES[path]
        self._send(status, _TYPES[file.name.rpartition(".")[2]], file.read_bytes())

    def _send(self, status: HTTPStatus, kind: str, body: bytes) -> None:
        self.send_response(status)
        about = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        for name, value in (about | _HEADERS).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
