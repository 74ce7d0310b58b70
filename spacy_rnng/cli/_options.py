"""Options that several commands take."""

import re
from enum import Enum
from typing import Any

import typer
from spacy.cli._util import parse_config_overrides

from ..trees.reading.presets import PRESETS


class Existing(Enum):
    keep = "keep"
    replace = "replace"


EXISTING = typer.Option("keep", help="What to do with a different model in the output.")
GPU_ID = typer.Option(-1, "--gpu-id", "-g", help="The GPU's number, or -1 for the CPU.")
JOBS = typer.Option(1, min=1, help="Processes, which share the cores.")
OUTPUT = typer.Option(None, "--output", "-o", help="The file to write. Default: standard output.")
MODEL = typer.Option(
    None,
    help="A model's name or folder (see `spacy rnng info`), or a pipeline. Default: "
    "en_sm for English, and xx_trf for any other --lang.",
)
LANG = typer.Option(None, "--lang", help="The text's language, such as de. Default: the model's.")
LANGUAGE_MODEL = typer.Option(
    None,
    help="A causal model, on the Hugging Face hub or in a folder, that gives the words' "
    "probabilities. '' for none. Default: the model's, which en_lm has.",
)
ANY_LANGUAGE = typer.Option(
    False, "--any-language", help="Go on even if the text seems not to be in the model's language."
)
INFERENCE = typer.Option(None, help="sampling, greedy or beam. Default: the pipeline's setting.")
SAMPLES = typer.Option(None, help="Samples for each sentence. Default: the pipeline's setting.")
BEAM_SIZE = typer.Option(None, help="Hypotheses kept between words. Usually 100.")
WORD_BEAM_SIZE = typer.Option(None, help="Hypotheses kept from word to word. Usually 40.")
FAST_TRACK = typer.Option(None, help="Hypotheses that may always generate the word. Usually 1.")
LOOK_AHEAD = typer.Option(None, help="Drop what cannot reach the word beam. Usually on.")
RECOVERY = typer.Option(None, help="Search again, wider, if the beam loses its way. Usually on.")
PUBLISHED_BEAM = typer.Option(None, help="Run the search of Hale et al. 2018, with this beam size.")
TREES = typer.Argument(..., help="A treebank, a .spacy corpus, or - for standard input.")
SOURCES = typer.Argument(..., help="Texts, treebanks, stored Docs, folders, or - for text.")
IS_TREEBANK = typer.Option(False, "--trees", help="Read a treebank, whatever its name.")
PRESET = typer.Option(
    "penn", help=f"A treebank's conventions: {', '.join(PRESETS)}. Commas add cleaning steps."
)
LINE_BREAKS = typer.Option(
    None, help="Whether a single line break ends a sentence. Default: the pipeline's, usually auto."
)
LINES = typer.Option(False, "--lines", help="Every line break ends a sentence.")
TEXT_FIELD = typer.Option("text", help="The column, or the field of JSON Lines, with the text.")
ID_FIELD = typer.Option("id", help="The column, or the field of JSON Lines, with the id.")
ENCODING = typer.Option("utf-8", help="The input's encoding.")
RAW_CELLS = typer.Option(
    False, "--raw-cells", help="In CSV and TSV, put no apostrophe before a cell such as =1+1."
)
TAKES_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}


def read_overrides(context: typer.Context) -> dict[str, Any]:
    """Return the config overrides of a command that is registered with `TAKES_OVERRIDES`."""
    # A project variable cannot start with dashes, so `section.key=value` is an override too.
    return parse_config_overrides(
        [f"--{word}" if re.match(r"\w+(\.[\w-]+)+=", word) else word for word in context.args]
    )
