"""The CUDA path against the CPU's. These skip without a device."""

import copy
import subprocess
import sys

import pytest
import spacy
import tiny
import torch
from commands import started_run, train_arguments
from thinc.api import has_cupy

from spacy_rnng.pipeline.loading import load_pipeline
from spacy_rnng.search.batching import Sentence
from spacy_rnng.search.parsing import parse_sentences
from spacy_rnng.search.settings import SearchSettings

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no CUDA device.")
TREES = tiny.sample_trees()[:8]
WORDS = [word for tree in TREES for word in tree.words]
LENGTHS = [len(tree.words) for tree in TREES]


def on_both(composition):
    system, shape = tiny.sample_system(), tiny.settings(composition, buffer=True, history=True)
    models = [tiny.encoder(), tiny.discriminative(system, shape), tiny.generative(system, shape)]
    return models, [model.cuda() for model in copy.deepcopy(models)]


@pytest.mark.parametrize("composition", ["attention", "bilstm", "ends"])
def test_gradients_match_the_cpu(composition):
    found = []
    for encoder, q, p in on_both(composition):
        (q.loss(TREES, encoder(WORDS, LENGTHS)) + p.loss(TREES)).backward()
        found.append([w.grad for model in (encoder, q, p) for w in model.parameters()])
    torch.testing.assert_close(*found, rtol=1e-2, atol=1e-3, check_device=False)


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_searches_match_the_cpu(inference):
    search_settings = SearchSettings(
        inference, 5, flattening=0.8, proposal_weight=0.5, seed=0, attention=True
    )
    sentences = [Sentence(tree.words, tree.words) for tree in TREES]
    with torch.no_grad():
        found = [
            parse_sentences(search_settings, q, p, sentences, e(WORDS, LENGTHS))
            for e, q, p in on_both("attention")
        ]
    for cpu, cuda in zip(*found):
        assert cpu.tree == cuda.tree and cpu.lm_score == pytest.approx(cuda.lm_score, abs=1e-2)


@pytest.mark.skipif(not has_cupy, reason="spaCy needs CuPy for a GPU.")
def test_gpu_id_trains_and_parses(corpus, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "spacy", "rnng", *map(str, arguments), "--gpu-id", "0"]
        return subprocess.check_output(command, input=b"Birds sing.")

    for part in ("discriminative", "generative"):
        assert b"Saved epoch" in run(*train_arguments(part, corpus, tmp_path / part, epochs=2))
    model = tmp_path / "discriminative" / "model"
    assert b" Birds)" in run("parse", "-", "--model", model, "--inference", "greedy")


@pytest.fixture
def gpu():
    if not has_cupy:
        pytest.skip("spaCy needs CuPy for a GPU.")
    yield 0
    spacy.require_cpu()


@pytest.mark.parametrize("part", ["discriminative", "generative"])
def test_a_run_resumes(part, gpu, corpus, tmp_path):
    def started(folder):
        return started_run(part, corpus, folder, gpu_id=gpu)

    list((whole := started(tmp_path / "whole")).epoch(checkpoint_seconds=1000))
    next(started(tmp_path / "cut").epoch(checkpoint_seconds=0))
    resumed = started(tmp_path / "cut")
    assert resumed.is_resumed
    list(resumed.epoch(checkpoint_seconds=1000))
    assert resumed.progress.rows[0]["loss"] == pytest.approx(whole.progress.rows[0]["loss"], 1e-3)


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_en_sm_parses_as_on_the_cpu(inference, gpu):
    text = "The old sailor said that the ferry would leave before dawn. What did you buy?"
    cpu, cuda = (load_pipeline(None, id_, inference=inference)(text) for id_ in (-1, gpu))
    assert cuda._.trees == cpu._.trees
    if inference != "greedy":
        assert cuda._.lm_score == pytest.approx(cpu._.lm_score, abs=0.1)
