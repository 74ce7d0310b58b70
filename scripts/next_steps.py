"""The last step of the `train` workflow: say how to go on."""

import shlex

import typer


def main(treebank: str, pipeline: str) -> None:
    print(
        "The pipeline is ready.\n\n"
        f"    nlp = spacy.load({pipeline!r})\n"
        f"    spacy rnng parse assets/demo.txt --model {shlex.quote(pipeline)}\n"
    )
    if treebank == "sample":
        print(
            "It has seen only 200 model-labelled sample trees, so it cannot parse real text.\n"
            "To train on MASC, or on trees of your own (see docs/training.md):\n\n"
            "    spacy project run train . --vars.treebank masc\n"
            "    spacy project run train . --vars.treebank mine --vars.source path/to/trees\n"
        )


if __name__ == "__main__":
    typer.run(main)
