"""Starting from a trained model, and learning from a teacher's trees."""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest
import spacy
import tiny
from commands import CONFIG, MODEL, SMALL, flags, rnng, train
from spacy.training.initialize import init_nlp

from spacy_rnng.pipeline.corpus import TreeCorpus, write_corpus
from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.training.run import Run
from spacy_rnng.training.selection import select_text
from spacy_rnng.trees.tree import Phrase, Tree
from spacy_rnng.trees.treebank import read_treebank
from spacy_rnng.trees.variation import join_hyphens, split_tokens

NOVEL = Tree(("Zorp", "zorp"), ("ZZ", "ZZ"), (Phrase("AAA", 0, 2),))


def write_text(path, count, start=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"We saw {n} dogs\n\n" for n in range(start, start + count)))
    return path


def test_new_labels_tags_and_words_leave_the_old_model_as_it_was(bundled, tmp_path):
    write_corpus([NOVEL], tmp_path / "new.spacy")
    paths = {f"paths.{name}": str(tmp_path / "new.spacy") for name in ("train", "dev")}
    grown = init_nlp(spacy.util.load_config(CONFIG, paths | {"paths.start": "bundled"}))
    old = bundled["sampling"]
    parser = grown.get_pipe("rnng_parser")
    assert parser.labels == (*old.get_pipe("rnng_parser").labels, "AAA")
    assert list(shims(parser.model)["generative"].inventory["words"])[-1] == "zorp"
    for tree in tiny.sample_trees()[:10]:
        new_doc, old_doc = (nlp(" ".join(tree.words)) for nlp in (grown, old))
        assert new_doc[:]._.full_tree == old_doc[:]._.full_tree
        assert new_doc._.trees == old_doc._.trees
    layers = [nlp.get_pipe("rnng_parser").model.get_ref("generative") for nlp in (grown, old)]
    new_loss, old_loss = (layer.predict(tiny.sample_trees()) for layer in layers)
    assert new_loss == pytest.approx(old_loss, rel=0.02)


@pytest.mark.slow
def test_the_bundled_model_learns_a_new_label_and_keeps_its_english(tmp_path):
    def relabelled(tree):
        names = [p._replace(label="PREP") if p.label == "PP" else p for p in tree.phrases]
        return replace(tree, phrases=tuple(names))

    corpus = tmp_path / "train.spacy"
    write_corpus(map(relabelled, tiny.sample_trees()), corpus)
    for part, epochs in [("discriminative", 8), ("generative", 3)]:
        overrides = {"paths.train": corpus, "paths.dev": corpus, f"schedule.{part}.epochs": epochs}
        config = CONFIG.with_name("finetune.cfg")
        rnng("train", config, "--part", part, "-o", tmp_path / part, *flags(overrides))
    models = [tmp_path / part / "model" for part in ("discriminative", "generative")]
    rnng("assemble", *models, "-o", tmp_path / "pipeline")
    nlp = spacy.load(tmp_path / "pipeline")
    # Any one phrase may go either way with the processor's rounding, so this counts over many.
    texts = (" ".join(tree.words) for tree in read_treebank([tiny.SAMPLE / "test.mrg"]))
    labels = Counter(span.label_ for doc in nlp.pipe(texts) for span in doc._.constituents)
    assert labels["PREP"] > max(5, labels["PP"]), labels
    doc = nlp("Federal regulators argued with the foreign investors.")
    assert {"Federal regulators", "with the foreign investors"} <= set(map(str, doc._.constituents))


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["--paths.start", "bundled"], "width is 32 in the config but 320"),
        (["--paths.start", "nowhere"], "Cannot start from 'nowhere'"),
        (["--paths.start", "en_sm", "--nlp.lang", "de"], "is for English"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(corpus, tmp_path, extra, message):
    assert message in train("generative", corpus, tmp_path, *extra, status=1).output


def test_extra_trees_are_mixed_in_until_the_gold_epochs(corpus, tmp_path):
    write_corpus([NOVEL] * 30, tmp_path / "extra.spacy")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus), f"{MODEL}.generative": None}
    overrides |= {"paths.extra": str(tmp_path / "extra.spacy")}
    config = spacy.util.load_config(CONFIG, overrides)
    config["schedule"]["discriminative"] |= {"epochs": 3, "gold_epochs": 1}
    run = Run(config, "discriminative", tmp_path / "run", overwrite=False)
    for run.progress.epoch, extra in enumerate([30, 30, 0]):
        trees = [run.train[number] for batch in run.batches() for number in batch]
        assert (trees.count(NOVEL), len(trees)) == (extra, len(tiny.sample_trees()) + extra)


