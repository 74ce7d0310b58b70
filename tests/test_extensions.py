"""The extensions, on parses written directly so that no model is needed."""

import copy
import gc
import json
import math
import pickle
import random
import subprocess
import sys
import weakref

import nltk
import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span
from spacy.tokens.underscore import Underscore
from spacy.vocab import Vocab

from spacy_rnng import InputError, NonConstituentException, register_extensions
from spacy_rnng.doc import views
from spacy_rnng.doc.records import write_parses
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.tree import Phrase, Tree

nlp = spacy.blank("en")


def parse_of(words, tags, phrases, *rest):
    tree = Tree(tuple(words.split()), tuple(tags.split()), tuple(Phrase(*p) for p in phrases))
    return Parse(tree, *rest)


TOWN = parse_of(
    "San Luis Obispo grew fast .",
    "NNP NNP NNP VBD RB .",
    [("S", 0, 6), ("NP", 0, 3), ("VP", 3, 5), ("ADVP", 4, 5)],
    [[0.25, 0.625, 0.125], [0.125, 0.25, 0.625], [0.75, 0.25], [1.0]],
    -12.0,
)
ORDER = parse_of("Go home", "VB NN", [("S", 0, 2), ("VP", 0, 2)], [[1.0], [0.25, 0.75]], -4.0)
FALLBACK = parse_of("Go home", "VB NN", [("X", 0, 2)], None, None, True)
TEXT = "\nSan Luis Obispo grew \n fast.  \n\nGo home\n"


@pytest.fixture(autouse=True)
def registered():
    register_extensions()


def annotate(doc, parses):
    words = iter([token.i for token in doc if token.text.strip()])
    placed = [([next(words) for _ in parse.tree.words], parse) for parse in parses]
    starts = {0, *(leaves[0] for leaves, _ in placed[1:])}
    for token in doc:
        token.is_sent_start = token.i in starts
    write_parses(doc, placed)
    return doc


@pytest.fixture
def doc():
    return annotate(nlp(TEXT), [TOWN, ORDER])


def phrases(doc):
    return [(span.label_, " ".join(span.text.split())) for span in doc._.constituents]


def everything(doc):
    return (
        [(s.label_, s.text, s._.tree, s._.attention) for s in doc._.constituents],
        [s._.attention_head.i for s in doc._.constituents],
        [(s._.lm_score, s._.perplexity, s._.is_fallback) for s in doc.sents],
        [token._.attention_head.i for token in doc],
        (doc._.trees, doc._.attention_heads, doc._.lm_score, doc._.perplexity),
    )


def merge(span):
    with span.doc.retokenize() as retokenizer:
        retokenizer.merge(span)


def split(token, at):
    with token.doc.retokenize() as retokenizer:
        retokenizer.split(token, [token.text[:at], token.text[at:]], [(token, 0), (token, 0)])


def test_constituents_and_trees(doc):
    assert phrases(doc) == [
        ("S", "San Luis Obispo grew fast."),
        ("NP", "San Luis Obispo"),
        ("VP", "grew fast"),
        ("ADVP", "fast"),
        ("S", "Go home"),
        ("VP", "Go home"),
    ]
    assert doc._.trees == [nltk.Tree.fromstring(p.tree.to_brackets()) for p in (TOWN, ORDER)]
    assert [sentence._.tree for sentence in doc.sents] == doc._.trees
    assert doc[4:7]._.tree == nltk.Tree.fromstring("(VP (VBD grew) (ADVP (RB fast)))")


def test_a_label_picks_its_node_from_a_unary_chain(doc):
    assert doc[9:11]._.attention == [1.0]
    assert Span(doc, 9, 11, "VP")._.attention == [0.25, 0.75]
    assert Span(doc, 9, 11, "VP")._.tree.label() == "VP"
    assert Span(doc, 9, 11, "PERSON")._.tree.label() == "S"


@pytest.mark.parametrize("start, end", [(1, 3), (1, 2), (0, 4), (0, 1), (0, 12), (2, 2), (12, 12)])
@pytest.mark.parametrize("name", ["tree", "attention", "attention_head"])
def test_other_spans_are_no_constituents(doc, start, end, name):
    with pytest.raises(NonConstituentException):
        doc[start:end]._.get(name)


def test_heads_follow_the_largest_weight_and_whitespace_hangs_on_a_neighbour(doc):
    assert doc._.attention_heads == [1, 3, 3, 4, 4, 4, 4, 4, 7, 10, 10, 10]
    assert [token._.attention_head.i for token in doc] == doc._.attention_heads
    assert doc[1:4]._.attention_head.text == "Obispo"


