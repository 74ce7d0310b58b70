# mypy: allow-untyped-defs
import random
from collections import Counter

import pytest

from spacy_rnng import InputError
from spacy_rnng.trees.labels import PUNCTUATION_TAGS
from spacy_rnng.trees.reading.brackets import parse_brackets
from spacy_rnng.trees.scoring.brackets import BracketScorer
from spacy_rnng.trees.tree import Phrase, Tree

GOLD = "(S (NP (PRP I)) (VP (VBD saw) (NP (DT a) (NN cat)) (PP (IN in) (NP (NN town)))) (. .))"


def trees(text):
    return list(parse_brackets([text], "test"))


def score(gold, predicted, **settings):
    scorer = BracketScorer(**settings)
    scorer.add(trees(gold), trees(predicted))
    return scorer.scores()


def test_a_worked_example():
    predicted = (
        "(S (NP (PRP I)) (VP (VBD saw) (DT a) (NP (VB cat) (ADVP (IN in) (NN town)))) (. .))"
    )
    scores = score(GOLD, predicted)
    assert scores.pop("brackets_per_type") == {
        "ADVP": {"p": 0, "r": 0, "f": 0, "gold": 0},
        "NP": {"p": 1 / 2, "r": 1 / 3, "f": 2 / 5, "gold": 3},
        "PP": {"p": 0, "r": 0, "f": 0, "gold": 1},
        "S": {"p": 1, "r": 1, "f": 1, "gold": 1},
        "VP": {"p": 1, "r": 1, "f": 1, "gold": 1},
    }
    assert scores == {
        "brackets_p": 3 / 5,
        "brackets_r": 3 / 6,
        "brackets_f": 6 / 11,
        "unlabelled_p": 4 / 5,
        "unlabelled_r": 4 / 6,
        "unlabelled_f": 8 / 11,
        "exact_match": 0,
        "tag_acc": 6 / 7,
        "evalb_tag_acc": 5 / 6,
        "average_crossing": 1,
        "no_crossing": 0,
        "two_or_less_crossing": 1,
    }


@pytest.mark.parametrize(
    ("gold", "predicted"),
    [
        ("(TOP (NP (NN a)))", "(NP (NN a))"),
        ("(S (VP (VB Go)) (. !))", "(S (VP (VB Go) (NN !)))"),
        ("(S (VB Go) (X (. !)))", "(S (VB Go) (. !))"),
        ("(S=2 (NP-SBJ (-NONE- *)) (VP-TPC-1 (VB Go)))", "(S (VP (VB Go)))"),
        ("(VP (VB Go) (PRT (RP on)))", "(VP (VB Go) (ADVP (RB on)))"),
    ],
)
def test_differences_that_do_not_count(gold, predicted):
    scores = score(gold, predicted)
    assert (scores["brackets_f"], scores["exact_match"]) == (1, 1)


def test_brackets_are_a_multiset():
    scores = score("(NP (NP (NN a)))", "(NP (NP (NP (NN a))))")
    assert (scores["brackets_p"], scores["brackets_r"], scores["exact_match"]) == (2 / 3, 1, 0)


def test_settings():
    gold, predicted = "(VP (NML (VB a)) (PRT (RP b)) (PU c))", "(VP (VB a) (ADVP (RP b) (PU c)))"
    assert score(gold, predicted)["brackets_r"] == 1 / 3
    assert score(gold, predicted, ignore_labels=["NML"])["brackets_r"] == 1 / 2
    assert score(gold, predicted, punctuation_tags=["PU"])["brackets_r"] == 2 / 3
    scores = score(gold, predicted, punctuation_tags=["PU"], equivalent_labels={})
    assert scores["brackets_r"] == 1 / 3


def test_other_tokens_cost_tags_but_no_brackets():
    scores = score(
        "(S (NP (NNP Ann)) (VP (MD can) (RB not)) (. .))", "(S (NP (NNP Ann)) (VP (MD cannot.)))"
    )
    assert (scores["brackets_f"], scores["tag_acc"], scores["evalb_tag_acc"]) == (1, 1 / 4, 1 / 3)


