"""`spacy rnng package`: a trained pipeline as a model that others install and choose by name."""

import re
import warnings
from importlib.util import find_spec
from pathlib import Path

import typer

from ..errors import InputError, InputWarning
from ..pipeline import catalogue
from ..pipeline.loading import find_parser, load, named_model
from ..pipeline.manifest import CARD, MANIFEST, Manifest
from ._options import EXISTING, Existing
from ._support import reporting_errors


@reporting_errors()
def package(
    pipeline: str = typer.Argument(..., help="The trained pipeline's folder or package."),
    name: str = typer.Option(..., help="The model's name, such as is_news."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder to write."),
    description: str | None = typer.Option(None, help="What the model is for, in a few words."),
    license: str | None = typer.Option(None, help="The licence of the weights, such as CC-BY-4.0."),
    version: str = typer.Option("0.1.0", help="The package's version."),
    borrow: str | None = typer.Option(
        None, help="A model whose networks stand in for those that are absent or the same."
    ),
    base_model: str | None = typer.Option(
        None, help="The hub's name for a pretrained model that was read from a folder."
    ),
    project: bool = typer.Option(True, help="Write a package for pip around the model's folder."),
    small: bool = typer.Option(False, "--small", help="Store large matrices in 8 bits."),
    existing: Existing = EXISTING,
) -> None:
    """Make a model's folder from a pipeline, without any frozen pretrained model."""
    from ..training import packaging

    if not re.fullmatch("[a-z][a-z0-9_]*[a-z0-9]", name):
        raise InputError(f"--name is {name!r}. Use lower-case letters, digits and underscores.")
    if project and (catalogue.FOLDER / name).is_dir():
        raise InputError(f"The bundled model {name} would hide yours. Choose another --name.")
    if project and _is_module(name) and name not in catalogue.model_names():
        raise InputError(f"Yours would hide the Python module {name}. Choose another --name.")
    folder = output / name if project else output
    check_output(output, folder / MANIFEST, existing)

    nlp = load(pipeline)
    others = [other for other in nlp.component_names if other != find_parser(nlp)[0]]
    if nlp.config["nlp"]["tokenizer"] != nlp.default_config["nlp"]["tokenizer"]:
        others.append("the tokenizer")
    if others:
        message = f"A model is only the parser. `spacy package` would keep {', '.join(others)} too."
        warnings.warn(message, InputWarning, stacklevel=1)
    # What the folder says of its model stays, or else what the source does, such as its licence.
    old = Manifest.read(folder) if (folder / MANIFEST).is_file() else named_model(pipeline)
    old = old or Manifest(folder, name, [])
    languages = old.languages if old.serves(nlp.vocab.lang) else [nlp.vocab.lang]
    about = description or old.description, license or old.license
    draft = Manifest(folder, name, languages, *about, default=old.default and old.folder == folder)
    model = packaging.write_model(nlp, draft, borrow=borrow, base_model=base_model, small=small)
    typer.echo(f"Wrote {model.size / 1e6:.1f} MB. Put its data and scores in {folder / CARD}.")
    if project:
        packaging.write_project(model, version)
        typer.echo(f"After `pip install {output.resolve()}`, choose it with --model {name}.")


def check_output(output: Path, sign: Path, existing: Existing) -> None:
    """Raise `InputError` unless `output` is empty, or may be replaced and has the file `sign`."""
    if sign.is_file():
        if existing is Existing.keep:
            raise InputError(f"{output} holds a model. Pass --existing replace to replace it.")
    elif output.exists() and (output.is_file() or any(output.iterdir())):
        raise InputError(f"{output} holds something else. Choose another --output.")


def _is_module(name: str) -> bool:
    """Any folder in the working directory would count as a package with no origin."""
    spec = find_spec(name)
    return spec is not None and spec.origin is not None
