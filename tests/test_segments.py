"""`segments`, with and without a limit."""

import csv
from itertools import pairwise

import pytest
from commands import rnng
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc
from test_coordination import typed
from test_roles import ANY_TREE, VOCAB, read

from spacy_rnng import InputError, segments, to_frame
from spacy_rnng.doc.records import doc_from_words, write_parses
from spacy_rnng.trees.parses import Parse, fallback

STORM = (
    "(S (SBAR-TMP (WHADVP When/WRB) (S (NP-SBJ it/PRP) (VP rained/VBD))) ,/, (S (NP-SBJ we/PRP)"
    " (VP stayed/VBD (PP in/IN (NP the/DT old/JJ barn/NN)))) ,/, but/CC (S (NP-SBJ (NP the/DT"
    " children/NNS) (SBAR (WHNP who/WP) (S (VP had/VBD (NP boots/NNS))))) (VP did/VBD n't/RB"
    " (VP want/VB (S (VP to/TO (VP come/VB)))))) ./.)"
)


def cut(text, **limits):
    return "|".join(span.text for span in segments(text, **limits))


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (
            STORM,
            "When it rained,|we stayed in the old barn,|but the children|who had boots|"
            "didn't want to come.",
        ),
        (
            "(S (NP-SBJ Bo/NNP) (VP said/VBD (SBAR that/IN (S (SBAR-ADV if/IN (S (NP-SBJ it/PRP)"
            " (VP rains/VBZ))) ,/, (NP-SBJ we/PRP) (VP stay/VBP)))) ./.)",
            "Bo said|that if it rains,|we stay.",
        ),
        (
            '(S (NP-SBJ Bo/NNP) (VP said/VBD ,/, "/`` (S (NP-SBJ It/PRP)'
            " (VP hurts/VBZ))) ./. \"/'')",
            'Bo said,|"It hurts."',
        ),
        (
            "(S (S (VP Sit/VB)) and/CC (ADVP then/RB) (S (NP-SBJ we/PRP) (VP talk/VBP)))",
            "Sit|and then we talk",
        ),
        (
            "(S (NP-SBJ Bo/NNP) (VP said/VBD \"/`` (S (NP-SBJ Dogs/NNS) (VP bark/VBP)) \"/''))",
            'Bo said|"Dogs bark"',
        ),
        ("(S (NP-SBJ I/PRP) (VP left/VBD (S-PRP (VP to/TO (VP eat/VB)))))", "I left|to eat"),
        ("(S (NP-SBJ I/PRP) (VP let/VBD (S (NP-SBJ him/PRP) (VP go/VB))))", "I let him go"),
        ("(S (NP-SBJ I/PRP) (VP (VP sat/VBD) and/CC (VP slept/VBD)))", "I sat and slept"),
    ],
)
def test_without_a_limit_they_are_the_clauses(short, expected):
    assert cut(typed(short)) == expected


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({"max_characters": 200}, typed(STORM).text),
        (
            {"max_characters": 60},
            "When it rained, we stayed in the old barn,|"
            "but the children who had boots didn't want to come.",
        ),
        (
            {"max_characters": 32},
            "When it rained,|we stayed in the old barn,|but the children who had boots|"
            "didn't want to come.",
        ),
        (
            {"max_words": 4},
            "When it rained,|we stayed|in the old barn,|but the children|who had boots|"
            "didn't want to come.",
        ),
        (
            {"max_words": 4, "max_characters": 16},
            "When it rained,|we stayed|in the old barn,|but the children|who had boots|"
            "didn't want|to come.",
        ),
    ],
)
def test_the_highest_boundaries_are_cut_first(limits, expected):
    assert cut(typed(STORM), **limits) == expected


def test_a_comma_before_a_conjunction_is_a_better_cut_than_one_after_a_pronoun():
    doc = typed(
        "(S (NP-SBJ She/PRP) (VP (VP sings/VBZ (ADVP well/RB)) ,/, and/CC (VP dances/VBZ)) ./.)"
    )
    assert cut(doc, max_words=4) == "She sings well,|and dances."


