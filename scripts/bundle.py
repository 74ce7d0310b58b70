"""Copy a trained pipeline's weights into the package, in float16."""

import typer

from spacy_rnng import InputError
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.pipeline.factory import DEFAULT_MODEL
from spacy_rnng.pipeline.loading import find_parser, load_pipeline
from spacy_rnng.pipeline.models import bundle


@reporting_errors()
def main(pipeline: str) -> None:
    nlp = load_pipeline(pipeline)
    name, parser = find_parser(nlp)
    if nlp.lang != bundle.LANGUAGE or nlp.get_pipe_config(name)["model"] != DEFAULT_MODEL:
        raise InputError("The bundle must be English, with the DEFAULT_MODEL of factory.py.")
    bundle.write(parser.model, bundle.FOLDER)
    size = sum(file.stat().st_size for file in bundle.FOLDER.glob("*.safetensors"))
    print(f"Wrote {size / 1e6:.1f} MB to {bundle.FOLDER}. Update the model card there.")


if __name__ == "__main__":
    typer.run(main)
