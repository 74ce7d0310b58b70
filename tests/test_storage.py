"""Records on a Doc: what is written is what is read, and nothing else is."""

import json
import random

import numpy
import pytest
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_rnng import InputError
from spacy_rnng.doc.records import (
    doc_from_tree,
    read_sentences,
    read_trees,
    record_key,
    write_parses,
)
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.tree import Phrase, Tree

nlp = spacy.blank("en")


def flat(doc, leaves, label="S"):
    words = tuple(doc[leaf].text for leaf in leaves)
    return leaves, Parse(Tree(words, ("NN",) * len(words), (Phrase(label, 0, len(words)),)))


def test_a_gold_doc_has_the_trees_words_tags_and_one_sentence():
    words = ("(", "ice cream", ".", "Café", "😀")
    tree = Tree(words, ("-LRB-", "NN", ".", "NN", "SYM"), (Phrase("S", 0, 5), Phrase("NP", 1, 2)))
    doc = doc_from_tree(Vocab(), tree)
    assert doc.text == "( ice cream . Café 😀"
    assert tuple(token.tag_ for token in doc) == tree.tags
    assert doc.has_annotation("SENT_START", require_complete=True)
    assert len(list(doc.sents)) == 1
    assert read_trees(doc) == [tree]


@pytest.mark.parametrize("seed", range(10))
def test_trees_read_back_whatever_the_spacing(seed):
    generator = random.Random(seed)
    words = generator.choices(["a", "naïve", "😀", "\n", "  ", "two words", ")"], k=40)
    doc = Doc(Vocab(), words=words, spaces=[generator.random() < 0.5 for _ in words])
    leaves = [token.i for token in doc if token.text.strip()]
    parses = [flat(doc, leaves[start : start + 4]) for start in range(0, len(leaves), 4)]
    write_parses(doc, reversed(parses))
    assert read_trees(doc) == [parse.tree for _, parse in parses]


def test_writing_replaces_older_records_and_keeps_other_data():
    doc = nlp("Birds sing. Cats nap.")
    assert read_trees(doc) == []
    doc.user_data["mine"] = 1
    write_parses(doc, [flat(doc, [0, 1, 2]), flat(doc, [3, 4, 5])])
    write_parses(doc, [flat(doc, range(6))])
    assert set(doc.user_data) == {"mine", record_key(0)}


def test_records_are_json_even_if_the_parse_holds_numpy_values():
    doc = nlp("Birds sing")
    tree = Tree(("Birds", "sing"), ("NNS", "VBP"), (Phrase("S", *numpy.array([0, 2])),))
    parse = Parse(tree, [numpy.array([0.25, 0.75], dtype="float32")], numpy.float32(-2.5))
    write_parses(doc, [(numpy.arange(2), parse)])
    assert json.loads(json.dumps(doc.user_data[record_key(0)])) == doc.user_data[record_key(0)]
    [sentence] = read_sentences(doc.user_data, doc.text)
    assert sentence.parse() == Parse(tree, [[0.25, 0.75]], -2.5)


def test_records_on_other_text_are_ignored():
    doc = nlp("Cats nap. Dogs run.")
    write_parses(doc, [flat(doc, [0, 1, 2]), flat(doc, [3, 4, 5])])
    first = doc[:3].as_doc(copy_user_data=True)
    assert read_trees(Doc.from_docs([first, nlp("Pigs fly.")])) == read_trees(doc)[:1]
    assert read_trees(doc[3:].as_doc(copy_user_data=True)) == read_trees(doc)[1:]
    assert read_trees(doc[:2].as_doc(copy_user_data=True)) == []


def test_unknown_fields_are_ignored_but_a_newer_version_is_refused():
    doc = nlp("Hello")
    write_parses(doc, [flat(doc, [0])])
    doc.user_data[record_key(0)]["later"] = [1.0]
    assert len(read_trees(doc)) == 1
    doc.user_data[record_key(0)] = {"version": 2}
    with pytest.raises(InputError, match=r"version 2.*Upgrade"):
        read_trees(doc)
