"""`spacy rnng info`: the shipped models, and what each needs."""

from collections.abc import Iterator

import typer

from .. import __version__
from ..pipeline.shipped import DEFAULT, SHIPPED, folder_of
from ._support import reporting_errors


@reporting_errors()
def info() -> None:
    """List the models that need no training, and say whether each is ready to use here."""
    typer.echo("\n".join(_lines()))


def _lines() -> Iterator[str]:
    from ..native.library import build_name
    from ..nn.pretrained.base import INSTALL, is_downloaded, missing_libraries

    yield f"spacy-rnng {__version__}\n"
    for name, (purpose, _, base_model, _) in SHIPPED.items():
        size = sum(file.stat().st_size for file in folder_of(name).glob("*.safetensors"))
        if base_model is None:
            status = "ready"
        elif missing := missing_libraries():
            status = f"lacks {' and '.join(missing)}: run `{INSTALL}`"
        else:
            status = "ready" if is_downloaded(base_model) else "downloads it on first use"
        yield f"{name}{' (default)' * (name == DEFAULT)}: for {purpose}"
        yield f"  Ships   {size / 1e6:.1f} MB"
        yield f"  Needs   {f'{base_model} from the Hugging Face hub' if base_model else 'nothing'}"
        yield f"  Status  {status}"
        yield f"  Card    {folder_of(name) / 'README.md'}\n"
    yield 'Choose with --model NAME, or nlp.add_pipe("rnng_parser", config={"pretrained": NAME}).'
    absent = (
        "not in use, so parsing is several times slower. Installing with a C compiler builds it"
    )
    yield f"Compiled engine: {build_name() or absent}."
