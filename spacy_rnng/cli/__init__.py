"""The `spacy rnng` commands.

Every spaCy command imports these files, so each imports torch and nltk inside its function.
"""

import spacy.cli
import typer

from .convert import convert

app = typer.Typer(
    help="Parse with, train and study Recurrent Neural Network Grammars.", no_args_is_help=True
)
app.command("convert")(convert)

spacy.cli.app.add_typer(app, name="rnng")
