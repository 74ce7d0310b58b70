"""`spacy rnng serve`: a local page for trying sentences."""

import webbrowser
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any
from urllib.parse import parse_qs

import typer

from ..errors import InputError
from ..pipeline.loading import load_pipeline
from ._options import GPU_ID, MODEL
from ._support import reporting_errors

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"


@reporting_errors()
def serve(
    model: str | None = MODEL,
    host: str = typer.Option("127.0.0.1", help="The address to listen on. There is no login."),
    port: int = typer.Option(8642, min=0, max=65535, help="0 takes any free port."),
    browser: bool = typer.Option(True, help="Open the page in a browser."),
    gpu_id: int = GPU_ID,
) -> None:
    """Show a sentence's tree, alternatives, surprisals and derivation in a browser."""
    from ..analysis.display.explorer import render

    nlp = load_pipeline(model, gpu_id)
    render(nlp, "This loads the weights.")
    try:
        server = ThreadingHTTPServer((host, port), partial(_Handler, partial(render, nlp)))
    except OSError as error:
        raise InputError(f"Cannot listen on {host}:{port}: {error.strerror}. See --port.") from None
    with server, suppress(KeyboardInterrupt):
        url = f"http://{host}:{server.server_port}/"
        typer.echo(f"Serving {url} until Ctrl+C.")
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()


class _Handler(BaseHTTPRequestHandler):
    def __init__(self, render: Callable[[str], str], *arguments: Any) -> None:
        self.render = render
        super().__init__(*arguments)

    def do_GET(self) -> None:
        path, _, query = self.path.partition("?")
        if path != "/":
            self.send_error(HTTPStatus.NOT_FOUND)
            return
        page = self.render(parse_qs(query).get("text", [""])[0]).encode()
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(page)))
        self.send_header("Content-Security-Policy", _POLICY)
        with suppress(ConnectionError):  # The user has moved on to another sentence.
            self.end_headers()
            self.wfile.write(page)

    def log_message(self, format: str, *args: Any) -> None:
        """The users' sentences are in the addresses, and stay out of the terminal."""
