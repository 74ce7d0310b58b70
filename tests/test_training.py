"""`spacy rnng train` and `assemble`: learning, resuming, and keeping finished work."""

import json
import shutil
import subprocess
import sys
import time

import numpy as np
import pytest
import spacy
import tiny
import torch
from commands import MODEL, rnng, started_run, train, train_arguments

from spacy_rnng.doc.records import doc_from_words, read_trees
from spacy_rnng.pipeline.corpus import write_corpus
from spacy_rnng.pipeline.models.shim import NetworkShim
from spacy_rnng.training import checkpoint, objectives, run


def weights(run):
    return (run / "model" / "rnng_parser" / "model").read_bytes()


def parse_sample(nlp):
    docs = nlp.pipe(doc_from_words(nlp.vocab, tree.words) for tree in tiny.sample_trees()[:40])
    return [(read_trees(doc), doc._.lm_score, doc._.attention_heads) for doc in docs]


@pytest.mark.slow
def test_a_model_from_the_config_overfits_the_sample(fitted, corpus):
    model = fitted / "pipeline"
    for inference in ("greedy", "sampling"):
        options = ["--model", model, "--inference", inference, "--json"]
        scores = json.loads(rnng("evaluate", corpus, *options).stdout)
        assert scores["brackets_f"] > 0.97 and scores["rnng_tag_acc"] > 0.98
        assert inference == "greedy" or scores["perplexity"] < 100


def test_saving_and_loading_changes_no_result(trained, tmp_path):
    nlp = spacy.load(trained / "pipeline")
    expected = parse_sample(nlp)
    nlp.to_disk(tmp_path)
    assert parse_sample(spacy.load(tmp_path)) == expected
    blank = spacy.util.load_model_from_config(nlp.config)
    assert parse_sample(blank.from_bytes(nlp.to_bytes())) == expected


@pytest.mark.parametrize("part", ["discriminative", "generative"])
@pytest.mark.slow
def test_a_killed_run_resumes_to_the_very_same_weights(part, corpus, tmp_path):
    train(part, corpus, tmp_path / "whole", epochs=4)
    arguments = train_arguments(part, corpus, tmp_path / "cut", "--checkpoint-seconds", 0, epochs=4)
    saved = tmp_path / "cut" / "checkpoint.safetensors"
    with subprocess.Popen([sys.executable, "-m", "spacy", "rnng", *map(str, arguments)]) as process:
        while process.poll() is None:
            progress = checkpoint.read_progress(saved) if saved.exists() else None
            if progress and progress.epoch and progress.batch:
                process.kill()
            time.sleep(0.01)
    assert not (tmp_path / "cut" / "model").exists()
    assert "Resuming" in rnng(*arguments).output
    assert weights(tmp_path / "cut") == weights(tmp_path / "whole")
    assert [path.name for path in (tmp_path / "cut").iterdir()] == ["model"]


def test_a_batch_in_parts_teaches_what_it_does_whole(corpus, monkeypatch, tmp_path):
    def gradient(part_words):
        monkeypatch.setattr(objectives, "_PART_WORDS", part_words)
        training = started_run("generative", corpus, tmp_path)
        network = training.objective._layer.shims[0].network
        # Nothing is then dropped at random, and the step leaves the gradient to be read.
        monkeypatch.setattr(network, "train", lambda mode=True: network)
        monkeypatch.setattr(NetworkShim, "finish_update", lambda *_: None)
        read = training.objective.read(np.arange(20))
        loss = training.update(read)["loss"]
        return len(read[0]), loss, [weight.grad for weight in network.parameters()]

    (one, *whole), (several, *in_parts) = gradient(10_000), gradient(50)
    assert one == 1 and several > 2
    torch.testing.assert_close(in_parts, whole, rtol=1e-3, atol=1e-5)


@pytest.fixture
def readers(monkeypatch):
    """Have two forks read the batches, as they do for a GPU."""
    read_ahead = run.read_ahead
    return lambda: monkeypatch.setattr(run, "read_ahead", lambda *a: read_ahead(*a[:2], 2))


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux reads in forks.")
@pytest.mark.parametrize("part", ["discriminative", "generative"])
def test_reading_ahead_changes_no_weight(part, corpus, tmp_path, readers):
    train(part, corpus, tmp_path / "alone")
    readers()
    train(part, corpus, tmp_path / "ahead")
    assert weights(tmp_path / "ahead") == weights(tmp_path / "alone")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux reads in forks.")
def test_a_mistake_that_a_reader_finds_is_told_plainly(corpus, tmp_path, readers):
    readers()
    guide = ["--components.rnng_parser.guided_heads", "treebank"]
    output = train("generative", corpus, tmp_path, *guide, status=1).output
    assert "a training tree has no heads" in output and "Traceback" not in output


