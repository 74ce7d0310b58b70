"""The word-synchronous beam and generation, against enumeration on tiny models."""

import math
from collections import Counter
from functools import cache

import numpy as np
import pytest
import tiny
import torch

from spacy_rnng.search.beam import search as beam_search
from spacy_rnng.search.beam.readings import finished, readings
from spacy_rnng.search.beam.search import BeamSearch
from spacy_rnng.search.generation import next_tokens, sample_sentences
from spacy_rnng.search.scores import node_scores
from spacy_rnng.search.settings import Sizes
from spacy_rnng.trees.transitions.derivations import NT, REDUCE, SHIFT, Derivations
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown
from spacy_rnng.trees.tree import Tree, extent

BOUNDS = {"max_open": 3, "max_unary": 1}
WORDS = ("The", "blorf", ".")
WIDE = Sizes(100_000, 100_000, 1, True)
NARROW = Sizes(8, 3, 1, True)
SHAPES = {
    "attention": tiny.settings(),
    "all summaries": tiny.settings("bilstm", buffer=True, history=True),
    "ends": tiny.settings("ends"),
    "no stack": tiny.settings(stack=False, buffer=True, history=True),
}
EVERY_MODEL = [(TopDown, shape) for shape in SHAPES] + [(InOrder, "attention")]


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@cache
def model(kind=TopDown, shape="attention"):
    return tiny.generative(kind("AB", **BOUNDS), SHAPES[shape])


def best_actions(search):
    trees = finished(search)
    return search.derivations.actions(trees.node[np.unique(trees.sentence, return_index=True)[1]])


def read(p, sentences, sizes, partial_trees=0):
    return readings(BeamSearch(p, sentences, sizes), sentences, partial_trees=partial_trees)


def scores(p, words, sequences):
    """The log probability of each sequence of actions, with no search."""
    derivations = Derivations([len(words)] * len(sequences))
    ends = p.controller.system.follow(derivations, sequences)
    nodes = node_scores(p.begin(derivations, list(words) * len(sequences)))
    return derivations.sum_along_paths(nodes)[ends]


def prefixes(system, count):
    """Every legal sequence of actions that ends with word number `count`."""
    derivations, at, sequences, found = Derivations([count]), np.array([0]), [[]], []
    while len(at):
        rows, actions = system.legal(derivations, at, known_length=False).nonzero()
        at = system.advance(derivations, at[rows], actions)
        sequences = [[*sequences[row], action] for row, action in zip(rows, actions.tolist())]
        is_done = derivations.nodes.word[at] == count
        found += [sequences[row] for row in is_done.nonzero()[0]]
        going = (~is_done & ~system.is_final(derivations, at)).nonzero()[0]
        at, sequences = at[going], [sequences[row] for row in going]
    return found


@pytest.mark.parametrize("look_ahead", [True, False])
@pytest.mark.parametrize(("kind", "shape"), EVERY_MODEL)
def test_a_wide_beam_equals_enumeration(kind, shape, look_ahead):
    p = model(kind, shape)
    system = p.controller.system
    # The second sentence leads the search until the two part.
    sentences = [("The", "cat", "."), WORDS, WORDS[:2]]
    search = BeamSearch(p, sentences, WIDE._replace(look_ahead=look_ahead))
    found = readings(search, sentences, partial_trees=0)
    for words, reading, actions in zip(sentences, found, best_actions(search)):
        oracles = [system.oracle(tree) for tree in tiny.all_trees(words, "AB", **BOUNDS)]
        log_p = scores(p, words, oracles)
        assert reading.lm_score == pytest.approx(np.logaddexp.reduce(log_p), abs=1e-3)
        assert actions == oracles[log_p.argmax()]


