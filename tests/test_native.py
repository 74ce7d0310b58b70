"""The compiled engine agrees with the reference path, in every build that this processor runs."""

import copy
import shutil
import sys

import numpy as np
import pytest
import tiny
import torch
from engines import engine
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_rnng.doc.records import read_trees
from spacy_rnng.native.library import build_name, usable_builds
from spacy_rnng.nn.engine.compiled import CompiledActivations
from spacy_rnng.search.fixed_trees import compose, joint_scores
from spacy_rnng.search.greedy import greedy
from spacy_rnng.search.sampling.proposal import propose, sentence_keys
from spacy_rnng.search.second_opinion import log_q
from spacy_rnng.trees.transitions.derivations import Derivations
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown

BUILDS = list(usable_builds())
each_build = pytest.mark.parametrize("build", BUILDS)
seeded = settings(max_examples=25, deadline=None, derandomize=True)


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("gcc"), reason="No compiler.")
def test_installing_with_a_compiler_builds_the_engine():
    assert "plain" in BUILDS


def test_the_variable_turns_it_off():
    with engine("off"):
        assert build_name() is None


@each_build
@pytest.mark.parametrize("kind", [TopDown, InOrder])
@pytest.mark.parametrize(
    "shape",
    [
        tiny.settings("attention"),
        tiny.settings("attention", layers=1, buffer=True, places=True),
        tiny.settings("ends", layers=3, buffer=True),
    ],
    ids=["attention", "places", "ends"],
)
def test_the_generative_model_scores_and_composes_alike(build, kind, shape):
    # So many trees that the ring of projections goes round.
    model, trees = tiny.generative(tiny.sample_system(kind), shape), tiny.sample_trees()
    found = []
    for name in (build, "off"):
        with engine(name):
            is_compiled = isinstance(
                model.begin(Derivations([1]), ["a"]).activations, CompiledActivations
            )
            assert is_compiled == (name != "off")
            found.append((joint_scores(model, trees), list(compose(model, trees[:30]))))
    (scores, composed), (expected, reference) = found
    np.testing.assert_allclose(scores, expected, atol=0.01)
    for compiled, other in zip(composed, reference):
        np.testing.assert_allclose(compiled.vectors, other.vectors, atol=5e-3)
        if model.has_attention:
            weights = (np.concatenate([*each.attention, each.gates]) for each in (compiled, other))
            np.testing.assert_allclose(*weights, atol=5e-3)


@each_build
@pytest.mark.parametrize("kind", [TopDown, InOrder])
def test_trees_that_differ_only_inside_closed_phrases_share_their_states(build, kind):
    system = kind("AB", max_open=3, max_unary=1)
    model, vectors = tiny.discriminative(system), torch.randn(4, tiny.WIDTH)
    oracles = list(map(system.oracle, tiny.all_trees("abcd", "AB", max_open=3, max_unary=1)))
    derivations = Derivations([4])
    ends = system.follow(derivations, oracles, np.zeros(len(oracles), dtype=np.int64))
    with engine(build):
        found = log_q(model, vectors, derivations, ends)
        assert model.begin(derivations, vectors).activations.stacks.state_count < len(oracles) * 3
    with engine("off"):
        np.testing.assert_allclose(found, log_q(model, vectors, derivations, ends), atol=0.01)


@each_build
def test_the_encoder_reads_alike(build):
    encoder, trees = tiny.encoder(), tiny.sample_trees()[:70]
    inputs = [word for tree in trees for word in tree.words], [len(tree.words) for tree in trees]
    with torch.no_grad(), engine(build):
        found = encoder(*inputs)
    torch.testing.assert_close(found, encoder(*inputs).detach(), atol=2e-3, rtol=0)


class StepByStep:
    """A pass that leaves the loop to the search."""

    def __init__(self, inner):
        self.system, self.derivations = inner.system, inner.derivations
        self.update, self.next_actions = inner.update, inner.next_actions


@each_build
@seeded
@given(
    st.lists(st.tuples(st.integers(1, 7), st.integers(1, 40)), min_size=1, max_size=4),
    st.integers(1, 6),
    st.integers(1, 3),
    st.sampled_from([1.0, 0.7]),
    st.booleans(),
    st.sampled_from([TopDown, InOrder]),
)
def test_the_compiled_loop_draws_the_same_trees(
    build, sizes, depth, unary, flattening, with_greedy, kind
):
    model = tiny.discriminative(kind("ABC", max_open=depth, max_unary=unary))
    lengths, counts = map(np.array, zip(*sizes))
    vectors, keys = (
        torch.randn(lengths.sum(), tiny.WIDTH),
        sentence_keys(["a" * n for n in lengths], 0),
    )
    found = []
    for wrap in (lambda inner: inner, StepByStep):
        drawn, best = Derivations(lengths.tolist()), Derivations(lengths.tolist())
        with engine(build):
            running = wrap(model.begin(drawn, vectors))
            trees, scores = propose(
                running,
                counts,
                keys,
                flattening=flattening,
                with_greedy=with_greedy,
                survival_rate=0.5 if with_greedy else 1,
            )
            ends = greedy(wrap(model.begin(best, vectors)))
        exact = [*drawn.nodes, *best.nodes, ends, trees.node, trees.samples, trees.key]
        found.append(
            (
                np.concatenate([column.astype(np.int64) for column in exact]),
                [*scores, *trees.log_inclusion],
            )
        )
    assert np.array_equal(found[0][0], found[1][0])
    np.testing.assert_allclose(found[0][1], found[1][1], atol=1e-5)


@each_build
def test_changed_or_copied_weights_are_packed_again(build):
    model, trees = tiny.generative(tiny.sample_system()), tiny.sample_trees()[:2]
    with engine(build):
        before = joint_scores(model, trees)
        twin = copy.deepcopy(model)
        with torch.no_grad():
            model.controller.stack.layers[1].weight.mul_(2)
        assert joint_scores(model, trees) != pytest.approx(before, abs=0.01)
        del model
        assert joint_scores(twin, trees) == before


@each_build
def test_a_node_without_a_state_is_refused(build):
    with engine(build), pytest.raises(IndexError):
        running = tiny.generative(tiny.sample_system()).begin(Derivations([1]), ["a"])
        running.score_words(np.array([5]), np.array([0]))


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_the_bundled_model_parses_alike(inference, bundled):
    text = "The old sailor (who stood by the rail) didn't say that the zorblax would leave."
    with engine("off"):
        expected = bundled[inference](text)
    for build in BUILDS:
        with engine(build):
            doc = bundled[inference](text)
        assert read_trees(doc) == read_trees(expected)
        assert doc._.attention_heads == expected._.attention_heads
        assert doc._.lm_score == pytest.approx(expected._.lm_score, abs=0.03)


@each_build
@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_a_parse_does_not_depend_on_what_fresh_memory_holds(build, inference, bundled, monkeypatch):
    found, empty = [], np.empty
    for value in (0, 7, np.nan):

        def filled(*arguments, value=value, **options):
            array = empty(*arguments, **options)
            if array.dtype == np.float32:
                array.fill(value)
            return array

        monkeypatch.setattr(np, "empty", filled)
        with engine(build):
            doc = bundled[inference]("The sailor who stood by the rail said that he would leave.")
        found.append((read_trees(doc), doc._.attention_heads, doc._.lm_score))
    assert found[0] == found[1] == found[2]