def test_an_auxiliary_stays_with_its_verb():
    doc = typed("(S (NP-SBJ We/PRP) (VP have/VBP (VP lost/VBN (NP the/DT old/JJ key/NN))) ./.)")
    assert cut(doc, max_words=4) == "We have lost|the old key."


def test_a_hyphen_between_spaces_may_be_a_dash():
    tree = read("(S (S (NP-SBJ I/PRP) (VP left/VBD)) -/: (S (NP-SBJ he/PRP) (VP stayed/VBD)))")
    assert cut(tree) == cut(tree, max_words=2) == "I left -|he stayed"


def test_a_written_word_stays_whole_with_its_marks():
    doc = typed(
        "(S -/NFP (NP-SBJ (NP Bo/NNP 's/POS) well/RB -/HYPH fed/VBN cat/NN) (PRN -LRB-/-LRB-"
        " (NP $/$ 5/CD) -RRB-/-RRB-) (VP ca/MD n't/RB (VP purr/VB)) !/.)"
    )
    assert cut(doc, max_words=1) == "- Bo's|well-fed|cat|($5)|can't|purr!"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(ANY_TREE, st.none() | st.integers(1, 5), st.none() | st.integers(1, 30), st.data())
def test_segments_cover_any_span_and_keep_to_the_limits(tree, words, characters, data):
    doc = Doc(VOCAB, ["\n", *tree.words, "\n", *tree.words])
    size = len(tree.words)
    write_parses(doc, [(range(start, start + size), Parse(tree)) for start in (1, size + 2)])
    start = data.draw(st.integers(0, len(doc) - 1))
    for span in (doc[:], doc[start : data.draw(st.integers(start + 1, len(doc)))]):
        found = segments(span, words, characters)
        assert [token.i for piece in found for token in piece] == [token.i for token in span]
        for piece in found:
            tokens = piece.text.split()
            assert not (piece.start < size + 1 and piece.end > size + 2)
            assert len(piece.text.strip()) <= (characters or 1000) or len(tokens) == 1
            assert sum(token.isalpha() for token in tokens) <= (words or 1000)


def nouns(children):
    return st.lists(children, min_size=1, max_size=3).map(lambda parts: f"(NP {' '.join(parts)})")


@settings(max_examples=100, derandomize=True, deadline=None)
@given(nouns(st.recursive(st.just("cup/NN"), nouns, max_leaves=20)), st.integers(1, 6))
def test_no_phrase_that_fits_is_broken_unless_a_function_word_needs_it(short, limit):
    tree = read(short)
    for piece in segments(tree, max_words=limit):
        assert all(end - start > limit for _, start, end in tree.phrases if start < piece.end < end)


def test_any_tree_can_be_cut_to_a_limit():
    chinese = typed("(IP (NP 他/PN 们/M) (VP 跑/VV 了/AS) 。/PU)", spaced=False)
    assert cut(chinese, max_characters=3) == "他们|跑了。"
    with pytest.raises(InputError, match="max_words"):
        segments(typed("(IP (NN 他/PN) (VV 跑/VV))"))
    words = ("one", "two", ",", "three", "four") * 600
    doc = doc_from_words(VOCAB, words)
    write_parses(doc, [(range(len(doc)), fallback(words))])
    assert all(left.text.endswith(",") for left, _ in pairwise(segments(doc, max_words=5)))
    assert segments(Doc(VOCAB)) == []


@pytest.mark.parametrize("limit", [0, -3, 2.5, "7"])
def test_a_limit_is_a_positive_whole_number(limit):
    with pytest.raises(InputError, match="whole number"):
        segments(typed(STORM), max_characters=limit)


def test_a_table_of_segments():
    frame = to_frame(typed(STORM), "segments", max_characters=60)
    assert frame[["segment", "start", "start_char"]].values.tolist() == [[0, 0, 0], [1, 11, 43]]
    text = "When it rained, we stayed in the old barn."
    output = rnng("parse", "-", "--format", "segments", "--max-words", 6, input=text).stdout
    found = [row["text"] for row in csv.DictReader(output.splitlines())]
    assert found == ["When it rained,", "we stayed in the old barn."]
    assert "--format segments" in rnng("parse", "-", "--max-words", 6, input=text, status=1).output
