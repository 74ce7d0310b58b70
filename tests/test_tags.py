"""`pos_`, noun chunks, and what function tags add to Stanford dependencies."""

import pickle
import re

import pytest
import spacy
from spacy.tokens import Doc, DocBin
from test_dependencies import arcs, pipeline
from test_roles import REPORT, read

from spacy_rnng import register_extensions
from spacy_rnng.doc.export import to_conllu
from spacy_rnng.doc.records import doc_from_tree
from spacy_rnng.trees.dependencies.conversion import Rules
from spacy_rnng.trees.parses import Parse

DOCTOR = "(S (NP She/PRP) (VP is/VBZ not/RB (NP a/DT good/JJ doctor/NN)))"


@pytest.fixture(scope="module")
def nlp():
    return pipeline("stanford")


def annotate(nlp, short, **given):
    tree = read(short)
    doc = Doc(nlp.vocab, list(tree.words), **given)
    if not given.get("heads"):
        doc[1].is_sent_start = False
    nlp.get_pipe("rnng_parser").set_annotations([doc], [[(range(len(doc)), Parse(tree))]])
    return doc


def chunks(text):
    return [chunk.text for chunk in text.noun_chunks]


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (REPORT, "agent(rejected,by) pobj(by,board) nsubjpass(rejected,report)"),
        ("(S (NP-SBJ I/PRP) (VP slept/VBD (NP-TMP an/DT hour/NN)))", "tmod(slept,hour)"),
        ("(S (NP-SBJ I/PRP) (VP had/VBD (NP a/DT good/JJ time/NN)))", "dobj(had,time)"),
        ("(S (NP-SBJ I/PRP) (VP was/VBD (ADVP-PRD out/RB) (NP-TMP today/NN)))", "tmod(was,today)"),
        (
            "(S (NP-SBJ I/PRP) (VP like/VBP (NP it/PRP) (NP-ADV a/DT lot/NN)))",
            "dobj(like,it) npadvmod(like,lot)",
        ),
        ("(S (NP-SBJ I/PRP) (VP left/VBD (S-PRP (VP to/TO (VP eat/VB)))))", "advcl(left,eat)"),
        ("(S (NP-VOC Bo/NNP) ,/, (VP run/VB))", "dep(run,Bo)"),
    ],
)
def test_function_tags_decide_relations(short, expected):
    tree, wanted = read(short), set(expected.split())
    assert wanted <= arcs(tree, Rules.stanford)
    assert not wanted <= arcs(tree.without_functions(), Rules.stanford)


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (DOCTOR, "PRON AUX PART DET ADJ NOUN"),
        (REPORT, "DET NOUN PRON PROPN VERB PART VERB AUX VERB ADP DET NOUN ADP PROPN"),
        ("(S (NP There/EX) (VP has/VBZ (VP been/VBN (NP nothing/NN))))", "PRON AUX VERB PRON"),
        (
            "(SBAR if/IN (S (NP that/DT) (VP has/VBZ (NP roads/NNS) (PP to/TO (NP Rome/NNP)))))",
            "SCONJ PRON VERB NOUN ADP PROPN",
        ),
        ("(IP (NP Cats/NS) (VP sleep/VBP))", ""),
    ],
)
def test_universal_tags_on_a_doc_and_in_conllu(nlp, short, expected):
    assert [token.pos_ for token in annotate(nlp, short) if token.pos] == expected.split()
    lines = to_conllu([doc_from_tree(nlp.vocab, read(short))])
    column = [line.split("\t")[3] for line in lines if "\t" in line]
    assert column == (expected.split() or ["_", "_"])


