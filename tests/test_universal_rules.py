"""The rules that turn Universal Dependencies into phrases."""

import re
import sys

import pytest
from dependency_trees import sentence, sentences, shown
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_rnng.trees.heads import head_places, read_head_marks, with_head_children, with_head_marks
from spacy_rnng.trees.labels import PENN_PHRASE_LABELS
from spacy_rnng.trees.universal.phrases import to_phrases
from spacy_rnng.trees.universal.retokenising import retokenised
from spacy_rnng.trees.universal.turkish import harmonise_turkish
from spacy_rnng.trees.universal.words import (
    ROOT,
    NoTree,
    Word,
    depth_first,
    join,
    lift_crossing_arcs,
    text_of,
)

#: Each sentence, and its tree after the equals sign.
WRITTEN = """
Dann/ADV/2/advmod sah/VERB/0/root er/PRON/2/nsubj den/DET/5/det
Hund/NOUN/2/obj
= (S (ADVP Dann) sah (NP-SBJ er) (NP-OBJ den Hund))

Sie/PRON/5/nsubj hat/AUX/5/aux das/DET/4/det Haus/NOUN/5/obj
verkauft/VERB/0/root ./PUNCT/5/punct
= (S (NP-SBJ Sie) (VP hat (VP (NP-OBJ das Haus) verkauft)) .)

Es/PRON/2/expl fehlt/VERB/0/root Geld/NOUN/2/nsubj
= (S (NP Es) (VP fehlt (NP-SBJ Geld)))

猫/NOUN/5/nsubj が/ADP/1/case 庭/NOUN/5/obl で/ADP/3/case 寝る/VERB/0/root
= (S (NP-SBJ (NP 猫) が) (VP (PP (NP 庭) で) 寝る))

Ali/PROPN/4/nsubj uyuyan/VERB/3/acl kediyi/NOUN/4/obj gördü/VERB/0/root
= (S (NP-SBJ Ali) (VP (NP-OBJ (S (VP uyuyan)) (NP kediyi)) gördü))

我/PRON/2/nsubj 买/VERB/4/acl:relcl 的/SCONJ/2/mark:rel 书/NOUN/0/root
= (NP (SBAR (S (NP-SBJ 我) (VP 买)) 的) (NP 书))

cats/NOUN/0/root and/CCONJ/3/cc dogs/NOUN/1/conj
= (NP cats and dogs)

We/PRON/2/nsubj buy/VERB/0/root and/CCONJ/4/cc sell/VERB/2/conj
books/NOUN/2/obj
= (S (NP-SBJ We) (VP buy and sell (NP-OBJ books)))

What/PRON/0/root/PronType=Int is/AUX/1/cop it/PRON/1/nsubj ?/PUNCT/1/punct
= (SBARQ (WHNP-PRD What) (SQ is (NP-SBJ it)) ?)

That/PRON/3/nsubj is/AUX/3/cop what/PRON/0/root/PronType=Rel I/PRON/5/nsubj
did/VERB/3/acl:relcl
= (S (NP-SBJ That) (VP is (SBAR (WHNP what) (S (NP-SBJ I) (VP did)))))

Ask/VERB/0/root about/SCONJ/5/mark how/ADV/5/advmod/PronType=Int
it/PRON/5/nsubj works/VERB/1/advcl
= (S (VP Ask (PP-ADV about (SBAR (WHADVP how) (S (NP-SBJ it) (VP works))))))

It/PRON/2/nsubj made/VERB/0/root him/PRON/2/obj sad/ADJ/2/xcomp
= (S (NP-SBJ It) (VP made (S (NP-SBJ him) (ADJP-PRD sad))))

Rome/PROPN/0/root [/PUNCT/3/punct Italy/PROPN/1/appos ]/PUNCT/3/punct
= (NP (NP Rome) (PRN [ (NP Italy) ]))

zum/ADP/3/case „/PUNCT/3/punct Hof/NOUN/5/obl “/PUNCT/3/punct gehen/VERB/0/root
= (S (VP (PP zum „ (NP Hof) “) gehen))
"""
EXAMPLES = WRITTEN.split("\n\n")