@pytest.mark.slow
def test_a_finished_model_is_replaced_only_on_request(corpus, tmp_path):
    train("generative", corpus, tmp_path)
    finished = weights(tmp_path)
    assert "already trained" in train("generative", corpus, tmp_path).output
    assert "--existing replace" in train("generative", corpus, tmp_path, epochs=2, status=1).output
    assert weights(tmp_path) == finished
    train("generative", corpus, tmp_path, "--existing", "replace", epochs=2)
    assert weights(tmp_path) != finished


def test_either_model_can_be_swapped_for_another(trained, corpus, tmp_path):
    train("generative", corpus, tmp_path / "run", f"--{MODEL}.generative.composition", "bilstm")
    pipeline = shutil.copytree(trained / "pipeline", tmp_path / "pipeline")
    arguments = ["assemble", pipeline, tmp_path / "run" / "model", "--output", pipeline]
    assert "holds another pipeline" in rnng(*arguments, status=1).output
    rnng(*arguments, "--existing", "replace")
    doc = spacy.load(pipeline)("The dog sleeps.")
    assert doc._.lm_score < 0 and doc._.attention_heads is None


def test_a_label_seen_only_in_dev_is_a_miss(corpus, tmp_path):
    (tmp_path / "dev.mrg").write_text("(NEW (OTHER (ZZ word)) (. .))\n(S (VP (VB Go)))")
    rnng("convert", tmp_path / "dev.mrg", "--output", tmp_path / "dev.spacy")
    for part in ("generative", "discriminative"):
        output = train(part, corpus, tmp_path / part, "--paths.dev", tmp_path / "dev.spacy").output
        assert ("left out of the dev loss: 1 of 2" in output) == (part == "generative")
    options = ["--model", tmp_path / "discriminative" / "model", "--inference", "greedy", "--json"]
    scores = json.loads(rnng("evaluate", tmp_path / "dev.mrg", *options).stdout)
    assert scores["brackets_per_type"]["NEW"]["r"] == 0


def test_one_word_trees_and_several_roots_are_trainable(tmp_path):
    (tmp_path / "a.mrg").write_text("(TOP (PU 。))\n( (S (VP (VB Go))) (FRAG (NN x)) )", "utf-8")
    rnng("convert", tmp_path / "a.mrg", "--output", tmp_path / "a.spacy")
    for part in ("generative", "discriminative"):
        assert "Saved epoch" in train(part, tmp_path / "a.spacy", tmp_path / part).output


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--paths.dev", "missing.spacy"], "missing.spacy"),
        (["--schedule.generative.epochs", "0"], "[schedule.generative]"),
        ([f"--{MODEL}.generative.composition", "sum"], "Unknown composition"),
        ([f"--{MODEL}.generative.stack", "false"], "at least one of"),
    ],
)
def test_a_mistake_is_named_before_training(corpus, tmp_path, extra, message):
    assert message in train("generative", corpus, tmp_path / "run", *extra, status=1).output
    assert not (tmp_path / "run").exists()


def test_models_with_different_labels_are_not_joined(trained, tmp_path):
    write_corpus(tiny.sample_trees()[:2], tmp_path / "few.spacy")
    train("generative", tmp_path / "few.spacy", tmp_path / "run")
    models = [trained / "pipeline", tmp_path / "run" / "model"]
    assert "same phrase labels" in rnng("assemble", *models, "-o", tmp_path / "x", status=1).output


@pytest.mark.slow
def test_in_order_is_a_config_value_that_every_search_follows(trained, corpus, tmp_path):
    models = [tmp_path / part / "model" for part in ("discriminative", "generative")]
    for model in models:
        train(model.parent.name, corpus, model.parent, "--system.transitions", "in-order")
    rnng("assemble", *models, "--output", tmp_path / "pipeline")
    for inference in ("greedy", "sampling", "beam"):
        settings = {"inference": inference, "beam_size": 10, "samples": 4}
        nlp = spacy.load(tmp_path / "pipeline", config={"components": {"rnng_parser": settings}})
        assert nlp("Birds sing.")._.trees[0].leaves() == ["Birds", "sing", "."]
    networks = nlp.get_pipe("rnng_parser").networks()
    assert {network.controller.system.name for network in networks} == {"in-order"}
    mixed = rnng("assemble", trained / "pipeline", models[1], "-o", tmp_path / "mixed", status=1)
    assert "same transitions" in mixed.stderr


def test_a_language_keeps_its_own_tokenizer(corpus, tmp_path):
    train("generative", corpus, tmp_path, "--nlp.lang", "zh")
    assert "ChineseTokenizer" in (tmp_path / "model" / "config.cfg").read_text("utf-8")