def test_scores(doc):
    assert [sentence._.lm_score for sentence in doc.sents] == [-12, -4]
    assert doc._.lm_score == -16
    assert doc._.perplexity == doc[9:]._.perplexity == pytest.approx(math.exp(2))
    with pytest.raises(NonConstituentException, match="sentence"):
        doc[1:4]._.get("lm_score")
    assert annotate(nlp("Go home"), [ORDER._replace(lm_score=-1e4)])._.perplexity == math.inf


def test_a_bare_tree_has_no_scores_or_heads():
    doc = annotate(nlp("Go home\n"), [Parse(ORDER.tree)])
    assert doc._.lm_score is doc._.perplexity is doc._.attention_heads is None
    assert doc[:]._.lm_score is doc[:]._.attention is doc[:]._.attention_head is None
    assert [token._.attention_head for token in doc] == [None] * 3


def test_a_fallback_leaves_the_doc_without_a_score_but_not_its_neighbours():
    doc = annotate(nlp("Go home Go home"), [FALLBACK, ORDER])
    assert [(s._.is_fallback, s._.lm_score) for s in doc.sents] == [(True, None), (False, -4)]
    assert doc._.lm_score is doc._.perplexity is None
    assert doc._.attention_heads == [None, None, 3, 3]


@pytest.mark.parametrize("text", ["", "\n", "  \t"])
def test_whitespace_alone_has_no_trees(text):
    doc = annotate(nlp(text), [])
    assert everything(doc)[-1] == ([], list(range(len(doc))), 0, None)


def test_an_unparsed_doc_says_what_to_add():
    doc = nlp("Birds sing.")
    for owner, names in [
        (doc, "constituents trees attention_heads lm_score perplexity"),
        (doc[:], "tree attention attention_head lm_score perplexity is_fallback"),
        (doc[0], "attention_head"),
    ]:
        for name in names.split():
            with pytest.raises(InputError, match='Add "rnng_parser" to the pipeline'):
                owner._.get(name)


def through_doc_bin(doc):
    data = DocBin(docs=[doc], store_user_data=True).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(Vocab()))


def through_json(doc):
    data = json.dumps(doc.to_json(underscore=["rnng_records"]))
    return Doc(Vocab()).from_json(json.loads(data))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "clone",
    [
        through_doc_bin,
        through_json,
        copy.copy,
        copy.deepcopy,
        Doc.copy,
        lambda doc: Doc(Vocab()).from_bytes(doc.to_bytes()),
        lambda doc: Doc.from_docs([s.as_doc(copy_user_data=True) for s in doc.sents]),
    ],
)
def test_copies_give_what_the_doc_gave(doc, clone):
    assert everything(clone(doc)) == everything(doc)


def test_docs_and_getters_can_be_pickled(doc):
    everything(doc)
    # `copy` above runs the same reducer as pickle, and so covers the way back.
    assert pickle.dumps((doc, Underscore.get_state()))


