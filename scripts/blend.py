"""Move a fine-tuned pipeline's weights part of the way back to those that it started from.

That recovers much of what it forgot, and keeps most of what it learned (Wortsman et al. 2022).
"""

from pathlib import Path

import torch
import typer

from spacy_rnng import InputError
from spacy_rnng.cli._options import Existing
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.pipeline.loading import BUNDLED, find_parser, load_pipeline
from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.pipeline.models.starting_weights import read_start
from spacy_rnng.training.outputs import save_pipeline, stored_runs


@reporting_errors()
def main(
    pipeline: str,
    output: Path,
    start: str = BUNDLED,
    back: float = typer.Option(0.4, min=0, max=1, help="The share of the way."),
    existing: Existing = Existing.keep,
) -> None:
    if stored_runs(output) is not None and existing is Existing.keep:
        raise InputError(
            f"{output} holds a pipeline. Choose another folder, "
            "or pass --existing replace (in the project: --vars.existing replace)."
        )
    nlp = load_pipeline(pipeline)
    before = read_start(start, nlp.lang)
    with torch.no_grad():
        for part, shim in shims(find_parser(nlp)[1].model).items():
            new = dict(shim.network.named_parameters())
            old = before[part].tensors if part in before else {}
            # New labels would have moved the rows that follow the old ones.
            labels = [own.get("labels") for own in (shim.inventory, before[part].inventory) if old]
            if not old or labels[0] != labels[1] or before[part].differences(shim.settings):
                raise InputError(f"The {part} network needs the labels and sizes of {start}'s.")
            for name, weights in old.items():
                new[name][tuple(map(slice, weights.shape))].lerp_(weights.float(), back)
    save_pipeline(nlp, output)


if __name__ == "__main__":
    typer.run(main)
