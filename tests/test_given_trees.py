"""Each question about phrases takes what `find` takes, or says why not. And `to_dict`."""

import json

import nltk
import pytest
from test_coordination import typed
from test_roles import REPORT

import spacy_rnng
from spacy_rnng import InputError, predicates, to_dict
from spacy_rnng.doc.records import doc_from_tree
from spacy_rnng.trees.reading.single_tree import read_given

BRACKETS = "(S (NP-SBJ (NNS Cats)) (VP (VP (VBP eat)) (CC and) (VP (VBP nap))))"
OF_ONE = ["covering", "conjuncts", "head_word", "to_dict"]
OF_MANY = ["clauses", "expand", "predicates", "segments", "to_frame"]


@pytest.mark.parametrize("name", OF_ONE + OF_MANY)
def test_every_form_of_a_tree_gives_the_same(name):
    function, (tree,) = getattr(spacy_rnng, name), read_given(BRACKETS)
    doc = doc_from_tree(typed(REPORT).vocab, tree)
    for given in (BRACKETS, f"# Cats\n{BRACKETS}", nltk.Tree.fromstring(BRACKETS), tree):
        assert str(function(given)) == str(function(doc))
    assert str(function(iter([tree]))) == str(function([doc]))
    for wrong in ("Cats nap.", "#cats nap (a lot)", None, 3, b"(S)", {"text": "Cats nap."}):
        with pytest.raises(InputError, match="Expected"):
            function(wrong)


@pytest.mark.parametrize("name", OF_ONE)
def test_a_question_about_one_phrase_refuses_several(name):
    with pytest.raises(InputError, match=f"{name} takes one"):
        getattr(spacy_rnng, name)(BRACKETS * 2)


@pytest.mark.parametrize("name", ["clauses", "conjuncts", "expand", "head_word", "predicates"])
def test_a_question_that_needs_tags_refuses_a_tree_without_them(name):
    with pytest.raises(InputError, match="tags"):
        getattr(spacy_rnng, name)("(S (NP-SBJ Cats) (VP eat and nap))")


def test_explain_takes_only_a_label():
    with pytest.raises(InputError, match=r"span\.label_"):
        spacy_rnng.explain(typed(REPORT)[:2])


def test_a_tree_as_json():
    doc = typed(REPORT)
    tree = json.loads(json.dumps(to_dict(doc)))
    assert [(child["label"], child["functions"]) for child in tree["children"]] == [
        ("NP", ["SBJ"]),
        ("VP", []),
    ]
    waiting, words = [tree], []
    for node in waiting:
        assert doc.text[node["start_char"] : node["end_char"]] == node["text"]
        assert doc[node["start"] : node["end"]].text == node["text"]
        waiting += node.get("children", [])
        words += [] if "children" in node else [node["start"]]
    assert sorted(words) == list(range(len(doc)))
    assert to_dict(doc[:7]) == tree["children"][0]
    assert [to_dict(span)["label"] for span in spacy_rnng.find(doc[5:7], "S|VP")] == [
        "S",
        "VP",
        "VP",
    ]
    assert to_dict(spacy_rnng.find(doc, "NNP")[0]) == to_dict(doc[3])
    assert (to_dict(doc[3])["label"], to_dict(doc[3:4])["label"]) == ("NNP", "NP")
    assert to_dict(span for span in [doc[:]]) == [tree]


def test_predicates_as_json():
    *_, rejected = json.loads(json.dumps(to_dict(predicates(typed(REPORT)))))
    assert rejected["agent"] == {
        **{"label": "NP", "text": "the board", "start": 10, "end": 12},
        **{"start_char": 51, "end_char": 60},
    }
    assert rejected["verb"]["label"] == "VBN"
    assert rejected["modifiers"]["TMP"][0]["text"] == "on Monday"
    assert (rejected["passive"], rejected["particle"], rejected["verb"]["start"]) == (True, None, 8)
