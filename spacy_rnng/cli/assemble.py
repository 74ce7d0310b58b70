"""`spacy rnng assemble`: one pipeline from two trained models."""

from pathlib import Path

import typer

from ..errors import InputError
from ..pipeline.loading import load_pipeline
from ._options import EXISTING, Existing
from ._support import reporting_errors


@reporting_errors()
def assemble(
    discriminative: str = typer.Argument(..., help="The pipeline to take all else from."),
    generative: str = typer.Argument(..., help="The pipeline to take the generative model from."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder to write."),
    existing: Existing = EXISTING,
) -> None:
    """Join a discriminative and a generative model in one pipeline."""
    from ..training import assembly, outputs

    stored = outputs.stored_runs(output)
    nlp = assembly.join(load_pipeline(discriminative), load_pipeline(generative))
    runs = nlp.meta[outputs.RUNS]
    if stored is not None and existing is Existing.keep:
        if stored != runs or not all(runs.values()):
            raise InputError(
                f"{output} holds another pipeline. Choose another --output, "
                "or pass --existing replace (in the project: --vars.existing replace)."
            )
        typer.echo(f"{output} already holds these two models.")
        return
    outputs.save_pipeline(nlp, output)
    typer.echo(f"Saved the pipeline. Load it with spacy.load({str(output)!r}).")
