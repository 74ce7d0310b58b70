"""A teacher's trees and vectors on disk, and a student that learns from both."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from random import Random

import numpy as np
import pytest
import spacy
import tiny
import torch
from commands import CONFIG, SMALL, rnng, started_run, train
from hypothesis import given
from hypothesis import strategies as st

from spacy_rnng import InputError
from spacy_rnng.pipeline.corpus import TreeCorpus, count_corpus, write_corpus, write_indexed
from spacy_rnng.pipeline.models import tok2vec
from spacy_rnng.pipeline.packed_trees import Space
from spacy_rnng.training import labelling
from spacy_rnng.training.imitation import Imitation, Taught, align
from spacy_rnng.training.projection import Projection
from spacy_rnng.training.run import Run
from spacy_rnng.training.schedule import Schedule
from spacy_rnng.trees.counts import Counts
from spacy_rnng.trees.tree import Phrase, Tree
from spacy_rnng.trees.treebank import read_treebank
from spacy_rnng.trees.variation import join_hyphens, split_tokens, vary

CONSTRUCTIONS = tiny.ROOT / "assets" / "constructions"
WIDTH = 12


def flat(*words):
    tags = tuple("HYPH" if word == "-" else "." if word == "?" else "NN" for word in words)
    return Tree(words, tags, (Phrase("S", 0, len(words)),))


def label(trained, text, output, *options, status=0):
    arguments = ["--model", trained / "pipeline", "--inference", "greedy", "--shard-words", 600]
    return rnng("label", text, "-o", output, *arguments, *options, status=status)


def make_run(corpus, folder, extra, **schedule):
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus), "paths.extra": str(extra)}
    config = spacy.util.load_config(CONFIG, SMALL | paths)
    config["schedule"]["discriminative"] |= {"epochs": 1, "learn_rate": 0.01} | schedule
    return Run(config, "discriminative", folder, overwrite=False)


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.txt"
    path.write_text("\n\n".join(" ".join(tree.words) for tree in tiny.sample_trees()), "utf-8")
    return path


@pytest.fixture(scope="module")
def labelled(trained, text):
    label(trained, text, text.with_name("labelled"), "--vectors", WIDTH)
    return text.with_name("labelled")


@pytest.mark.parametrize("part", ["train", "test"])
def test_every_construction_reads_with_the_shipped_models_labels(part, bundled):
    files = sorted((CONSTRUCTIONS / part).glob("*.mrg"))
    trees = list(read_treebank(files, preset="masc"))
    assert len(trees) == sum(len(file.read_text("utf-8").splitlines()) for file in files) > 300
    counts = Counts(trees)
    assert set(counts.labels) <= set(bundled["greedy"].get_pipe("rnng_parser").labels)
    assert counts.functions["SBJ"] and counts.fillings


def test_no_held_out_construction_is_trained_on():
    train_words, test_words = (
        {tree.words for tree in read_treebank([CONSTRUCTIONS / part], preset="masc")}
        for part in ("train", "test")
    )
    assert not train_words & test_words


def test_an_index_gives_what_its_file_gives(tmp_path):
    trees = [*read_treebank([CONSTRUCTIONS / "test"], preset="masc"), flat("Größe", "猫")]
    write_corpus(trees, tmp_path / "plain.spacy")
    write_indexed(trees[:100], tmp_path / "shards" / "a.spacy")
    write_indexed(trees[100:], tmp_path / "shards" / "b.spacy")
    plain, indexed = TreeCorpus(tmp_path / "plain.spacy"), TreeCorpus(tmp_path / "shards")
    assert list(map(vars, indexed)) == list(map(vars, plain)) and list(indexed) == trees
    assert indexed.digest() == plain.digest() and indexed[-1] == trees[-1]
    assert (indexed.action_counts == plain.action_counts).all()
    assert vars(count_corpus(tmp_path / "shards")) == vars(Counts(trees))


def test_an_index_of_other_trees_is_not_used_and_a_damaged_one_is_named(tmp_path):
    write_indexed([flat("old")], tmp_path / "a.spacy")
    write_corpus([flat("new")], tmp_path / "a.spacy")
    assert list(TreeCorpus(tmp_path)) == [flat("new")]
    (tmp_path / "a.safetensors").write_bytes(b"cut")
    with pytest.raises(InputError, match=r"a\.safetensors is damaged"):
        TreeCorpus(tmp_path)


def test_each_word_has_the_teachers_vector_for_it(trained, labelled):
    encoder = spacy.load(trained / "pipeline").get_pipe("rnng_parser").model.get_ref("tok2vec")
    corpus, projection = TreeCorpus(labelled), Projection.read(labelled / labelling.PROJECTION)
    assert len(corpus.files) > 2
    for number in range(0, len(corpus), 7):
        file, place = corpus.locate(number)
        with torch.no_grad():
            vectors = tok2vec.encode(encoder, [list(map(tok2vec.normalise, file[place].words))])
        wanted = (vectors.numpy() - projection.mean) @ projection.matrix
        assert abs(file.vectors(place) / file.space.step - wanted.clip(-127, 127)).max() < 1


def test_a_projection_keeps_what_varies_most_whatever_the_units_sizes():
    random = np.random.default_rng(0)
    causes = random.normal(size=(2000, 3))
    sample = causes @ random.normal(size=(3, 20)) + 0.01 * random.normal(size=(2000, 20))
    sample[:, 0], sample[:, 1] = 1000 * random.normal(size=2000), 5
    projection = Projection.fit(sample := sample.astype("f"), 4)
    stored = projection.apply(sample) * projection.space.step
    assert stored.var(0).mean() == pytest.approx(1, abs=0.01)
    assert (np.linalg.lstsq(stored, causes - causes.mean(0), rcond=None)[1] / 2000 < 0.01).all()
    assert Projection.fit(sample[:1], 100).apply(sample[:1]).tolist() == [[0] * 20]


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_resumed_labelling_writes_the_same_vectors(trained, text, labelled, tmp_path, jobs):
    copy = shutil.copytree(labelled, tmp_path / "copy")
    for name in ("shard-00000.spacy", "shard-00001.spacy", "shard-00001.safetensors"):
        (copy / name).unlink()
    (copy / labelling.PROJECTION).unlink()
    assert "2 are left" in label(trained, text, copy, "--vectors", WIDTH, "--jobs", jobs).output
    found, wanted = TreeCorpus(copy), TreeCorpus(labelled)
    assert list(found) == list(wanted) and len({file.space for file in found.files}) == 1
    assert np.allclose(abs(found.files[1].vectors(3)), abs(wanted.files[1].vectors(3)), atol=0.2)


def test_other_vectors_replace_the_old_ones_only_on_request(trained, text, labelled, tmp_path):
    copy = shutil.copytree(labelled, tmp_path / "copy")
    assert "--vectors was 12, not 5" in label(trained, text, copy, "--vectors", 5, status=1).stderr
    label(trained, text, copy, "--vectors", 5, "--existing", "replace")
    assert {file.space.width for file in TreeCorpus(copy).files} == {5}
    assert "is left to parse" in label(trained, text, copy, "--skip", 10**6, status=1).stderr


def test_a_model_for_any_language_reads_with_the_tokenizer_that_is_named(trained, tmp_path):
    rnng(
        "package", trained / "pipeline", "--name", "xx_tiny", "-o", tmp_path / "xx", "--no-project"
    )
    manifest = tmp_path / "xx" / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"languages": ["xx"]}))
    (text := tmp_path / "a.txt").write_text("我们看见", "utf-8")
    rnng("label", text, "-o", tmp_path / "zh", "--model", tmp_path / "xx", "--lang", "zh")
    assert TreeCorpus(tmp_path / "zh")[0].words == tuple("我们看见")
    assert "--lang en" in label(trained, text, tmp_path / "de", "--lang", "de", status=1).stderr


def test_without_rescoring_the_generative_model_has_no_say(trained, text, tmp_path):
    options = ["--inference", "sampling", "--words", 300]
    label(trained, text, tmp_path / "both", *options)
    label(trained, text, tmp_path / "alone", *options, "--no-rescore")
    parser = trained / "discriminative" / "model"
    label(trained, text, tmp_path / "parser", *options, "--model", parser)
    both, alone, lacking = (list(TreeCorpus(tmp_path / n)) for n in ("both", "alone", "parser"))
    assert alone == lacking != both
    assert "--rescore" in label(trained, text, tmp_path / "alone", *options, status=1).output


def test_the_first_shard_is_an_even_sample():
    paragraphs = [f"{genre} text" for genre in "abbb" for _ in range(900)]
    paragraphs = [f"{text} {number}" for number, text in enumerate(paragraphs)]
    shards = labelling.in_shards(paragraphs, 1200, labelling.FORMAT_VERSION)
    assert 75 < Counter(text[0] for text in shards[0])["a"] < 125
    assert sorted(text for shard in shards for text in shard) == sorted(paragraphs)


@given(
    st.lists(st.sampled_from(["a", "A", "-", "Straße", "a/a", "?"]), min_size=1, max_size=9),
    st.integers(),
)
def test_a_varied_word_gets_its_original_vector_or_none(words, seed):
    tree = flat(*words)
    cased = vary(tree, Random(seed))
    assert align(cased.words, words) == [(place, place) for place in range(len(cased.words))]
    varied = split_tokens(join_hyphens(cased), lambda word: list(filter(None, word.partition("/"))))
    for ours, theirs in align(varied.words, words):
        before = "".join(varied.words[: ours + 1]), "".join(words[: theirs + 1])
        assert before[0].casefold() == before[1].casefold()


def test_words_after_a_joined_one_keep_their_vectors():
    assert align(["A", "well-known", "MAN"], ["a", "well", "-", "known", "man", "."]) == [
        (0, 0),
        (2, 4),
    ]


def test_the_gradient_is_that_of_the_weighted_mean_squared_error():
    random, space = np.random.default_rng(0), Space("teacher", 3, 1.0)
    targets, vectors = (random.normal(size=shape).astype("f") for shape in [(2, 3), (4, 5)])
    imitation = Imitation([space], 5, 4.0)
    imitation.layers["teacher"].set_param("W", weights := random.normal(size=(3, 5)).astype("f"))
    trees, taught = [flat("x", "y"), flat("a", "b")], [None, Taught(space, ["a", "b"], targets)]
    found = imitation.backprop(trees, taught, vectors)
    student = torch.tensor(vectors, requires_grad=True)
    error = ((student[2:] @ torch.tensor(weights).T - torch.tensor(targets)) ** 2).mean(1).sum()
    (4 * error).backward()
    assert found == pytest.approx(student.grad.numpy(), abs=1e-4)
    assert (imitation.error, imitation.words) == (pytest.approx(error.item()), 2)


def test_imitation_moves_the_encoder_and_resumes_exactly(corpus, labelled, tmp_path):
    def finish(run):
        run.start()
        for _ in run.epoch(checkpoint_seconds=99, report_words=700):
            pass
        run.finish()
        return (run.model_path / "rnng_parser" / "model").read_bytes()

    whole = make_run(corpus, tmp_path / "whole", labelled)
    weights, reports = finish(whole), whole.progress.reports
    assert reports[-1]["imitation"] < 0.8 * reports[0]["imitation"]
    assert 0 < reports[0]["epoch"] < reports[-1]["epoch"] < 1 and reports[-1]["dev F1"] > 0
    stored = spacy.load(whole.model_path).meta["rnng_reports"]["discriminative"]
    assert stored == list(map(pytest.approx, reports))

    cut = make_run(corpus, tmp_path / "cut", labelled)
    cut.start()
    for _ in zip(range(10), cut.epoch(checkpoint_seconds=0, report_words=700)):
        pass
    resumed = make_run(corpus, tmp_path / "cut", labelled)
    assert resumed.is_resumed and finish(resumed) == weights
    assert [row["loss"] for row in resumed.progress.reports] == [row["loss"] for row in reports]
    assert finish(make_run(corpus, tmp_path / "plain", labelled, imitation=0)) != weights


def test_a_run_resumes_after_the_model_that_it_started_from_has_gone(corpus, trained, tmp_path):
    start = shutil.copytree(trained / "pipeline", tmp_path / "start")
    stopped = started_run("generative", corpus, tmp_path / "run", {"paths.start": str(start)})
    next(steps := stopped.epoch(checkpoint_seconds=0))
    shutil.copytree(tmp_path / "run", tmp_path / "copy")
    shutil.rmtree(start)
    resumed = started_run("generative", corpus, tmp_path / "copy", {"paths.start": str(start)})
    assert list(resumed.epoch(checkpoint_seconds=60)) == list(steps)
    assert resumed.progress.rows[0]["loss"] == pytest.approx(stopped.progress.rows[0]["loss"])


def test_the_command_shows_scores_within_an_epoch(corpus, labelled, tmp_path):
    options = ["--paths.extra", labelled, "--report-words", 700]
    output = train("discriminative", corpus, tmp_path, *options).output
    assert "imitates a teacher's vectors" in output
    header, *rows = (line.split() for line in output.splitlines() if line.startswith(" "))
    assert header[:3] == ["epoch", "loss", "imitation"]
    assert rows[0][0].startswith("0.") and rows[-1][0] == "1"


def test_gold_trees_are_repeated_and_the_end_is_richer():
    schedule = Schedule(2, 100, 0.1, 0.0, gold_repeats=3, final_repeats=2)
    (first,), (main, final) = (schedule.stages(10, 1010, epoch) for epoch in (0, 1))
    assert np.bincount(first).tolist() == [3] * 10 + [1] * 1000
    assert np.bincount([*main, *final]).tolist() == [5] * 10 + [1] * 1000
    assert ((final < 10).sum(), len(final)) == (20, 120)


@pytest.mark.parametrize(
    ("language", "label_name", "start", "heads"),
    [("en", None, "en_sm", "stanford"), ("en", "Satz", None, None), ("de", "Satz", None, None)],
)
def test_a_student_starts_from_en_sm_only_where_that_fits(
    tmp_path, language, label_name, start, heads
):
    trees = [tree.with_label(label_name) if label_name else tree for tree in tiny.sample_trees()]
    write_corpus(trees, tmp_path / "a.spacy")
    paths = {f"paths.{name}": str(tmp_path / "a.spacy") for name in ("train", "dev")}
    config = spacy.util.load_config(CONFIG.with_name("distill.cfg"), paths | {"nlp.lang": language})
    run = Run(config, "generative", tmp_path, overwrite=False)
    run.start()
    assert run.nlp.config["components"]["rnng_parser"]["guided_heads"] == heads
    assert (len(run.nlp.get_pipe(run.name).word_counts) > 10_000) == (start == "en_sm")


@pytest.mark.slow
def test_distilling_needs_no_treebank_in_another_language(tmp_path):
    things = ["Katze", "Maus", "Frau", "Kuh", "Ente"]
    sentences = [f"Die {a} sieht {n} {b}" for a in things for b in things for n in range(8)]
    tree = "(Satz (NG (ART {}) (N {})) (V {}) (NG (Z {}) (N {})))\n"
    (tmp_path / "a.mrg").write_text("".join(tree.format(*text.split()) for text in sentences))
    (tmp_path / "text.txt").write_text("\n\n".join(sentences))
    rnng("convert", tmp_path / "a.mrg", "-o", tmp_path / "a.spacy")
    train(
        "discriminative", tmp_path / "a.spacy", tmp_path / "teacher", "--nlp.lang", "de", epochs=3
    )
    rnng("new-project", project := tmp_path / "project")
    variables = {"teacher": "../teacher/model", "text": "../text.txt", "lang": "de", "skip": 150}
    command = [sys.executable, "-m", "spacy", "project", "run", "distill", "."]
    command += [
        word for name, value in variables.items() for word in (f"--vars.{name}", str(value))
    ]
    output = subprocess.check_output(command, cwd=project, env=os.environ | {"PYTHONUTF8": "1"})
    assert b"agreement with the teacher" in output and b"imitates" in output
    pipeline, parts = project / "training/sample/distilled/pipeline", project / "corpus"
    dev, extra = (
        {tree.words for tree in TreeCorpus(parts / name)}
        for name in ("sample-distilled/dev.spacy", "sample-labelled")
    )
    assert not dev & extra
    scores = json.loads(
        rnng("evaluate", tmp_path / "a.spacy", "--model", pipeline, "--json").stdout
    )
    assert scores["brackets_f"] > 0.95 and scores["perplexity"] < 10
    assert spacy.load(pipeline).lang == "de"
