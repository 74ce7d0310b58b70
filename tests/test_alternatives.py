"""The k best trees, confidences, constraints and given trees, against enumeration."""

import math
import random
from dataclasses import replace
from itertools import combinations

import nltk
import numpy as np
import pytest
import spacy
import tiny
import torch
from commands import rnng
from spacy.tokens import Doc, Span
from test_search import SAMPLING, SYSTEM, TREES, WORDS, enumerate_scores

import spacy_rnng
from spacy_rnng import InputError
from spacy_rnng.search.batching import Sentence
from spacy_rnng.search.constraint_mask import ConstraintMask
from spacy_rnng.search.parsing import parse_sentences
from spacy_rnng.search.sampling.posterior import Calibration, calibration_error
from spacy_rnng.trees.transitions.constraints import ANY, Constraints
from spacy_rnng.trees.transitions.derivations import Derivations
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown
from spacy_rnng.trees.tree import Phrase

TEXT = "She saw the man with the telescope."


@torch.no_grad()
def exhaust(constraints=None, **settings):
    """A parse from enough samples to draw every tree, and each tree's log q and log p."""
    q, p = tiny.discriminative(SYSTEM), tiny.generative(SYSTEM)
    search_settings = replace(SAMPLING, samples=10**7, roulette=False, **settings)
    sentences = [Sentence(WORDS[:2], WORDS[:2]), Sentence(WORDS, WORDS, constraints)]
    parses = parse_sentences(
        search_settings, q, p, sentences, tiny.encoder()([*WORDS[:2], *WORDS], [2, 3])
    )
    return parses[1], *enumerate_scores(q, p)


def assert_confidences(parse, exact):
    shares = [exact[[x in t.phrases for t in TREES]].sum().item() for x in parse.tree.phrases]
    assert parse.confidence == pytest.approx(shares, abs=0.0025)


@pytest.mark.parametrize("weight", [0, 0.4])
def test_the_k_best_and_the_confidences_are_those_of_all_trees(weight):
    parse, log_q, log_p = exhaust(proposal_weight=weight, k_best=4)
    exact = ((1 - weight) * log_p + weight * log_q).softmax(0)
    best = exact.topk(4)
    assert [found.phrases for found in parse.k_best] == [TREES[i].phrases for i in best.indices]
    assert [found.probability for found in parse.k_best] == pytest.approx(best.values, abs=1e-4)
    assert_confidences(parse, exact)


def test_a_constrained_search_finds_the_best_of_the_trees_that_are_left():
    free = exhaust(proposal_weight=0.4)[0]
    required = [
        next(x for x in (Phrase("A", 0, 2), Phrase("A", 1, 3)) if x not in free.tree.phrases)
    ]
    parse, log_q, log_p = exhaust(
        Constraints(WORDS, required, [], max_unary=1), proposal_weight=0.4
    )
    left = torch.tensor([required[0] in tree.phrases for tree in TREES])
    merit = (0.6 * log_p + 0.4 * log_q).masked_fill(~left, -math.inf)
    assert parse.tree.phrases == TREES[merit.argmax()].phrases
    assert_confidences(parse, merit.softmax(0))
    assert parse.lm_score == pytest.approx(log_p[left].logsumexp(0).item(), abs=1e-3)


def satisfies(phrases, required, uncrossed):
    def has(words):
        labels = (phrase.label for phrase in phrases if phrase[1:] == words)
        wanted = dict.fromkeys(x.label for x in required if x[1:] == words and x.label)
        return any(x[1:] == words for x in phrases) and all(label in labels for label in wanted)

    crosses = any(a < c < b < d or c < a < d < b for _, a, b in phrases for c, d in uncrossed)
    return not crosses and all(has(phrase[1:]) for phrase in required)


def reachable(system, constraints, length):
    derivations = Derivations([length])
    mask, at, ends = ConstraintMask(system, derivations, [constraints]), np.arange(1), []
    while len(at):
        logits = np.where(system.legal(derivations, at, known_length=True), 0.0, -np.inf)
        rows, actions = np.isfinite(mask.restrict(at, logits)).nonzero()
        at = system.advance(derivations, at[rows], actions)
        ends += at[system.is_final(derivations, at)].tolist()
        at = at[~system.is_final(derivations, at)]
    return set(system.phrases(derivations, system.reduces(derivations, np.array(ends))))


@pytest.mark.parametrize("kind", [TopDown, InOrder])
@pytest.mark.parametrize(("length", "labels", "unary"), [(3, "AB", 1), (2, "AB", 2), (4, "A", 1)])
def test_constraints_leave_exactly_the_trees_that_meet_them_and_no_dead_end(
    kind, length, labels, unary
):
    words, generator = "abcd"[:length], random.Random(0)
    bounds = {"max_open": 10, "max_unary": unary}
    trees = [tree.phrases for tree in tiny.all_trees(words, labels, **bounds)]
    spans, impossible = list(combinations(range(length + 1), 2)), 0
    for _ in range(60):
        chosen = generator.choices(spans, k=generator.randrange(5))
        required = [Phrase(generator.choice([ANY, *labels]), *span) for span in chosen]
        uncrossed = generator.choices(spans, k=generator.randrange(3))
        expected = {tree for tree in trees if satisfies(tree, required, uncrossed)}
        if expected:
            constraints = Constraints(words, required, uncrossed, max_unary=unary)
            assert reachable(kind(labels, **bounds), constraints, length) == expected
        else:
            impossible += 1
            with pytest.raises(InputError):
                Constraints(words, required, uncrossed, max_unary=unary)
    assert impossible or length == 2