@pytest.mark.filterwarnings("ignore:Left out 1 file")
def test_genres_get_equal_shares_and_make_up_for_a_small_one(tmp_path):
    for name, count, start in [
        ("a/x.txt", 5000, 0),
        ("b/x.txt", 1000, 5000),
        ("c/x.txt", 100, 6000),
    ]:
        write_text(tmp_path / name, count, start)
    write_text(tmp_path / "c" / "copy.txt", 100, 6000)
    write_text(tmp_path / "c" / "notes.log", 100, 7000)
    texts = select_text(tmp_path, 4 * 1100, by_line=False, encoding="utf-8", select=None)
    numbers = [int(text.split()[2]) for text in texts]
    a, b = sum(n < 5000 for n in numbers), sum(5000 <= n < 6000 for n in numbers)
    assert 430 < a < 570 and 430 < b < 570 and len(texts) - a - b == 100
    rest = select_text(tmp_path, 0, by_line=False, encoding="utf-8", select=None, skip=4 * 1100)
    assert len({*texts, *rest}) == len(texts) + len(rest) == 6100


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.slow
def test_labelling_resumes_and_never_mixes_two_texts(trained, tmp_path, jobs):
    text, output = write_text(tmp_path / "text.txt", 30), tmp_path / "trees"
    arguments = ["label", text, "-o", output, "--model", trained / "pipeline"]
    arguments += ["--shard-words", 40, "--inference", "greedy"]
    rnng(*arguments)
    whole = list(TreeCorpus(output))
    assert sorted(int(tree.words[2]) for tree in whole) == list(range(30))
    (output / "shard-00001.spacy").unlink()
    assert "3 shards, of which 1 are left" in rnng(*arguments, "--jobs", jobs).output
    assert list(TreeCorpus(output)) == whole
    write_text(text, 5, 100)
    assert "other text" in rnng(*arguments, status=1).output
    assert list(TreeCorpus(output)) == whole
    rnng(*arguments, "--existing", "replace")
    assert len(TreeCorpus(output)) == 5


def test_labelling_says_what_it_leaves_out(trained, tmp_path):
    write_text(tmp_path / "text" / "notes.log", 1)
    (tmp_path / "text" / "a.txt").write_text("We saw it.\n\nWe saw it.\n\n" + "the dog " * 61)
    options = ["--model", trained / "pipeline", "--inference", "greedy"]
    output = rnng("label", tmp_path / "text", "-o", tmp_path / "trees", *options).output
    assert "notes.log" in output and "earlier paragraph, left out: 1." in output
    assert "too long to learn from, left out: 1." in output
    assert [tree.words for tree in TreeCorpus(tmp_path / "trees")] == [("We", "saw", "it", ".")]


def test_labelling_stops_at_another_language(tmp_path):
    text = "Die Katze meiner Nachbarin hat gestern zwei kleine graue Mäuse gefangen."
    (tmp_path / "a.txt").write_text(text, "utf-8")
    arguments = ["label", tmp_path / "a.txt", "-o", tmp_path / "trees", "--inference", "greedy"]
    assert "--any-language" in rnng(*arguments, status=1).stderr
    assert not (tmp_path / "trees").exists()
    rnng(*arguments, "--any-language")
    assert len(TreeCorpus(tmp_path / "trees")) == 1


def test_a_config_without_an_initialize_block_heeds_its_paths(corpus, tmp_path):
    write_corpus([NOVEL] * 2, tmp_path / "extra.spacy")
    paths = {"paths.train": str(corpus), "paths.dev": str(corpus), "nlp.lang": "en"}
    config = CONFIG.with_name("icelandic.cfg")
    extra = spacy.util.load_config(config, paths | {"paths.extra": str(tmp_path / "extra.spacy")})
    run = Run(extra, "generative", tmp_path / "run", overwrite=False)
    run.start()
    assert "AAA" in run.nlp.get_pipe(run.name).labels
    options = ["--part", "generative", "-o", tmp_path / "run", *flags(paths)]
    refused = rnng("train", config, *options, "--paths.start", "nowhere", status=1)
    assert "'nowhere'" in refused.stderr


