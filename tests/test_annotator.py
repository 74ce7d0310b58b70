"""Predicting function tags and traces, and scoring them."""

import json
from dataclasses import replace

import numpy as np
import pytest
import spacy
import tiny
import torch
from commands import rnng, train
from hypothesis import given, settings
from hypothesis import strategies as st
from test_mending import PHRASES, penn
from test_traces import QUOTE, REPORT, read, written

from spacy_rnng.nn.annotation.annotator import Annotator
from spacy_rnng.nn.inheritance import inherit
from spacy_rnng.pipeline.corpus import write_corpus
from spacy_rnng.search.fixed_trees import attend
from spacy_rnng.trees.annotation.family import Family
from spacy_rnng.trees.annotation.gaps import Element
from spacy_rnng.trees.counts import Counts
from spacy_rnng.trees.dependencies.conversion import Rules, to_dependencies
from spacy_rnng.trees.scoring.annotation import AnnotationScorer

TREES = [read(REPORT), read("(X (NN a))"), read(QUOTE)]
BOTH = {"functions": True, "traces": True}


def annotator(more_functions=(), more_fillings=()):
    torch.manual_seed(0)
    counts = Counts(TREES)
    functions, fillings = [*counts.functions, *more_functions], [*counts.fillings, *more_fillings]
    model = Annotator(8, counts.labels, ["ann", "the"], functions, fillings)
    return model, torch.randn(sum(len(tree.words) for tree in TREES), 8)


def trained_annotator():
    model, vectors = annotator()
    optimizer = torch.optim.Adam(model.parameters(), 0.003)
    for _ in range(60):
        optimizer.zero_grad()
        model.loss(TREES, vectors).backward()
        optimizer.step()
    return model, vectors


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(PHRASES, min_size=1, max_size=3))
def test_a_family_has_the_relatives_that_walking_the_trees_gives(texts):
    trees = [read(penn(f"(S {text} a)")) for text in texts]
    labels = {"S": 0, "NP": 1, "LST": 2}
    family = Family(trees, labels)
    none, above = family.nobody, family.labels_above(3)
    nearest = family.nearest(family.label == 2)
    for tree, first, word in zip(trees, family.first_phrase, family.first_word):
        assert family.parent[first] == family.before[first] == family.after[first] == none
        for phrase, children in enumerate(tree.children(), first):
            children = [
                c.number + (family.phrase_count + word if c.is_word else first) for c in children
            ]
            assert family.parent[children].tolist() == [phrase] * len(children)
            assert family.before[children].tolist() == [none, *children[:-1]]
            assert family.after[children].tolist() == [*children[1:], none]
            assert (family.first[phrase], family.last[phrase]) == (children[0], children[-1])
            path = [phrase]
            while path[-1] != first:
                path.append(family.parent[path[-1]])
            assert above[phrase].tolist() == np.bincount(family.label[path], minlength=3).tolist()
            assert nearest[phrase] == next((one for one in path if family.label[one] == 2), first)
            everyone = np.arange(family.phrase_count)
            assert everyone[family.holds(everyone, phrase)].tolist() == path[::-1]


def test_new_function_tags_and_traces_start_out_less_likely_than_the_known():
    old, vectors = trained_annotator()
    # A softmax leaves the level of its logits free, and long training lets it sink.
    old.functions.bias.data -= 40
    old.traces.fillings.bias.data -= 40
    new, _ = annotator(["NEW"], [next(iter(Counts(TREES).fillings)) * 2])
    inherit(new, old)
    bare = [tree.with_phrases(tree.phrases) for tree in TREES]
    assert list(map(written, new(bare, vectors, **BOTH))) == list(map(written, TREES))


def test_it_can_learn_every_tag_trace_and_antecedent_of_a_few_trees():
    model, vectors = trained_annotator()
    bare = [tree.with_phrases(tree.phrases) for tree in TREES]
    assert list(map(written, model(bare, vectors, **BOTH))) == list(map(written, TREES))
    assert model.loss(bare, vectors) == 0


@pytest.mark.parametrize(("kind", "may_be_inside"), [("*ICH*", False), ("*T*", True)])
def test_a_displaced_phrase_never_holds_its_own_placeholder(kind, may_be_inside):
    torch.manual_seed(0)
    tree = read(REPORT)
    model = Annotator(8, Counts([tree]).labels, [], [], [(Element("PP", "", kind, -1),)])
    model.traces.fillings.bias.data[1] += 40
    (filled,) = model([tree], torch.randn(len(tree.words), 8), **BOTH)
    family = Family([tree], dict.fromkeys(Counts([tree]).labels, 0))
    linked = [empty for empty in filled.empties if empty.antecedent in range(len(tree.phrases))]
    assert linked
    assert any(family.holds(empty.antecedent, empty.parent) for empty in linked) == may_be_inside