@pytest.mark.slow
def test_a_new_process_needs_only_the_extensions(doc, tmp_path):
    DocBin(docs=[doc], store_user_data=True).to_disk(tmp_path / "docs.spacy")
    values = "[doc._.trees, doc._.attention_heads, doc._.lm_score, doc._.constituents]"
    script = f"""
import sys, spacy, spacy_rnng
assert not spacy.tokens.Doc.has_extension("trees")
spacy_rnng.register_extensions()
assert "nltk" not in sys.modules
[doc] = spacy.tokens.DocBin().from_disk(sys.argv[1]).get_docs(spacy.vocab.Vocab())
print({values})
"""
    command = [sys.executable, "-c", script, tmp_path / "docs.spacy"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert printed == f"{[doc._.trees, doc._.attention_heads, -16.0, doc._.constituents]}\n"


def test_sentences_can_be_taken_apart_and_joined_to_unparsed_text(doc):
    first, second = (sentence.as_doc(copy_user_data=True) for sentence in doc.sents)
    assert (second._.trees, second._.lm_score) == (doc._.trees[1:], -4)
    assert through_json(second)._.trees == second._.trees
    assert Doc.from_docs([second, first])._.trees == doc._.trees[::-1]
    joined = Doc.from_docs([nlp("Hello"), second])
    assert (joined._.lm_score, joined._.attention_heads) == (None, [None, 2, 2, 2])
    assert joined[0]._.attention_head is None


def test_merging_a_phrase_keeps_it(doc):
    before = phrases(doc)
    everything(doc)
    merge(doc[1:4])
    assert phrases(doc) == before
    assert doc[1:2]._.tree == nltk.Tree("NP", [nltk.Tree("XX", ["San Luis Obispo"])])
    assert doc[1:2]._.attention == [1.0]
    assert doc[1]._.attention_head.text == "grew"
    assert doc._.perplexity == pytest.approx(math.exp(2))
    assert everything(through_doc_bin(doc)) == everything(through_json(doc)) == everything(doc)


def test_merging_across_an_edge_drops_the_phrases_that_no_longer_fit(doc):
    merge(doc[3:5])
    assert [label for label, _ in phrases(doc)] == ["S", "ADVP", "S", "VP"]
    assert doc[1:7]._.attention == [0.03125, 0.0625, 0.625, 0.15625, 0.125]


def test_merging_whitespace_into_the_first_word_loses_nothing(doc):
    before = phrases(doc)
    merge(doc[0:2])
    assert phrases(doc) == phrases(through_json(doc)) == before
    assert next(doc.sents)._.lm_score == -12


def test_merging_across_sentences_drops_both_trees(doc):
    merge(doc[7:10])
    assert doc._.trees == doc._.constituents == []
    assert doc[1]._.attention_head is None
    assert doc._.lm_score == -16


def test_a_merge_and_a_split_that_keep_the_length_are_noticed(doc):
    assert doc[1:4]._.attention == [0.125, 0.25, 0.625]
    merge(doc[1:3])
    split(doc[2], 3)
    assert doc[1:4]._.attention == [0.375, 0.625, 0]
    assert doc[1:4]._.tree.pos() == [("San Luis", "XX"), ("Obi", "NNP"), ("spo", "NNP")]


def test_parsing_again_is_noticed(doc):
    assert doc[9]._.attention_head.i == 10
    annotate(doc, [TOWN, ORDER._replace(attention=[[1.0], [0.75, 0.25]])])
    assert doc[9]._.attention_head.i == 9
    doc.user_data.clear()
    with pytest.raises(InputError):
        doc[9]._.get("attention_head")


@pytest.mark.parametrize("seed", range(40))
def test_any_retokenizing_keeps_exactly_the_phrases_that_fit(seed):
    generator = random.Random(seed)
    doc = annotate(nlp("San Luis Obispo grew fast. " * 3), [TOWN] * 3)
    original = [(s.label_, s.start_char, s.end_char) for s in doc._.constituents]
    for _ in range(8):
        token = generator.choice(list(doc))
        if len(token) > 1 and " " not in token.text and generator.random() < 0.5:
            split(token, generator.randrange(1, len(token)))
        elif token.i + 1 < len(doc):
            merge(doc[token.i : token.i + 2])
        roots = [(a, b) for label, a, b in original if label == "S" and doc.char_span(a, b)]
        assert [(s.label_, s.start_char, s.end_char) for s in doc._.constituents] == [
            (label, start, end)
            for label, start, end in original
            if doc.char_span(start, end) and any(a <= start < b for a, b in roots)
        ]
        for span in doc._.constituents:
            assert span._.tree.leaves() == [token.text for token in span]
            assert len(span._.attention) == len(span._.tree)
            assert sum(span._.attention) == pytest.approx(1)
        heads = [token._.attention_head for token in doc]
        assert [head and head.i for head in heads] == doc._.attention_heads
    assert phrases(Doc(Vocab()).from_bytes(doc.to_bytes())) == phrases(doc)


def test_a_tree_may_be_deeper_than_the_recursion_limit():
    size = sys.getrecursionlimit() + 100
    chain = [("S", start, size) for start in range(size - 1)]
    parse = parse_of("a " * size, "DT " * size, chain, [[0.25, 0.75]] * len(chain))
    doc = annotate(nlp("a " * size), [parse])
    assert doc._.attention_heads == [size - 1] * size
    assert len(doc._.trees[0]) == 2
    merge(doc[:2])
    assert len(doc._.constituents) == size - 2


def test_reading_every_token_scans_the_doc_once(monkeypatch):
    doc = annotate(nlp(TEXT * 20), [TOWN, ORDER] * 20)
    scans, read = [], views.read_sentences
    monkeypatch.setattr(views, "read_sentences", lambda *given: scans.append(1) or read(*given))
    for token in doc:
        doc.user_data[token.i] = token._.attention_head.i
    assert all(sentence._.attention for sentence in doc.sents)
    assert len(scans) == 1


def test_reading_leaves_nothing_on_the_doc_and_does_not_keep_it_alive():
    doc = annotate(nlp(TEXT), [TOWN, ORDER])
    before = copy.deepcopy(doc.user_data)
    everything(doc)
    doc[1:4]._.attention.clear()
    assert doc.user_data == before
    reference = weakref.ref(doc)
    del doc
    gc.collect()
    assert reference() is None
