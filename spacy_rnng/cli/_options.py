"""Options that several commands take, and the pipeline that they name."""

import re
from enum import Enum
from typing import Any

import spacy
import typer
from spacy.cli._util import parse_config_overrides
from spacy.language import Language

from ..errors import InputError
from ..pipeline.loading import configure, load
from ..trees.presets import PRESETS


class Existing(Enum):
    keep = "keep"
    replace = "replace"


EXISTING = typer.Option("keep", help="What to do with a different model in the output.")
GPU_ID = typer.Option(-1, "--gpu-id", "-g", help="The GPU's number, or -1 for the CPU.")
OUTPUT = typer.Option(None, "--output", "-o", help="The file to write. Default: standard output.")
MODEL = typer.Option(None, help="A pipeline's folder or package. Default: the bundled model.")
INFERENCE = typer.Option(None, help="sampling, greedy or beam. Default: the pipeline's setting.")
SAMPLES = typer.Option(None, help="Samples for each sentence. Default: the pipeline's setting.")
BEAM_SIZE = typer.Option(None, help="Hypotheses kept between words. Usually 100.")
WORD_BEAM_SIZE = typer.Option(None, help="Hypotheses kept from word to word. Usually 10.")
FAST_TRACK = typer.Option(None, help="Hypotheses that may always generate the word. Usually 1.")
LOOK_AHEAD = typer.Option(None, help="Drop what cannot reach the word beam. Usually on.")
PRESET = typer.Option("penn", help=f"A treebank's conventions: {', '.join(PRESETS)}.")
ENCODING = typer.Option("utf-8", help="The input's encoding.")
TAKES_OVERRIDES = {"allow_extra_args": True, "ignore_unknown_options": True}


def read_overrides(context: typer.Context) -> dict[str, Any]:
    """The config overrides of a command that is registered with `TAKES_OVERRIDES`."""
    # A project variable cannot start with dashes, so `section.key=value` is an override too.
    return parse_config_overrides(
        [f"--{word}" if re.match(r"\w+(\.[\w-]+)+=", word) else word for word in context.args]
    )


def load_pipeline(model: str | None, gpu_id: int = -1, **settings: Any) -> Language:
    """The pipeline, with those of the search `settings` that are not `None`."""
    use_gpu(gpu_id)
    nlp = load(model)
    configure(nlp, **settings)
    return nlp


def use_gpu(gpu_id: int) -> None:
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except (ValueError, RuntimeError) as error:
            raise InputError(f"Cannot use GPU {gpu_id}: {error}") from None