@pytest.mark.parametrize("kind", [TopDown, InOrder])
def test_each_measure_is_what_enumeration_gives(kind):
    p, mass, entropy, earlier, depth = model(kind), 0.0, 0.0, [], 0
    system = p.controller.system
    [reading] = read(p, [WORDS], WIDE, partial_trees=2)
    for count, (word, trees) in enumerate(zip(reading.words, reading.partial_trees), 1):
        sequences = prefixes(system, count)
        joint = scores(p, WORDS, sequences)
        derivations = Derivations([len(WORDS)] * len(sequences))
        at = system.follow(derivations, [actions[:-1] for actions in sequences])
        scored = p.begin(derivations, WORDS * len(sequences))
        lexical = scored.score_words(at, derivations.nodes.word[at])
        total, before = np.logaddexp.reduce(joint), np.logaddexp.reduce(joint - lexical)
        shares = np.exp(joint - total)
        best = sequences[joint.argmax()]
        latest = best[max([0, *(i + 1 for i, a in enumerate(best[:-1]) if a == SHIFT)]) :]
        nats = {
            "surprisal": mass - total,
            "syntactic_surprisal": mass - before,
            "lexical_surprisal": before - total,
            "revision": shares @ (joint - total - (joint - lexical - mass)),
            "entropy": -shares @ np.log(shares),
            "entropy_change": -shares @ np.log(shares) - entropy,
        }
        for name, value in nats.items():
            assert getattr(word, name) * math.log(2) == pytest.approx(value, abs=1e-3), name
        if best == earlier + latest:
            assert word.opened == sum(a >= NT for a in latest)
            assert word.closed == latest.count(REDUCE)
        assert word.depth == depth + word.opened - word.closed
        assert word.depth == sum(a >= NT for a in best) - best.count(REDUCE)
        assert word.actions >= len(sequences) and word.unknown == (count == 2)
        assert trees[0].brackets == system.partial_tree(best, WORDS)
        assert [t.probability for t in trees] == pytest.approx(sorted(shares)[::-1][:2], abs=1e-3)
        mass, entropy, earlier, depth = total, nats["entropy"], best, word.depth


@pytest.mark.parametrize("sizes", [NARROW, Sizes(8, 3, 1, False), Sizes(1, 1, 0, False)])
@pytest.mark.parametrize(("kind", "shape"), EVERY_MODEL[1:])
def test_a_prefix_has_the_same_values_whatever_follows_or_shares_its_batch(kind, shape, sizes):
    p, words = model(kind, shape), tiny.sample_trees()[0].words[:4]
    sentences = [words[:2], ("a", "cat"), (*words, "and", "more"), (*words[:3], "zzz"), words]
    [alone], together = read(p, [words], sizes), read(p, sentences, sizes)
    for number, shared in [(0, 2), (2, 4), (3, 3), (4, 4)]:
        assert np.allclose(together[number].words[:shared], alone.words[:shared], atol=1e-3)
    assert together[4].end_surprisal == pytest.approx(alone.end_surprisal, abs=1e-3)


def test_a_beam_that_has_lost_its_way_recovers_and_says_so(monkeypatch):
    p, sizes = model(), Sizes(2, 1, 1, True)
    sentences = [tree.words[:5] for tree in tiny.sample_trees()[:30]]
    monkeypatch.setattr(beam_search, "_ALARM", np.inf)
    plain = read(p, sentences, sizes)
    monkeypatch.setattr(beam_search, "_ALARM", -np.inf)
    monkeypatch.setattr(beam_search, "_WIDENING", 50)
    monkeypatch.setattr(beam_search, "_RECOVERY", 1.0)
    search = BeamSearch(p, sentences, sizes)
    flagged = 0
    for before, after in zip(plain, readings(search, sentences, partial_trees=0)):
        assert not any(word.recovered for word in before.words)
        for old, new in zip(before.words, after.words):
            if new.recovered:
                assert new.actions > old.actions
                flagged += 1
                break
            assert np.allclose(old, new, atol=1e-3)
    assert flagged > 3
    for number, (words, actions) in enumerate(zip(sentences, best_actions(search))):
        best = search.beam_of(np.array([number]), len(words) + 1).score[0]
        assert best == pytest.approx(scores(p, words, [actions])[0], abs=1e-3)


