"""A small pipeline that is trained on the sample once, for every test that needs one."""

import os

import pytest
import spacy
import tiny
from commands import rnng, train
from filelock import FileLock

from spacy_rnng.pipeline.corpus import write_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "train.spacy"
    write_corpus(tiny.sample_trees(), path)
    return path


@pytest.fixture(scope="session")
def trained(corpus, tmp_path_factory):
    """A folder with `discriminative/model`, `generative/model` and `pipeline`."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "trained"
    # The test processes share the work. A part that is finished is not trained again.
    parts = [("discriminative", 30), ("generative", 16)]
    for part, epochs in parts[:: -1 if os.environ.get("PYTEST_XDIST_WORKER") == "gw1" else 1]:
        with FileLock(f"{folder}.{part}.lock"):
            train(part, corpus, folder / part, epochs=epochs)
    with FileLock(f"{folder}.lock"):
        models = [folder / part / "model" for part, _ in parts]
        rnng("assemble", *models, "--output", folder / "pipeline")
    return folder


@pytest.fixture(scope="session")
def bundled():
    """The pipeline of a new user, by inference."""
    pipelines = {inference: spacy.blank("en") for inference in ("sampling", "greedy", "beam")}
    pipelines["beam"].add_pipe("rnng_parser", config={"inference": "beam", "partial_trees": 2})
    pipelines["sampling"].add_pipe("rnng_parser")
    pipelines["greedy"].add_pipe("rnng_parser", config={"inference": "greedy"})
    return pipelines