#: Two ways in which treebanks annotate the same words.
VARIANTS = [
    (
        "Kanzler/NOUN/0/root Helmut/PROPN/1/appos Kohl/PROPN/2/flat",
        "Kanzler/NOUN/0/root Helmut/PROPN/1/flat Kohl/PROPN/1/flat",
    ),
    (
        "公交/NOUN/2/nmod 车/NOUN/3/nmod 站/NOUN/0/root",
        "公交/NOUN/3/compound 车/NOUN/3/compound 站/NOUN/0/root",
    ),
    (
        "他/PRON/2/nsubj 来/VERB/0/root ，/PUNCT/2/punct 喝/VERB/2/conj 茶/NOUN/4/obj",
        "他/PRON/4/nsubj 来/VERB/4/advcl ，/PUNCT/2/punct 喝/VERB/0/root 茶/NOUN/4/obj",
    ),
    (
        "他/PRON/3/nsubj 也/SCONJ/3/mark 来/VERB/0/root",
        "他/PRON/3/nsubj 也/ADV/3/advmod 来/VERB/0/root",
    ),
    (
        "静か/ADJ/3/acl な/AUX/1/aux 町/NOUN/0/root",
        "静か/ADJ/3/amod な/AUX/1/aux 町/NOUN/0/root",
    ),
    (
        "Ali/PROPN/3/nsubj evde/NOUN/3/nmod uyudu/VERB/0/root",
        "Ali/PROPN/3/nsubj evde/NOUN/3/obl uyudu/VERB/0/root",
    ),
    (
        "casa/NOUN/0/root que/SCONJ/3/mark arde/VERB/1/acl:relcl",
        "casa/NOUN/0/root que/PRON/3/nsubj/PronType=Rel arde/VERB/1/acl:relcl",
    ),
    (
        "Ali/PROPN/3/nsubj bana/PRON/3/obl yardım/NOUN/0/root etti/VERB/3/compound:lvc",
        "Ali/PROPN/4/nsubj bana/PRON/4/obl yardım/NOUN/4/compound:lvc etti/VERB/0/root",
    ),
    (
        "uyuyan/VERB/2/acl/VerbForm=Part kedi/NOUN/0/root",
        "uyuyan/ADJ/2/amod kedi/NOUN/0/root",
    ),
    (
        "tartışma/VERB/2/nsubj/Case=Nom bitti/VERB/0/root",
        "tartışma/NOUN/2/nsubj bitti/VERB/0/root",
    ),
    (
        "onun/PRON/2/nmod:poss geldiğini/VERB/3/ccomp duydum/VERB/0/root",
        "onun/PRON/2/nsubj geldiğini/VERB/3/ccomp duydum/VERB/0/root",
    ),
]
#: A sentence as Kenet would have it, and as BOUN would.
TURKISH = [
    (
        "evde/NOUN/2/obl uyuyan/ADJ/3/acl kedi/NOUN/0/root",
        "evde/NOUN/2/obl uyuyan/VERB/3/acl kedi/NOUN/0/root",
    ),
    (
        "eve/NOUN/2/obl gelip/ADV/3/advcl yattı/VERB/0/root",
        "eve/NOUN/2/obl gelip/VERB/3/advcl yattı/VERB/0/root",
    ),
    (
        "Ali/PROPN/3/nsubj gitmek/NOUN/3/xcomp istedi/VERB/0/root",
        "Ali/PROPN/3/nsubj gitmek/VERB/3/xcomp istedi/VERB/0/root",
    ),
    (
        "Ali/PROPN/2/nsubj geldi/VERB/5/parataxis ,/PUNCT/2/punct su/NOUN/5/obj içti/VERB/0/root",
        "Ali/PROPN/2/nsubj geldi/VERB/0/root ,/PUNCT/5/punct su/NOUN/5/obj içti/VERB/2/conj",
    ),
    (
        "sen/PRON/3/nsubj de/CCONJ/1/advmod gel/VERB/0/root",
        "sen/PRON/3/nsubj de/PART/1/advmod:emph gel/VERB/0/root",
    ),
]


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_examples(example):
    text, expected = example.strip().split("\n= ")
    assert shown(to_phrases(sentence(text)).tree) == expected


@pytest.mark.parametrize(("one", "other"), VARIANTS, ids=range(len(VARIANTS)))
def test_two_annotations_give_the_same_phrases(one, other):
    assert to_phrases(sentence(one)).tree.phrases == to_phrases(sentence(other)).tree.phrases


@pytest.mark.parametrize(("kenet", "boun"), TURKISH, ids=range(len(TURKISH)))
def test_turkish_treebanks_are_made_to_agree(kenet, boun):
    as_written = [sentence(kenet), sentence(boun)]
    differing, wanted = (shown(to_phrases(words).tree) for words in as_written)
    harmonised = {shown(to_phrases(harmonise_turkish(words)).tree) for words in as_written}
    assert differing != wanted and harmonised == {wanted}


@settings(deadline=None, derandomize=True)
@given(sentences())
def test_harmonised_turkish_is_still_a_tree_of_its_words(words):
    harmonised = harmonise_turkish(words)
    assert len(depth_first(harmonised)) == len(words) and text_of(harmonised) == text_of(words)