def test_labelling_leaves_other_corpora_alone(corpus, tmp_path):
    text = write_text(tmp_path / "text.txt", 1)
    result = rnng("label", text, "-o", corpus.parent, "--existing", "replace", status=1)
    assert "holds other data" in result.output


@pytest.mark.slow
def test_the_distill_workflow_runs_on_a_users_text(fitted, tmp_path):
    rnng("new-project", tmp_path)
    shutil.copytree(fitted / "pipeline", tmp_path / "training/mine/teacher/pipeline")
    shutil.copy(CONFIG, tmp_path / "configs" / "distill.cfg")  # Its sizes can be overridden.
    settings = {"schedule.discriminative.epochs": 1, "schedule.generative.epochs": 1}
    settings["paths.start"] = "training/mine/teacher/pipeline"
    overrides = " ".join(f"{name}={value}" for name, value in (SMALL | settings).items())
    command = [sys.executable, "-m", "spacy", "project", "run", "distill", "."]
    command += ["--vars.overrides", overrides, "--vars.text", tmp_path / "my text.txt"]
    command += ["--vars.treebank", "mine", "--vars.source", tiny.SAMPLE, "--vars.skip", "30"]
    text = write_text(tmp_path / "my text.txt", 20)
    text.write_text(text.read_text() + "We saw a zorp. You saw a zorp.")
    subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONUTF8": "1"}, check=True)
    pipeline = tmp_path / "training/mine/distilled/pipeline"
    networks = shims(spacy.load(pipeline).get_pipe("rnng_parser").model)
    assert "zorp" in networks["generative"].inventory["words"]
    scores = rnng("evaluate", tiny.SAMPLE / "train.mrg", "--model", pipeline, "--json").stdout
    assert json.loads(scores)["brackets_f"] > 0.85


@pytest.mark.parametrize(
    ("split", "joined"),
    [
        (
            "(NP (DT a) (ADJP (RB well) (HYPH -) (VBN known)) (NN man))",
            "(NP (DT a) (JJ well-known) (NN man))",
        ),
        (
            "(VP (VBZ is) (ADJP (NML (NNP New) (NNP York)) (HYPH -) (VBN based)))",
            "(VP (VBZ is) (ADJP (NNP New) (VBN York-based)))",
        ),
        (
            "(NP (NP (NN son)) (HYPH -) (PP (IN in) (HYPH -) (NP (NN law))))",
            "(NP (NN son-in-law))",
        ),
        ("(NP (NN pre) (HYPH -))", "(NP (NN pre) (HYPH -))"),
    ],
)
def test_hyphenated_words_can_be_joined(tmp_path, split, joined):
    (tmp_path / "a.mrg").write_text(split)
    assert join_hyphens(next(read_treebank([tmp_path / "a.mrg"]))).to_brackets() == joined


@pytest.mark.parametrize("part", ["discriminative", "generative"])
def test_the_distill_config_fits_the_bundled_model(corpus, tmp_path, part):
    paths = {f"paths.{name}": str(corpus) for name in ("train", "dev", "extra")}
    config = spacy.util.load_config(CONFIG.with_name("distill.cfg"), paths)
    run = Run(config, part, tmp_path, overwrite=False)
    run.start()
    assert run.epoch_words()[0] == 2 * run.dev.lengths.sum() < run.epoch_words()[-1]
    assert len(run.nlp.get_pipe(run.name).labels) > len(tiny.counts().labels)


def test_a_word_that_the_tokenizer_cuts_stays_in_its_phrase(tmp_path):
    (tmp_path / "a.mrg").write_text("(S (NP-SBJ (JJ anti-war) (NNS songs)) (VP (VBD rang)))")
    tree = split_tokens(next(read_treebank([tmp_path / "a.mrg"])), lambda word: word.partition("-"))
    assert tree.to_brackets() == "(S (NP (JJ anti) (JJ -) (JJ war) (NNS songs)) (VP (VBD rang)))"
    assert tree.functions[1] == ("SBJ",)