def test_earlier_tags_are_kept_and_followed(nlp):
    doc = annotate(nlp, DOCTOR, pos=["X", *[""] * 5], tags=[*[""] * 5, "NNP"])
    assert [(token.tag_, token.pos_) for token in (doc[0], doc[5])] == [
        *(("PRP", "X"), ("NNP", "PROPN"))
    ]
    assert "1\tShe\t_\tX\t" in "".join(to_conllu([doc]))
    german = "(S Er/PPER liest/VVFIN (NP das/ART Buch/NN))"
    assert not annotate(pipeline(None, "de"), german).has_annotation("POS")
    assert nlp("It\n rained.").has_annotation("POS", require_complete=True)


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        (DOCTOR, "She|a good doctor"),
        (REPORT, "The report|that|Ann|the board|Monday"),
        (
            "(SQ Is/VBZ (NP he/PRP) (NP (NP no/DT fool/NN) or/CC (NP a/DT spy/NN)))",
            "he|no fool|a spy",
        ),
        (
            "(S (NP (NP Eve/NNP) ,/, (NP (NP Bo/NNP 's/POS) aunt/NN)) (VP sent/VBD (NP me/PRP)"
            " (NP salt/NN and/CC oil/NN jars/NNS) (NP last/JJ week/NN)))",
            "Eve|Bo 's aunt|me|salt and oil jars|last week",
        ),
        ("(S (NP There/EX) (VP is/VBZ (NP all/PDT my/PRP$ tea/NN)))", "all my tea"),
        (
            "(S (NP Almost/RB every/DT cat/NN) (VP is/VBZ (ADVP really/RB) (NP a/DT spy/NN)))",
            "Almost every cat|a spy",
        ),
        ("(S (NP It/PRP) (VP became/VBD (NP a/DT habit/NN)))", "It|a habit"),
        (
            "(S (NP Windows/NNP 11/CD) (VP sent/VBD (NP ann@example.com/ADD) (NP 5/CD files/NNS)))",
            "Windows 11|ann@example.com|5 files",
        ),
        ("(S (NP I/PRP) (VP saw/VBD (NP the/DT cats/NNS and/CC dogs/NNS)))", "I|the cats|dogs"),
    ],
)
def test_noun_chunks(nlp, short, expected):
    assert chunks(annotate(nlp, short)) == expected.split("|")


def test_noun_chunks_come_from_the_tree_where_there_are_no_relations():
    short = (
        "(S (NP (NP Bo/NNP 's/POS) cats/NNS and/CC dogs/NNS) (VP run/VBP (NP (NP Windows/NNP 11/CD)"
        " (PP at/IN (NP www.example.org/ADD)))))"
    )
    doc = annotate(pipeline(None), short)
    assert chunks(doc) == ["Bo 's cats", "dogs", "Windows 11", "www.example.org"]
    assert chunks(doc[5:8]) == ["Windows 11"]


def test_noun_chunks_come_from_the_tree_where_spacy_has_no_rules_for_them():
    nlp = spacy.blank("xx")
    nlp.add_pipe("rnng_parser", source=pipeline(None))
    doc = Doc(nlp.vocab, ["Old", "dogs", "sleep"], heads=[1, 2, 2], deps=["amod", "nsubj", "ROOT"])
    assert chunks(nlp(doc)) == ["Old dogs"]


def test_noun_chunks_beside_another_parser(nlp):
    theirs = {
        "pos": re.split(" ", "PRON AUX PART DET ADJ NOUN"),
        "deps": re.split(" ", "nsubj ROOT neg det amod attr"),
        "heads": [1, 1, 1, 5, 5, 1],
    }
    untouched = Doc(nlp.vocab, list(read(DOCTOR).words), **theirs)
    assert chunks(annotate(nlp, DOCTOR, **theirs)) == chunks(untouched) == ["She", "a good doctor"]
    with pytest.raises(ValueError, match="E029"):
        chunks(nlp.make_doc("Not parsed"))


def test_noun_chunks_survive_copying(nlp):
    doc, fresh = annotate(nlp, DOCTOR), spacy.blank("en").vocab
    register_extensions(vocab=fresh)
    stored = DocBin(docs=[doc])
    copies = [*stored.get_docs(nlp.vocab), *stored.get_docs(fresh), pickle.loads(pickle.dumps(doc))]
    for copy in [*copies, doc.copy(), doc[:].as_doc(), doc[:]]:
        assert chunks(copy) == ["She", "a good doctor"]


def test_noun_chunks_from_several_processes(nlp):
    for doc in nlp.pipe(["She is a good doctor."] * 2, n_process=2, batch_size=1):
        assert chunks(doc) == ["She", "a good doctor"]