@pytest.fixture(scope="module")
def constrained():
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config={"required_spans": "must", "uncrossed_spans": "ents"})

    def parse(text, *required, ents=(), inference="sampling", sent_starts=None):
        parser = nlp.get_pipe("rnng_parser")
        parser.search_settings = replace(parser.search_settings, inference=inference)
        doc = Doc(nlp.vocab, [token.text for token in nlp.tokenizer(text)], sent_starts=sent_starts)
        doc.spans["must"] = [Span(doc, *span) for span in required]
        doc.ents = [Span(doc, *span, "ORG") for span in ents]
        return [(span.start, span.end, span.label_) for span in nlp(doc)._.constituents]

    return parse


@pytest.mark.parametrize("inference", ["greedy", "sampling"])
def test_spans_of_a_doc_steer_the_parser(constrained, inference):
    text = f"Hello.\n\n{TEXT}"
    assert (5, 10, "NP") in constrained(text, (5, 10, "NP"), inference=inference)
    assert any(x[:2] == (4, 6) for x in constrained(text, (4, 6), inference=inference))
    assert (7, 10, "PP") in constrained(text, inference=inference)
    found = constrained(text, ents=[(6, 8)], inference=inference)
    assert not any(7 in phrase[:2] for phrase in found)
    assert (0, 8, "S") in constrained("I read Go! Run! twice.", ents=[(2, 6)], inference=inference)


@pytest.mark.parametrize(
    ("required", "options", "message"),
    [
        ([(1, 3), (2, 4)], {}, "'saw the' cannot be a constituent, as it would cross 'the man'"),
        ([(2, 4)], {"ents": [(3, 5)]}, "would cross 'man with'"),
        ([(2, 4, "PERSON")], {}, "the model's labels are"),
        ([(2, 6)], {"sent_starts": [True, False, False, False] * 2}, "sentence boundary"),
        ([(2, 4)], {"inference": "beam"}, "beam"),
    ],
)
def test_impossible_constraints_say_why(constrained, required, options, message):
    with pytest.raises(InputError, match=message):
        constrained(TEXT, *required, **options)


def test_alternatives_and_confidences_are_stored_and_survive_merging(bundled):
    text = "She saw old men and women from the hill with dogs."
    doc = Doc(bundled["sampling"].vocab).from_bytes(bundled["sampling"](text).to_bytes())
    trees, probabilities = zip(*doc[:]._.k_best)
    assert trees[0] == doc._.trees[0] and len(set(map(str, trees))) == len(trees) > 1
    assert list(probabilities) == sorted(probabilities, reverse=True) and sum(probabilities) < 1.001
    before = {(span.text, span.label_): span._.confidence for span in doc._.constituents}
    assert before["She", "NP"] > 0.9 > min(before.values()) > 0
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
    after = {(span.text, span.label_): span._.confidence for span in doc._.constituents}
    assert after.items() < before.items()
    greedy = bundled["greedy"](TEXT)[:]
    assert greedy._.k_best is None and greedy._.confidence is None


def test_a_calibration_is_found_again_from_its_outcomes():
    generator = np.random.default_rng(0)
    shares = generator.uniform(0.01, 0.99, 50_000)
    is_right = (generator.random(len(shares)) < Calibration(0.5, -0.7)(shares)).astype(float)
    fitted = Calibration.fit(shares, is_right)
    assert fitted == pytest.approx((0.5, -0.7), abs=0.03)
    assert calibration_error(fitted(shares), is_right) < 0.01 < calibration_error(shares, is_right)
    assert calibration_error(np.array([0.2, 0.9]), np.array([1, 0])) == pytest.approx(0.85)
    assert "Fitted" in rnng("calibrate", tiny.SAMPLE / "dev.mrg", "--samples", 8).stdout


def test_a_given_tree_is_scored_in_any_notation(bundled):
    nlp = bundled["sampling"]
    doc = nlp("Birds (mostly) sing.")
    score = spacy_rnng.score_tree(doc._.trees[0], nlp)
    assert doc._.lm_score - 4 < score <= doc._.lm_score
    assert spacy_rnng.score_tree(f"( {doc[:]._.parse_string}\n)", nlp) == score
    flat = nltk.Tree("PP", [nltk.Tree("NN", [token.text]) for token in doc])
    assert spacy_rnng.score_tree(flat, nlp) < score - 5
    assert spacy_rnng.score_tree("(S " * 9 + "(NN a)" + ")" * 9, nlp) == -math.inf
    for text, message in [("(S (NN a)", "unbalanced"), ("(FOO (NN a))", "FOO"), ("", "found 0")]:
        with pytest.raises(InputError, match=message):
            spacy_rnng.score_tree(text, nlp)
