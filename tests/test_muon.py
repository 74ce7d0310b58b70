"""The optimizer `spacy_rnng.Muon.v1`."""

import pytest
import torch
from commands import MODEL, started_run
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.pipeline.models.muon import direction

MUON = "spacy_rnng.Muon.v1"


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.integers(2, 60), st.integers(2, 60), st.sampled_from([1, 4]), st.integers(-6, 3))
def test_each_block_steps_about_equally_far_in_all_its_directions(rows, columns, blocks, power):
    torch.manual_seed(0)
    rank = min(rows, columns)
    pairs = [
        [torch.linalg.qr(torch.randn(size, rank)).Q for size in (rows, columns)]
        for _ in range(blocks)
    ]
    values = torch.logspace(power - 1, power, rank)
    gradient = torch.cat([(u * values / 5**i) @ v.t() for i, (u, v) in enumerate(pairs)], 1)
    change = direction(gradient, torch.zeros_like(gradient), blocks)
    for (u, v), block in zip(pairs, change.chunk(blocks, 1)):
        along = (u.t() @ block @ v).diagonal() / (0.2 * max(rows, columns) ** 0.5)
        assert along.min() > 0.6 and along.max() < 1.3


def test_a_gradient_of_zeros_moves_nothing():
    assert not direction(torch.zeros(4, 8), torch.zeros(4, 8), 2).any()


def started(corpus, folder):
    overrides = {f"{MODEL}.generative.{name}": 96 for name in ("width", "summary_width")}
    overrides |= {"schedule.generative.epochs": 1, "training.optimizer.@optimizers": MUON}
    overrides |= {"schedule.generative.learn_rate": 0.02}
    return started_run("generative", corpus, folder, overrides)


def network(run):
    return shims(run.nlp.get_pipe("rnng_parser").model)["generative"].stored(whole=True)


@pytest.fixture(scope="module")
def whole(corpus, tmp_path_factory):
    run = started(corpus, tmp_path_factory.mktemp("whole"))
    list(run.epoch(checkpoint_seconds=1000))
    return run


def test_it_learns_and_leaves_embeddings_and_narrow_layers_to_adam(whole, corpus, tmp_path):
    untrained = started(corpus, tmp_path)
    before = untrained.objective.evaluate(untrained.dev)["dev loss"]
    assert whole.progress.rows[0]["dev loss"] < 0.8 * before
    by_muon = {name for _, name in whole.optimizer.mom1.keys() - whole.optimizer.mom2.keys()}
    assert "controller.stack.layers.0.weight" in by_muon
    assert not by_muon & {"word_model.words", "controller.actions.weight"}


def test_a_run_resumes_to_the_very_same_weights(whole, corpus, tmp_path):
    steps = started(corpus, tmp_path).epoch(checkpoint_seconds=0)
    next(steps), next(steps)
    resumed = started(corpus, tmp_path)
    assert resumed.is_resumed
    list(resumed.epoch(checkpoint_seconds=1000))
    assert network(resumed).equals(network(whole))
