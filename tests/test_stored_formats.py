"""The second promise: what a release stored opens whole, and unfinished work resumes."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
import srsly
import tiny
from engines import engine
from released import stored, stored_182ea27
from released.reading import (
    EXPECTED_182EA27,
    assert_parses_as_it_did,
    read_docs,
    roughly,
    with_todays_counts,
    without_new_fields,
)

from spacy_rnng.pipeline.corpus import TreeCorpus
from spacy_rnng.trees.treebank import read_treebank

EXPECTED = json.loads((stored.STORED / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def reference_path():
    """These models are so unsure that the compiled engine's rounding would change their samples."""
    with engine("off"):
        yield


def read_doc(name):
    (doc,) = read_docs(stored.STORED / f"{name}.spacy")
    return doc


@pytest.fixture
def copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stored.STORED, tmp_path / "stored"))


@pytest.fixture
def later_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(stored_182ea27.STORED, tmp_path / "stored"))


@pytest.mark.parametrize("inference", stored.INFERENCES)
def test_a_stored_doc_gives_what_it_gave(inference):
    found = stored.values(read_doc(inference))
    assert without_new_fields(found, EXPECTED[inference]) == EXPECTED[inference]


@pytest.mark.parametrize("inference", stored.INFERENCES)
def test_a_stored_pipeline_parses_as_it_did(inference):
    # c0c601b chose among the beam's trees by the generative model alone.
    settings = {"rnng_parser": {"proposal_weight": 0.0} if inference == "beam" else {}}
    doc = stored.load(inference)(stored.TEXT, component_cfg=settings)
    expected = with_todays_counts(EXPECTED[inference], doc)
    assert without_new_fields(stored.values(doc), expected) == roughly(expected)


def test_a_stored_sentiment_pipeline_and_its_doc_give_what_they_gave():
    assert stored.sentiments(read_doc("sentiment")) == EXPECTED["sentiment"]
    doc = stored.load_sentiment()(stored.TEXT)
    assert stored.sentiments(doc) == roughly(EXPECTED["sentiment"])


def test_a_stored_corpus_holds_its_trees():
    trees = list(read_treebank([stored.STORED / "corpus.mrg"]))
    assert list(TreeCorpus(stored.STORED / "corpus.spacy")) == trees and len(trees) == 30


@pytest.mark.parametrize("part", ["discriminative", "generative"])
def test_a_stored_run_ends_as_if_it_had_never_stopped(part, copy):
    assert "Resuming" in stored.train(part, f"run-{part}")
    assert stored.epochs(f"run-{part}") == roughly(EXPECTED[part])


@pytest.mark.parametrize("folder", ["copy", "later_copy"])
def test_a_stored_job_keeps_its_chunks_and_parses_the_rest(folder, request):
    request.getfixturevalue(folder)
    for part in Path("job.jsonl.parts").iterdir():
        part.write_text(part.read_text().replace('{"id"', '{"old": true, "id"'))
    stored.parse("job.jsonl")
    found = list(srsly.read_jsonl("job.jsonl"))
    assert [row.pop("old", False) for row in found] == [True] * 4 + [False] * 2
    assert all(row["fluency"] for row in found[4:])
    expected = srsly.read_json("expected.json")["job"]
    assert without_new_fields(found, expected) == roughly(expected)


@pytest.mark.parametrize("folder", ["copy", "later_copy"])
def test_stored_labelling_keeps_its_shards_and_parses_the_rest(folder, request):
    request.getfixturevalue(folder)
    assert "3 shards, of which 1 are left" in stored.label("labelled")
    texts = [" ".join(tree.words).replace(" .", ".") for tree in TreeCorpus("labelled")]
    assert texts == stored.LINES


@pytest.mark.parametrize("commit", stored_182ea27.VERSION_2)
def test_a_version_2_network_predicts_its_function_tags_and_traces(commit):
    folder, text = stored_182ea27.VERSION_2[commit], stored_182ea27.TEXT
    expected = srsly.read_json(folder / "expected.json")
    greedy, sampled = (
        stored_182ea27.load(folder / "pipeline", name)(text) for name in ("greedy", "sampling")
    )
    assert [sentence._.full_tree.pformat(1000) for sentence in greedy.sents] == expected["trees"]
    assert [sentence._.lm_score for sentence in sampled.sents] == roughly(expected["scores"])


@pytest.mark.parametrize("name", EXPECTED_182EA27["docs"])
def test_docs_with_traces_or_from_a_pretrained_model_give_what_they_gave(name):
    docs = read_docs(stored_182ea27.STORED / f"{name}.spacy")
    found, expected = list(map(stored_182ea27.values, docs)), EXPECTED_182EA27["docs"][name]
    assert without_new_fields(found, expected) == expected


def test_a_version_3_pipeline_parses_as_it_did():
    assert_parses_as_it_did("pipeline")


def test_a_stored_corpus_holds_its_function_tags_and_traces(tmp_path):
    (tmp_path / "trees.mrg").write_text(stored_182ea27.TREES * 8)
    trees = list(TreeCorpus(stored_182ea27.STORED / "annotated.spacy"))
    assert trees == list(read_treebank([tmp_path / "trees.mrg"]))
    assert trees[0].functions[1] == ("SBJ",) and len(trees[1].empties) == 2


def test_a_stored_segmenter_finds_the_same_words():
    doc = spacy.load(stored_182ea27.STORED / "segmenter")(stored_182ea27.UNSPACED)
    assert [token.text for token in doc] == EXPECTED_182EA27["segmenter"]


@pytest.mark.parametrize("run", ["discriminative", "generative"])
def test_a_run_with_a_span_scorer_or_guided_heads_resumes_under_todays_config(run, later_copy):
    shutil.copy(tiny.ROOT / "configs" / "default.cfg", ".")
    assert "Resuming" in stored_182ea27.train(run, f"run-{run}")
    assert stored.epochs(f"run-{run}") == roughly(EXPECTED_182EA27["runs"][run])


#: The configs whose values have changed since, so that a run of theirs is another run.
RETUNED = {
    "chinese-sinica-transformer.cfg",
    "distill.cfg",
    "en_lm.cfg",
    "en_sm.cfg",
    "en_trf.cfg",
    "language-model.cfg",
}


@pytest.mark.parametrize("config", sorted(EXPECTED_182EA27["fingerprints"].keys() - RETUNED))
def test_a_config_recognises_the_runs_of_its_released_namesake(config, tmp_path):
    corpus, model = stored_182ea27.STORED / "corpus.spacy", tmp_path / "model"
    model.mkdir()
    (model / "config.cfg").touch()
    for part, fingerprint in EXPECTED_182EA27["fingerprints"][config].items():
        srsly.write_json(model / "meta.json", {"rnng_runs": {part: fingerprint}})
        options = ["--part", part, "-o", tmp_path, "--paths.train", corpus, "--paths.dev", corpus]
        assert "already trained" in stored.rnng("train", tiny.ROOT / "configs" / config, *options)
