"""The faults that the presets of MASC and CRAFT mend."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_traces import read

from spacy_rnng.trees.reading.mending import balance_pairs, close_list_markers

TAGS = {"<": "-LRB- -LRB-", ">": "-RRB- -RRB-", "“": "`` “", "”": "'' ”", '"': '" "', "to": "TO to"}


def penn(text):
    """Words get tags, and `<` and `>` stand for round brackets."""
    return re.sub(r"(?<= )[^\s()]+", lambda word: f"({TAGS.get(word[0], f'NN {word[0]}')})", text)


@pytest.mark.parametrize("preset", ["masc", "craft"])
@pytest.mark.parametrize(
    ("faulty", "mended"),
    [
        ("(S (NP (NP a) < (NP b)) > (VP c))", "(S (NP (NP a) < (NP b) >) (VP c))"),
        ("(S (NP a < b) (VP > c))", "(S (NP a < b >) (VP c))"),
        ("(S (NP a <) (VP b > c))", "(S (NP a) (VP < b > c))"),
        ("(S (NP a < b < c) > > d)", "(S (NP a < b < c > >) d)"),
        ("(S (NP a “ b) ” (VP c))", "(S (NP a “ b ”) (VP c))"),
        ("(S (NP “ a) (VP b) ”)", "(S “ (NP a) (VP b) ”)"),
        ("(S (LST a) > (VP b))", "(S (LST a >) (VP b))"),
        ("(S < (LST a) > (VP b))", "(S (LST < a >) (VP b))"),
        ("(S < see (LST a) > (VP b))", "(S < see (LST a) > (VP b))"),
        ("(S < (NP a) > (VP b > c))", "(S < (NP a) > (VP b > c))"),
    ],
)
def test_pairs_and_list_markers(preset, faulty, mended):
    assert read(penn(faulty), preset) == read(penn(mended))
    assert (read(penn(faulty)) == read(penn(mended))) == (faulty == mended)


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ('" a " b " c', "``,'',``"),
        ('a . "', "''"),
        ('a , " she said , " b . "', "'',``,''"),
        ('She said , " It is', "``"),
    ],
)
def test_a_quotation_may_have_begun_in_an_earlier_tree(text, tags):
    assert ",".join(tag for tag in read(penn(f"(S {text})"), "masc").tags if tag != "NN") == tags


def test_only_the_preposition_to_is_retagged():
    assert read(penn("(VP to (VP go (PP to (NP bed))))"), "masc").tags == ("TO", "NN", "IN", "NN")


PHRASES = st.recursive(
    st.sampled_from(["a", "<", ">", "“", "”"]),
    lambda inner: st.builds(
        "({} {})".format,
        st.sampled_from(["NP", "LST"]),
        st.lists(inner, min_size=1, max_size=4).map(" ".join),
    ),
    max_leaves=14,
)


@settings(max_examples=500, deadline=None, derandomize=True)
@given(st.lists(PHRASES, min_size=1, max_size=4))
def test_mending_leaves_a_tree_over_the_same_words(phrases):
    tree = read(penn(f"(S {' '.join(phrases)})"))
    mended = balance_pairs(close_list_markers(tree))
    assert read(mended.to_brackets()) == mended and mended.words == tree.words
