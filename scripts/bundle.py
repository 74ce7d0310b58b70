"""Copy a trained pipeline's weights into the package, in float16."""

import typer

from spacy_rnng import InputError
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.pipeline.factory import DEFAULT_MODEL
from spacy_rnng.pipeline.loading import find_parser, load_pipeline
from spacy_rnng.pipeline.models import bundle
from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.pipeline.models.shim import ADDITIONS
from spacy_rnng.pipeline.shipped import DEFAULT, find_shipped, folder_of


@reporting_errors()
def main(pipeline: str, name: str = typer.Option(DEFAULT, help="The model to replace.")) -> None:
    shipped, nlp = find_shipped(name), load_pipeline(pipeline)
    component, parser = find_parser(nlp)
    networks, blocks = shims(parser.model), nlp.get_pipe_config(component)["model"]
    if nlp.lang != bundle.LANGUAGE or not set(shipped.parts) <= set(networks):
        raise InputError(f"{name} must be English, and have {', '.join(shipped.parts)}.")
    if {networks[part].settings.get("name") for part in shipped.parts} - {None} != {
        shipped.base_model
    } - {None}:
        raise InputError(f"{name} must be over {shipped.base_model or 'no pretrained model'}.")
    for part in shipped.parts if name == DEFAULT else ():
        if (
            blocks[part] | {key: 0 for key in ADDITIONS if key in blocks[part]}
            != DEFAULT_MODEL[part]
        ):
            raise InputError(f"{name} must have the DEFAULT_MODEL of factory.py.")
    bundle.write(parser.model, folder_of(name), shipped.parts)
    size = sum(file.stat().st_size for file in folder_of(name).glob("*.safetensors"))
    print(f"Wrote {size / 1e6:.1f} MB to {folder_of(name)}. Update the model card there.")


if __name__ == "__main__":
    typer.run(main)