def assert_well_formed(tree):
    assert tree.phrases[0][1:] == (0, len(tree.words))
    above = []
    for (label, start, end), head in zip(tree.phrases, tree.heads, strict=True):
        assert label in PENN_PHRASE_LABELS and start <= head < end
        while above and above[-1].end <= start:
            above.pop()
        assert not above or above[-1].start <= start < end <= above[-1].end
        above.append(tree.phrases[0]._replace(start=start, end=end))
    # A phrase's head is that of one of its children.
    assert with_head_children(tree, head_places(tree)).heads == tree.heads


@settings(max_examples=400, deadline=None, derandomize=True)
@given(sentences())
def test_any_dependency_tree_gives_a_well_formed_tree_of_its_words(words):
    tree = to_phrases(words).tree
    assert list(zip(tree.words, tree.tags)) == [word[:2] for word in words]
    assert_well_formed(tree)
    unmarked = read_head_marks(with_head_marks(tree))
    assert (unmarked, unmarked.heads) == (tree, tree.heads)


def above(words, place):
    while (place := words[place].head) != ROOT:
        yield place


def crosses(words, place):
    head = words[place].head
    between = range(min(place, head) + 1, max(place, head))
    return head != ROOT and any(head not in above(words, other) for other in between)


@settings(deadline=None, derandomize=True)
@given(sentences())
def test_lifting_moves_arcs_up_until_none_cross_and_leaves_other_sentences_alone(words):
    lifted, places = lift_crossing_arcs(words), range(len(words))
    assert not any(crosses(lifted, place) for place in places)
    for place, (old, new) in enumerate(zip(words, lifted)):
        assert new.is_lifted == (new.head != old.head)
        assert new.head == old.head or new.head in above(words, place)
    assert (lifted != words) == any(crosses(words, place) for place in places)


def test_a_lifted_phrase_is_counted_and_has_no_function_tag():
    text = "Das/PRON/4/obj versucht/VERB/0/root er/PRON/2/nsubj lesen/VERB/2/xcomp"
    tree, lifted_arcs = to_phrases(sentence(text))
    assert (shown(tree), lifted_arcs) == ("(S (NP Das) versucht (NP-SBJ er) (S (VP lesen)))", 1)


@settings(deadline=None, derandomize=True)
@given(sentences(), st.data())
def test_joining_any_words_leaves_a_tree(words, data):
    start = data.draw(st.integers(0, len(words) - 1))
    parts = range(start, data.draw(st.integers(start + 1, len(words))))
    joined = join(words, [(parts, "whole")])
    assert len(depth_first(joined)) == len(words) - len(parts) + 1
    assert joined[start].text == "whole"


@settings(deadline=None, derandomize=True)
@given(sentences(), st.sampled_from([r"\S", r"\S+", r"\w+|\S", r"\S\S?"]))
def test_a_retokenised_tree_has_the_tokenizers_tokens(words, pattern):
    tree = retokenised(words, re.compile(pattern).findall)
    text = "".join(word.text + " " * word.has_space for word in words)
    assert list(tree.words) == re.findall(pattern, text)
    assert_well_formed(tree)


@pytest.mark.parametrize(
    ("heads", "fault"), [([0, 0], "2 words without"), ([0, 3, 2], "circle"), ([0, 5], "none of")]
)
def test_heads_that_make_no_tree_are_refused(heads, fault):
    with pytest.raises(NoTree, match=fault):
        to_phrases([Word("a", "NOUN", head - 1, "dep") for head in heads])


def lines_run(words):
    """Count the lines of Python that a conversion runs, which is its cost on any machine."""
    count = 0

    def trace(frame, event, argument):
        nonlocal count
        count += 1
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        to_phrases(words)
    finally:
        sys.settrace(before)
    return count


SHAPES = {
    "chain": lambda place, size: place - 1,
    "fan": lambda place, size: 0,
    "fan to the left": lambda place, size: size - 1 if place < size - 1 else ROOT,
    "crossing": lambda place, size: max(place - 2, 0),
}


def long_sentence(shape, relations, size):
    heads = [SHAPES[shape](place, size) for place in range(size)]
    heads[0] = heads[0] if ROOT in heads else ROOT
    tags = ["VERB", "NOUN", "ADJ"]
    return [
        Word("a", tags[place % 3], head, relations[place % len(relations)])
        for place, head in enumerate(heads)
    ]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("relations", ["conj cc", "nsubj mark aux advmod obl", "nmod case cop acl"])
def test_the_work_is_linear_in_a_sentences_length(shape, relations):
    short, long = (lines_run(long_sentence(shape, relations.split(), size)) for size in (60, 480))
    assert long < 1.25 * 8 * short


def test_a_sentence_deeper_than_pythons_stack_converts():
    size = 2 * sys.getrecursionlimit()
    assert_well_formed(to_phrases(long_sentence("chain", ["ccomp"], size)).tree)