def test_a_token_with_a_space_covers_two_words():
    scorer = BracketScorer()
    merged = Tree(("ice cream",), ("NN",), (Phrase("NP", 0, 1),))
    scorer.add(trees("(NP (NN ice) (NN cream))"), [merged])
    assert scorer.scores()["brackets_f"] == 1


def test_other_sentence_boundaries():
    scores = score("(S (VP (VB Go))) (S (VP (VB Run)))", "(S (VP (VB Go)) (VP (VB Run)))")
    assert (scores["brackets_p"], scores["brackets_r"]) == (2 / 3, 2 / 4)


@pytest.mark.parametrize("predicted", ["(NP (NN cap))", "(NP (NN cats))", ""])
def test_other_characters_are_an_error(predicted):
    with pytest.raises(InputError, match=r"different texts.*gold has 'cat'"):
        score("(NP (NN cat))", predicted)


def test_empty_totals():
    scores = score("", "")
    assert scores.pop("brackets_per_type") == {}
    assert set(scores.values()) == {0}
    scores = score("(X (. .))", "(X (. .))")
    assert (scores["brackets_f"], scores["exact_match"], scores["tag_acc"]) == (0, 1, 1)


@pytest.mark.parametrize("length", [150, 5000])
def test_long_binarised_trees(length):
    words, tags = ("a",) * length, ("NN",) * length
    right = Tree(words, tags, tuple(Phrase("S", start, length) for start in range(length - 1)))
    left = Tree(words, tags, tuple(Phrase("S", 0, end) for end in range(length, 1, -1)))
    scorer = BracketScorer()
    scorer.add([right], [right])
    assert scorer.scores()["brackets_f"] == 1
    scorer.add([right], [left])
    assert scorer.scores()["average_crossing"] == (length - 2) / 2


def random_tree(generator, words):
    phrases, spans = [], [(0, len(words))]
    while spans:
        start, end = spans.pop()
        phrases.append(Phrase(generator.choice("AB"), start, end))
        middle = generator.randint(start, end)
        halves = [(middle, end), (start, middle)]
        spans += [(a, b) for a, b in halves if a < b and generator.random() < 0.8]
    tags = generator.choices(["NN", "VB", "DT", ","], k=len(words))
    return Tree(words, tuple(tags), tuple(phrases))


def word_brackets(tree, gold_tags):
    """Brackets as EVALB counts them, in words."""

    def before(index):
        return sum(tag not in PUNCTUATION_TAGS for tag in gold_tags[:index])

    brackets = [(label, before(start), before(end)) for label, start, end in tree.phrases]
    return [(label, start, end) for label, start, end in brackets if start < end]


def test_scores_equal_counting_in_words_and_comparing_every_pair():
    generator = random.Random(0)
    scorer, totals = BracketScorer(), Counter()
    for _ in range(300):
        words = tuple("x" * generator.randint(1, 4) for _ in range(generator.randint(1, 14)))
        gold_tree, predicted_tree = random_tree(generator, words), random_tree(generator, words)
        scorer.add([gold_tree], [predicted_tree])
        gold = word_brackets(gold_tree, gold_tree.tags)
        predicted = word_brackets(predicted_tree, gold_tree.tags)
        totals.update(
            gold=len(gold),
            predicted=len(predicted),
            matched=sum((Counter(gold) & Counter(predicted)).values()),
            exact=int(sorted(gold) == sorted(predicted)),
            crossing=sum(
                any(a < start < b < end or start < a < end < b for _, a, b in gold)
                for _, start, end in predicted
            ),
        )
    scores = scorer.scores()
    assert min(totals.values()) > 0
    assert scores["brackets_p"] == totals["matched"] / totals["predicted"]
    assert scores["brackets_r"] == totals["matched"] / totals["gold"]
    assert scores["exact_match"] == totals["exact"] / 300
    assert scores["average_crossing"] == totals["crossing"] / 300
