"""`spacy rnng serve`: a local page for trying sentences."""

import webbrowser
from contextlib import suppress
from threading import Thread

import typer

from ._options import GPU_ID, LANG
from ._support import reporting_errors


@reporting_errors()
def serve(
    model: list[str] | None = typer.Option(
        None,
        help="A model, or a pipeline's folder or package, to offer before the bundled and "
        "installed ones. Repeat it for more.",
    ),
    host: str = typer.Option("127.0.0.1", help="The address to listen on. There is no login."),
    port: int = typer.Option(8642, min=0, max=65535, help="0 takes any free port."),
    browser: bool = typer.Option(True, help="Open the page in a browser."),
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
) -> None:
    """Explore and correct a text's trees in a browser, with alternatives and surprisals."""
    from ..analysis.display.explorer.models import Models
    from ..analysis.display.explorer.server import make_server

    models = Models(model or (), gpu_id)
    with make_server(models, host, port) as server, suppress(KeyboardInterrupt):
        models.load(language=language or "")  # The page starts with it, so a fault shows here.
        url = f"http://{host}:{server.server_port}/{f'?lang={language}' if language else ''}"
        typer.echo(f"Serving {url} until Ctrl+C.")
        if browser:
            Thread(target=webbrowser.open, args=[url], daemon=True).start()
        server.serve_forever()
