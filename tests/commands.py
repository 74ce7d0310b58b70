"""Running `spacy rnng` in the test's own process, and the settings of a small model."""

import spacy
import tiny
from typer.testing import CliRunner

from spacy_rnng.cli import app
from spacy_rnng.training.run import Run

CONFIG = tiny.ROOT / "configs" / "default.cfg"
MODEL = "components.rnng_parser.model"
SMALL = {
    "components.rnng_parser.training_precision": "float32",
    f"{MODEL}.tok2vec.width": 64,
    f"{MODEL}.tok2vec.depth": 1,
    f"{MODEL}.tok2vec.word_width": 24,
    f"{MODEL}.tok2vec.affix_width": 8,
    f"{MODEL}.tok2vec.affix_rows": 1000,
    f"{MODEL}.discriminative.width": 32,
    f"{MODEL}.discriminative.summary_width": 64,
    f"{MODEL}.generative.width": 32,
    f"{MODEL}.generative.summary_width": 32,
    f"{MODEL}.generative.layers": 1,
}


def flags(overrides):
    return [str(item) for name, value in overrides.items() for item in (f"--{name}", value)]


def rnng(*arguments, status=0, input=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def started_run(part, corpus, folder, overrides=None, gpu_id=-1):
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    config = spacy.util.load_config(CONFIG, SMALL | paths | (overrides or {}))
    run = Run(config, part, folder, overwrite=False)
    run.start(gpu_id=gpu_id)
    return run


def train_arguments(part, corpus, output, *extra, epochs):
    schedule = {"epochs": epochs, "learn_rate": 0.01, "dropout": 0.1, "variation": 0}
    overrides = {f"schedule.{part}.{name}": value for name, value in schedule.items()}
    overrides.pop("schedule.generative.variation", None)
    overrides |= SMALL | {"paths.train": corpus, "paths.dev": corpus}
    return ["train", CONFIG, "--part", part, "--output", output, *flags(overrides), *extra]


def train(part, corpus, output, *extra, epochs=1, status=0):
    return rnng(*train_arguments(part, corpus, output, *extra, epochs=epochs), status=status)


def train_both(corpus, folder, *epochs):
    models = [folder / part / "model" for part in ("discriminative", "generative")]
    for model, count in zip(models, epochs):
        train(model.parent.name, corpus, model.parent, epochs=count)
    rnng("assemble", *models, "--output", folder / "pipeline")
    return folder
