"""A small pipeline that is trained on the sample once, for every test that needs one."""

import pytest
import spacy
import tiny
from commands import train_both

from spacy_rnng.pipeline.corpus import write_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "train.spacy"
    write_corpus(tiny.sample_trees(), path)
    return path


@pytest.fixture(scope="session")
def trained(corpus, tmp_path_factory):
    """A folder with `discriminative/model`, `generative/model` and `pipeline`, barely trained."""
    return train_both(corpus, tmp_path_factory.mktemp("trained"), 2, 1)


@pytest.fixture(scope="session")
def bundled():
    """The pipeline of a new user, by inference."""
    pipelines = {inference: spacy.blank("en") for inference in ("sampling", "greedy", "beam")}
    pipelines["beam"].add_pipe("rnng_parser", config={"inference": "beam", "partial_trees": 2})
    pipelines["sampling"].add_pipe("rnng_parser")
    pipelines["greedy"].add_pipe("rnng_parser", config={"inference": "greedy"})
    return pipelines


@pytest.fixture(scope="session")
def fitted(corpus, tmp_path_factory):
    """Like `trained`, but it knows the sample by heart. Only slow tests can afford it."""
    return train_both(corpus, tmp_path_factory.mktemp("fitted"), 30, 16)
