"""Comparisons, attention statistics and phrase vectors, as functions and as commands."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import spacy
import tiny
import torch
from commands import rnng

import spacy_rnng
from spacy_rnng import InputError, NonConstituentException
from spacy_rnng.analysis.studies import clusters, heads
from spacy_rnng.analysis.studies.comparison import Comparison
from spacy_rnng.analysis.studies.phrases import generative_of
from spacy_rnng.doc.records import read_trees
from spacy_rnng.errors import IncompleteWarning
from spacy_rnng.search.fixed_trees import ComposedTree, compose, joint_scores
from spacy_rnng.trees.transitions.top_down import TopDown
from spacy_rnng.trees.treebank import read_treebank

DEV = tiny.SAMPLE / "dev.mrg"


def trees_of(tmp_path, text):
    (tmp_path / "trees.mrg").write_text(text, "utf-8")
    return list(read_treebank([tmp_path / "trees.mrg"]))


def test_an_interval_has_the_binomial_width_and_pairing_finds_a_small_steady_gain():
    right = np.arange(400) % 2
    tables = {
        "a": pd.DataFrame({"heads": 50 * right, "dependents": 100}),
        "b": pd.DataFrame({"heads": 50 * right + 1, "dependents": 100}),
        "c": pd.DataFrame({"heads": 50 * (1 - right), "dependents": 100, "lm_score": math.nan}),
    }
    found = Comparison(tables)
    reach = 1.96 * 25 / math.sqrt(400)
    assert found.score("a", "UAS") == pytest.approx((25, 25 - reach, 25 + reach), abs=0.3)
    gain, p = found.difference("b", "a", "UAS")
    assert gain == pytest.approx((1, 1, 1)) and p < 0.002
    assert found.difference("c", "a", "UAS")[1] > 0.8
    assert list(found.table()) == ["UAS"]


def test_compare_agrees_with_evaluate(trained):
    models = {"joined": trained / "pipeline", "bundled": None}
    found = spacy_rnng.compare(DEV, models)
    printed = rnng("evaluate", DEV, "--model", trained / "pipeline", "--json").stdout
    scores = spacy.util.srsly.json_loads(printed)
    assert found.score("joined", "F1").value == pytest.approx(100 * scores["brackets_f"])
    assert found.score("joined", "Perplexity").value == pytest.approx(scores["perplexity"])
    assert found.score("bundled", "UAS").value > found.score("joined", "LAS").value
    arguments = ["--model", "bundled", "--model", trained / "pipeline", "--inference", "greedy"]
    text = rnng("compare", DEV, *arguments).stdout
    assert "less bundled" in text and "Perplexity" not in text


def test_a_parser_scores_100_against_its_own_trees(bundled):
    doc = bundled["greedy"]("The dog that barked ran home. Is it there?")
    table = spacy_rnng.compare([doc], {"same": bundled["greedy"]}).table()
    assert [cell.value for cell in table.loc["same"]] == [100] * 4


def test_without_roulette_the_score_is_near_and_never_below_the_best_trees(bundled):
    text = "She saw the man on the hill with a telescope and waved."
    usual = bundled["sampling"](text)
    doc = (nlp := bundled["sampling"])(text, component_cfg={"rnng_parser": {"roulette": False}})
    assert doc._.lm_score == pytest.approx(usual._.lm_score, abs=0.3)
    assert joint_scores(generative_of(nlp), read_trees(doc))[0] < doc._.lm_score


def test_vectors_and_gates_follow_the_papers_equations(tmp_path):
    (tree,) = trees_of(tmp_path, "(S (NP (DT the) (NN cat)) (VP (VBD sat)))")
    model = tiny.generative(tiny.sample_system())
    found = list(compose(model, [tiny.sample_trees()[0], tree]))[1]
    attention, labels = model.controller.composition, model.controller.system.labels
    with torch.no_grad():
        words = model.word_model.embed(model.word_model.lexicon.encode(tree.words))
        children = [torch.tensor(found.vectors[1:]), words[:2], words[2:]]
        for number, (phrase, items) in enumerate(zip(tree.phrases, children)):
            m = torch.tensor([found.attention[number]]) @ items
            t = attention.label.weight[[labels.index(phrase.label)], tiny.WIDTH :]
            g = attention.gate(torch.cat([t, m], 1)).sigmoid()
            vector = attention.output(g * t + (1 - g) * m).relu()[0]
            assert found.gates[number] == pytest.approx(g.mean().item(), abs=1e-5)
            assert found.vectors[number] == pytest.approx(vector.numpy(), abs=1e-4)


def test_a_model_with_one_label_reads_any_tree_and_ignores_its_labels():
    model, tree = tiny.generative(TopDown(["X"], max_open=20, max_unary=3)), tiny.sample_trees()[0]
    first, second = compose(model, [tree, tree.with_label("other")])
    assert first.tree == tree and np.allclose(first.vectors, second.vectors, atol=1e-5)


def test_every_constituent_has_a_vector(bundled):
    nlp = bundled["greedy"]
    doc = nlp("Go home.\n\nThe hungry  cat meows.")
    vectors = spacy_rnng.phrase_vectors(doc, nlp)
    assert vectors.shape == (len(doc._.constituents), 320) == np.unique(vectors, axis=0).shape
    for span, vector in zip(doc._.constituents, vectors):
        assert spacy_rnng.phrase_vectors(span) == pytest.approx(vector, abs=1e-4)
    assert spacy_rnng.phrase_vectors(nlp("")).shape == (0, 320)
    with pytest.raises(NonConstituentException):
        spacy_rnng.phrase_vectors(doc[1:6])
    with pytest.raises(InputError, match="tree"):
        spacy_rnng.phrase_vectors(nlp.make_doc("Not parsed."))


def test_a_sentence_that_was_too_long_has_no_vector():
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config={"inference": "greedy", "max_length": 4})
    with pytest.warns(UserWarning, match="max_length"):
        doc = nlp("This one is far too long. Birds sing.")
    assert np.isnan(spacy_rnng.phrase_vectors(doc)).any(1).tolist() == [True, False, False, False]
    with pytest.warns(IncompleteWarning, match="left out: 1"):
        assert spacy_rnng.head_statistics(doc, nlp).categories["Phrases"].sum() == 3


def test_head_statistics_of_known_weights(tmp_path, monkeypatch):
    (tree,) = trees_of(
        tmp_path,
        "(S (NP (NP (NNS cats)) (CC and) (NP (DT the) (NN dog))) (VP (VBD ate) (NP (NN fish))))",
    )
    weights = [[0.5, 0.5], [0, 1, 0], [1], [0, 1], [0, 1], [1]]
    gates = [0.9, 0.1, 0.2, 0.3, 0.7, 0.4]
    monkeypatch.setattr(heads, "compose_known", lambda *_: [ComposedTree(tree, [], weights, gates)])
    found = spacy_rnng.head_statistics([tree])
    assert found.categories.loc["NP"].tolist() == pytest.approx([4, 0.25, 1, 2.5])
    assert found.categories.loc["S"].tolist() == pytest.approx([1, 0.9, 2, 2])
    assert "cats (0.00) and (1.00) the dog (0.00)" in found.examples["Phrase"].tolist()
    targets = found.targets
    assert targets.loc["Coordinated phrases: the conjunction"].tolist() == pytest.approx(
        [1, 100, 100 / 3]
    )
    assert targets.loc["Coordinated words: the conjunction", "Phrases"] == 0
    assert targets.loc[["VP: the verb", "VP: the object"], "Head %"].tolist() == [0, 100]
    # Only "the" has the head that the rules give it.
    assert found.agreement.loc["all"].tolist() == pytest.approx([6, 100 / 6, 100 / 6])
    assert found.agreement.loc["DT"].tolist() == [1, 100, 100]


def test_neighbours_come_from_other_sentences(tmp_path, monkeypatch):
    trees = trees_of(tmp_path, "(A (A (X a)))\n(B (B (X b)))\n(B (B (X c)))\n")
    directions = [[1, 0.0], [1, 0.5], [1, 0.6]]
    composed = [ComposedTree(t, np.array([v, v]), None, None) for t, v in zip(trees, directions)]
    monkeypatch.setattr(clusters, "compose_known", lambda *_: composed)
    found = spacy_rnng.phrase_clusters(trees).neighbours
    assert found.loc["all", "category"].tolist() == pytest.approx([6, 200 / 3, 200 / 3])


@pytest.mark.parametrize(("command", "figures"), [("heads", 1), ("vectors", 2)])
def test_a_command_prints_tables_or_writes_a_page(command, figures, trained, tmp_path):
    model = ["--model", trained / "generative" / "model"]
    assert "%" in rnng(command, DEV, *model).stdout
    trees = DEV.read_text("utf-8") + "(PP (IN $\\nothing$) (NN <script>))\n"
    rnng(command, "-", *model, "--output", tmp_path / "page.html", input=trees)
    page = (tmp_path / "page.html").read_text("utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == figures


def test_the_words_of_a_tree_stay_text_in_a_page(tmp_path):
    rnng("heads", "-", "-o", tmp_path / "a.html", input="(NP (DT <script>) (NN a&b))")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "a&amp;b" in page and "<script>" not in page


def test_what_cannot_be_analysed_is_named(trained):
    tree = tiny.sample_trees()[0]
    odd = replace(tree, phrases=(tree.phrases[0]._replace(label="ODD"), *tree.phrases[1:]))
    with pytest.warns(UserWarning, match="ODD, so it reads 1 of 2"):
        spacy_rnng.head_statistics([tree, odd])
    with pytest.raises(InputError, match="none of the trees"):
        spacy_rnng.head_statistics([odd])
    with pytest.raises(InputError, match="two sentences"):
        spacy_rnng.phrase_clusters([tree])
    result = rnng("heads", DEV, "--model", trained / "discriminative" / "model", status=1)
    assert "no generative model" in result.stderr


def test_a_table_that_lacks_trees_is_written_but_is_no_success(trained):
    trees = DEV.read_text("utf-8") + "(ODD (NN word))"
    result = rnng("heads", "-", "--model", trained / "pipeline", input=trees, status=3)
    assert "Attention by category" in result.stdout and "ODD, so it reads" in result.stderr


def test_a_sentence_without_a_score_is_named_as_the_cause_of_no_perplexity():
    counts = pd.DataFrame({"words": 2, "lm_score": [-1, math.nan, -1]})
    with pytest.warns(IncompleteWarning, match="1 of 3 sentences"):
        assert not Comparison({"a": counts}).has("a", "Perplexity")


def test_the_head_rules_go_by_the_trees_labels_and_not_the_models_language(bundled, tmp_path):
    trees = trees_of(tmp_path, "(S (NP (ART the) (N dog)) (VP (V ran) (ADV home)))")
    assert spacy_rnng.head_statistics(trees, bundled["greedy"]).agreement is None
    assert list(spacy_rnng.compare(trees, {"a": bundled["greedy"]}).table()) == [
        "F1",
        "Unlabelled F1",
    ]


@pytest.mark.parametrize("command", ["heads", "vectors", "compare"])
def test_a_study_stops_at_another_language(command):
    words = "Die Katze meiner Nachbarin hat gestern zwei kleine graue Mäuse gefangen"
    tree = f"(S {' '.join(f'(NN {word})' for word in words.split())})"
    assert "--any-language" in rnng(command, "-", input=tree, status=1).stderr
