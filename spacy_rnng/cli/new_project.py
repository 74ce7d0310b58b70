"""`spacy rnng new-project`: the training project, for users who have not cloned it."""

import shlex
import shutil
from pathlib import Path

import typer

from ..errors import InputError
from ..io.atomic import writing_to
from ._support import reporting_errors

_PACKAGE = Path(__file__).parent.parent


@reporting_errors()
def new_project(folder: Path = typer.Argument(..., help="A new or empty folder.")) -> None:
    """Copy the workflows, the configs and a sample treebank into a folder."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not an empty folder.")
    # setup.py puts the files into a wheel. An editable install has them in its checkout.
    source = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent
    manifest = source / "MANIFEST.in"
    for pattern in manifest.read_text("utf-8").partition("\ninclude ")[2].split():
        for path in set(source.glob(pattern)) - {manifest}:
            target = folder / path.relative_to(source)
            target.parent.mkdir(parents=True, exist_ok=True)
            with writing_to(target):
                shutil.copyfile(path, target)
    typer.echo(
        f"To train on the sample:\n\n    cd {shlex.quote(str(folder))}\n    spacy project run train"
    )