def test_a_tree_gets_the_same_annotation_in_any_batch():
    model, vectors = annotator()
    pieces = vectors.split([len(tree.words) for tree in TREES])
    alone = [model([tree], vectors, **BOTH)[0] for tree, vectors in zip(TREES, pieces)]
    assert list(map(written, model(TREES, vectors, **BOTH))) == list(map(written, alone))
    assert any(empty.antecedent is not None for tree in alone for empty in tree.empties)
    each = sum(model.loss([tree], vectors) for tree, vectors in zip(TREES, pieces))
    torch.testing.assert_close(model.loss(TREES, vectors), each)


def test_the_scores_count_tags_on_right_brackets_and_traces_by_type_and_place():
    predicted = read(
        REPORT.replace("PP-TMP-CLR", "PP-TMP")
        .replace("(NP-SBJ-1", "(ADJP-PRD-1")
        .replace("(NP (-NONE- *-3))", "")
    )
    scorer = AnnotationScorer()
    scorer.add([read(REPORT)], [predicted])
    scores = scorer.scores()
    assert (scores["functions_p"], scores["functions_r"]) == (1, 2 / 3)
    assert scores["functions_per_type"]["CLR"] == {"p": 0, "r": 0, "f": 0, "gold": 1}
    assert (scores["traces_p"], scores["traces_r"]) == (1, 3 / 4)
    assert (scores["antecedents_p"], scores["antecedents_r"]) == (2 / 3, 2 / 4)
    scorer = AnnotationScorer()
    scorer.add([read(REPORT)], [replace(predicted, functions=None, empties=None)])
    assert set(scorer.scores().values()) == {None}


@pytest.mark.slow
def test_training_learns_them_from_a_treebank_that_has_them(tmp_path):
    write_corpus(TREES * 4, corpus := tmp_path / "trees.spacy")
    assert "functions" in train("discriminative", corpus, tmp_path, epochs=8).output
    options = ["evaluate", corpus, "--model", tmp_path / "model", "--inference", "greedy"]
    scores = json.loads(rnng(*options, "--json").stdout)
    assert scores["functions_per_type"]["SBJ"]["f"] == 1 and scores["antecedents_f"] > 0.7
    assert all(name in rnng(*options).stdout for name in ("TMP", "NP *T*", "With antecedents"))
    for off, kept in [("function_tags", "*T*"), ("traces", "SBJ")]:
        config = {"components": {"rnng_parser": {"inference": "greedy", off: False}}}
        root = spacy.load(tmp_path / "model", config=config)(" ".join(TREES[0].words))[:]
        assert (root._.functions is None, root._.traces is None) == (
            off != "traces",
            off == "traces",
        )
        assert kept in str(root._.full_tree)


def test_a_model_from_a_treebank_without_them_gives_none(trained):
    root = spacy.load(trained / "pipeline")("Birds sing.")[:]
    assert root._.functions is root._.traces is root._.full_tree is None


@pytest.mark.parametrize("rules", ["stanford", "collins"])
def test_guiding_pulls_the_attention_to_the_rules_heads(rules):
    tree = read("(S (NP (DT The) (NN dog)) (VP (MD will) (VP (VB sleep))) (. .))")
    model = tiny.generative(tiny.sample_system())
    optimizer = torch.optim.Adam(model.parameters(), 0.02)
    for _ in range(30):
        optimizer.zero_grad()
        model.loss([tree], Rules(rules)).backward()
        optimizer.step()
    (parse,) = attend(model, [tree])
    expected = {"stanford": [1, 3, 3, 3, 3], "collins": [1, 2, 2, 2, 2]}[rules]
    assert to_dependencies(parse, Rules.attention).heads == expected


@pytest.mark.parametrize("inference", ["greedy", "sampling"])
def test_the_bundled_model_links_a_wh_phrase_and_an_extraposed_clause(bundled, inference):
    texts = ["Which book did you say he bought?", "It is hard to know."]
    question, extraposed = (doc[:]._.traces for doc in bundled[inference].pipe(texts))
    assert [empty.antecedent.text for empty in question if empty.kind == "*T*"] == ["Which book"]
    assert extraposed[0].kind == "*EXP*" and extraposed[0].label == extraposed[0].antecedent.label_


@pytest.mark.parametrize(
    "text", ["The judge (a Republican) resigned.", "They sold pears (green ones) and plums."]
)
def test_the_bundled_model_keeps_brackets_together(bundled, text):
    opening, closing = (token for token in bundled["sampling"](text) if token.text in "()")
    assert opening._.parent == closing._.parent