def test_a_word_with_few_analyses_does_not_send_the_search_down_to_the_deepest_nesting():
    def first_word(max_open):
        p = tiny.generative(TopDown("A", max_open=max_open, max_unary=4))
        p.controller.actions.bias[NT:] -= 3
        # With one label, only ever deeper analyses could fill this word beam.
        return read(p, [["The"]], Sizes(100, 90, 1, True))[0].words[0]

    shallow, deep = first_word(20), first_word(100)
    assert deep.actions == shallow.actions
    assert deep.surprisal == pytest.approx(shallow.surprisal, abs=1e-4)


def test_a_word_opens_any_number_of_phrases_if_that_is_its_best_analysis():
    p = tiny.generative(TopDown("A", max_open=15, max_unary=15))
    p.controller.actions.bias[NT:] += 20
    assert read(p, [["The"]], NARROW)[0].words[0].opened == 15


def test_a_sentence_ends_even_if_every_hypothesis_needs_another_word():
    p = tiny.generative(TopDown("AB", **BOUNDS))
    p.controller.actions.bias[NT:] += 20
    search = BeamSearch(p, [["Hi"]], Sizes(2, 1, 1, True))
    [reading] = readings(search, [["Hi"]], partial_trees=0)
    assert reading.end_recovered and not reading.words[0].recovered
    [actions] = best_actions(search)
    assert actions[1:] == [SHIFT, REDUCE]
    assert reading.lm_score == pytest.approx(scores(p, ["Hi"], [actions])[0], abs=1e-3)


@pytest.mark.parametrize("kind", [TopDown, InOrder])
@pytest.mark.parametrize("prefix", [(), ("The",)])
def test_next_words_have_the_probabilities_that_reading_them_gives(kind, prefix):
    p = model(kind)
    ranked = next_tokens(p, prefix, WIDE, count=8)
    assert ranked == next_tokens(p, prefix, WIDE, count=1000)[:8]
    sentences = [(*prefix, token) if token else prefix for token, _ in ranked]
    for (token, probability), reading in zip(ranked, read(p, sentences, WIDE)):
        bits = reading.words[-1].surprisal if token else reading.end_surprisal
        assert probability == pytest.approx(2**-bits, rel=1e-3)


@pytest.mark.parametrize(("kind", "shape"), [(TopDown, "all summaries"), (InOrder, "attention")])
def test_sentences_are_drawn_by_their_probability(kind, shape):
    p = tiny.generative(kind("AB", **BOUNDS), SHAPES[shape])
    words = p.word_model
    # Sampling leaves out unknown words and mixed capitals, so the model must do without them.
    words.word_bias[: words.lexicon.class_count + 3] += 30
    words.word_bias[: words.lexicon.class_count] -= 60
    words.case_output.bias[1:] -= 30
    options = {"seed": 0, "temperature": 1.0, "max_words": 6}
    samples = sample_sentences(p, ["The"], WIDE, count=1500, **options)
    trees = Counter(Tree(tuple(w), ("NN",) * len(w), phrases) for w, phrases in samples)
    assert all(
        extent(tree)[1] == 1 and tree.words[0] == "The" and len(tree.words) <= 6 for tree in trees
    )
    prefix = read(p, [["The"]], WIDE)[0].words[0].surprisal * math.log(2)
    common = [(tree, seen) for tree, seen in trees.most_common() if len(tree.words) < 5][:8]
    assert any(len(tree.words) > 1 for tree, _ in common)
    for tree, seen in common:
        expected = 1500 * math.exp(prefix - p.loss([tree]).item())
        assert abs(seen - expected) < 4 * math.sqrt(expected) + 1
    assert sample_sentences(p, ["The"], WIDE, count=5, **options) == samples[:5]
    assert sample_sentences(p, ["The"], WIDE, count=5, **options | {"seed": 1}) != samples[:5]
    cold = sample_sentences(p, [], WIDE, count=5, **options | {"temperature": 1e-4})
    assert cold == cold[:1] * 5
