"""`predicates` and `to_frame`, on trees with and without the traces that they should have."""

import json
import re
from dataclasses import replace

import pytest
import spacy
from commands import rnng
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from spacy_rnng import InputError, predicates, to_frame
from spacy_rnng.doc.records import doc_from_tree, doc_from_words, write_parses
from spacy_rnng.trees.parses import Parse, fallback
from spacy_rnng.trees.queries.roles.predicates import find_roles
from spacy_rnng.trees.reading.brackets import parse_brackets
from spacy_rnng.trees.reading.cleaning import clean_tree
from spacy_rnng.trees.reading.presets import PRESETS
from spacy_rnng.trees.tree import Phrase, Tree

VOCAB = spacy.blank("en").vocab


def read(short):
    """Leaves are `word/TAG`. An empty element needs no tag."""
    short = re.sub(r"(?<= )(\*[^\s()]*|0)(?=[ )])", r"\1/-NONE-", short)
    brackets = re.sub(r"([^\s()]+)/([^\s()]+)", r"(\2 \1)", short)
    return clean_tree(next(parse_brackets([brackets], "test")), PRESETS["penn"])


def describe(doc):
    """Such as `was given+up passive S=it TMP=today`."""
    found = []
    for entry in predicates(doc):
        verb = entry.verb.text + ("" if entry.particle is None else f"+{entry.particle}")
        parts = [*map(str, entry.auxiliaries), verb]
        parts += [name for name in ("passive", "negated") if getattr(entry, name)]
        roles = {
            "S": [entry.subject],
            "A": [entry.agent],
            "O": entry.objects,
            "C": entry.complements,
        }
        for name, spans in (roles | entry.modifiers).items():
            parts += [f"{name}={span}" for span in spans if span is not None]
        found.append(" ".join(parts))
    return found


REPORT = (
    "(S (NP-SBJ-3 (NP The/DT report/NN) (SBAR (WHNP-1 that/WDT) (S (NP-SBJ-2 Ann/NNP) (VP tried/VBD"
    " (S (NP-SBJ *PRO*-2) (VP to/TO (VP write/VB (NP *T*-1)))))))) (VP was/VBD (VP rejected/VBN"
    " (NP *-3) (PP by/IN (NP-LGS the/DT board/NN)) (PP-TMP on/IN (NP Monday/NNP)))))"
)
#: Their structure says as much as their traces do.
EVIDENT = {
    REPORT: [
        "tried S=Ann C=to write",
        "to write S=Ann O=The report",
        "was rejected passive S=The report that Ann tried to write A=the board TMP=on Monday",
    ],
    "(NP (NP figs/NNS) (SBAR (WHNP-1 0) (S (NP-SBJ we/PRP) (VP ate/VBD (NP *T*-1)))))": [
        "ate S=we O=figs"
    ],
    "(NP (NP owls/NNS) and/CC (NP bats/NNS) (SBAR (WHNP-1 that/WDT) (S (NP-SBJ-2 *T*-1)"
    " (VP seem/VBP (S (NP-SBJ *-2) (VP to/TO (VP hunt/VB)))))))": [
        "seem S=owls and bats C=to hunt",
        "to hunt S=owls and bats",
    ],
    "(NP (NP men/NNS) (SBAR (WHNP-1 whose/WP$ dogs/NNS) (S (NP-SBJ *T*-1) (VP bark/VBP))))": [
        "bark S=whose dogs"
    ],
    "(NP (NP towns/NNS) (SBAR (WHADVP-1 where/WRB) (S (NP-SBJ I/PRP)"
    " (VP lived/VBD (ADVP-LOC *T*-1)))))": ["lived S=I LOC=towns"],
    "(NP (NP tools/NNS) (SBAR (WHNP-1 which/WDT) (S (NP-SBJ we/PRP)"
    " (VP rely/VBP (PP-CLR on/IN (NP *T*-1))))))": ["rely S=we C=tools"],
    "(NP (NP maps/NNS) (VP drawn/VBN (NP *) (PP by/IN (NP-LGS Bo/NNP))))": [
        "drawn passive S=maps A=Bo"
    ],
    "(NP (NP men/NNS) (SBAR (WHPP-1 by/IN (WHNP whom/WP)) (S (NP-SBJ-2 it/PRP) (VP was/VBD"
    " (VP built/VBN (NP *-2) (PP *T*-1))))))": ["was built passive S=it A=men"],
    "(SBARQ (WHPP-1 By/IN (WHNP whom/WP)) (SQ was/VBD (NP-SBJ-2 it/PRP)"
    " (VP built/VBN (NP *-2) (PP *T*-1))))": ["was built passive S=it A=whom"],
    "(S (NP-SBJ I/PRP) (VP told/VBD (NP-1 Bo/NNP) (S (NP-SBJ *PRO*-1) not/RB (VP to/TO"
    " (VP give/VB (PRT up/RP))))))": [
        "told S=I O=Bo C=not to give up",
        "to give+up negated S=Bo",
    ],
    "(S (NP-SBJ-1 I/PRP) (VP promised/VBD (NP Bo/NNP) (S (NP-SBJ *PRO*-1)"
    " (VP to/TO (VP go/VB)))))": [
        "promised S=I O=Bo C=to go",
        "to go S=I",
    ],
    "(S (NP-SBJ-1 I/PRP) (VP won/VBD (PP-MNR by/IN (S-NOM (NP-SBJ *PRO*-1) (VP waiting/VBG)))))": [
        "won S=I MNR=by waiting",
        "waiting S=I",
    ],
    "(S (NP-SBJ-1 It/PRP) (VP is/VBZ (ADJP-PRD easy/JJ (SBAR (WHNP-2 0) (S (NP-SBJ *PRO*)"
    " (VP to/TO (VP read/VB (NP *T*-2))))))))": ["is S=It C=easy to read", "to read O=It"],
    "(SBARQ (WHNP-1 What/WP) (SQ did/VBD n't/RB (NP-SBJ you/PRP) (VP fix/VB (NP *T*-1))))": [
        "did fix negated S=you O=What"
    ],
    "(SBARQ (WHNP-1 Who/WP) (SQ is/VBZ (NP-SBJ she/PRP) (NP-PRD *T*-1)))": ["is S=she C=Who"],
    "(S-IMP (NP-VOC Bo/NNP) (NP-SBJ *PRO*) (VP send/VB (NP her/PRP) (NP tea/NN)))": [
        "send O=her O=tea VOC=Bo"
    ],
    "(S (NP-SBJ We/PRP) (VP made/VBD (S (NP-SBJ it/PRP) (ADJP-PRD red/JJ))))": [
        "made S=We O=it C=red"
    ],
    "(S (NP-SBJ-1 He/PRP) (VP got/VBD (VP stung/VBN (NP *-1))))": ["got stung passive S=He"],
    "(S (NP-SBJ-1 He/PRP) (VP got/VBD (S (NP-SBJ-2 *-1) (VP stung/VBN (NP *-2)))))": [
        "got stung passive S=He"
    ],
    "(S (NP-SBJ He/PRP) (VP 's/VBZ (VP taken/VBN (NP it/PRP))))": ["'s taken S=He O=it"],
    "(S (NP-SBJ We/PRP) (VP did/VBD (VP *?*)))": ["did S=We"],
    "(S (NP-SBJ Cats/NNS) (VP purr/NN))": ["purr S=Cats"],
    "(S (NP-SBJ We/PRP) (VP will/MD (VP wash/VB and/CC dry/VB (NP cups/NNS) (NP-TMP today/NN))))": [
        "will wash S=We O=cups TMP=today",
        "will dry S=We O=cups TMP=today",
    ],
    "(S (NP-SBJ We/PRP) (VP bought/VBD (NP pears/NNS) and/CC sold/VBD (NP figs/NNS)))": [
        "bought S=We O=pears",
        "sold S=We O=figs",
    ],
    "(S (NP-SBJ I/PRP) (VP (VP sat/VBD) and/CC (ADVP-TMP then/RB) (VP slept/VBD)))": [
        "sat S=I",
        "slept S=I TMP=then",
    ],
    "(S (NP-SBJ It/PRP) (VP was/VBD not/RB (VP (VP lost/VBN) but/CC (VP sold/VBN))))": [
        "was lost passive negated S=It",
        "was sold passive S=It",
    ],
    "(S (NP-SBJ I/PRP) (VP neither/CC (VP ate/VBD) nor/CC (VP slept/VBD)))": [
        "ate negated S=I",
        "slept negated S=I",
    ],
    "(S (NP-SBJ I/PRP) (VP not/RB only/RB (VP ate/VBD) but/CC (VP slept/VBD)))": [
        "ate S=I",
        "slept S=I",
    ],
    "(S (PP-TMP In/IN (NP May/NNP)) (S (NP-SBJ it/PRP) (VP rained/VBD)) and/CC"
    " (S (NP-SBJ we/PRP) (VP left/VBD)))": ["rained S=it TMP=In May", "left S=we TMP=In May"],
    "(S (NP-SBJ I/PRP) (VP (VP peeled/VBD (NP *RNR*-1)) and/CC (VP ate/VBD (NP *RNR*-1))"
    " (NP-1 figs/NNS)))": ["peeled S=I O=figs", "ate S=I O=figs"],
    "(SINV (S-TPC-1 (NP-SBJ It/PRP) (VP hurts/VBZ)) ,/, (VP said/VBD (S *T*-1)) (NP-SBJ Bo/NNP))": [
        "hurts S=It",
        "said S=Bo C=It hurts",
    ],
    "(SINV (ADVP-TMP Never/RB) (VP did/VBD) (NP-SBJ I/PRP) (VP lie/VB))": ["did lie negated S=I"],
}
ONLY_BY_TRACES = {
    # A parser's two ways to take *promise* for another verb.
    "(S (NP-SBJ Ann/NNP) (VP promised/VBD (NP-1 Bo/NNP) (S-PRP (NP-SBJ *PRO*-1)"
    " (VP to/TO (VP go/VB)))))": ["promised S=Ann O=Bo C=to go", "to go S=Ann"],
    "(S (NP-SBJ Ann/NNP) (VP promised/VBD (S (NP-SBJ Bo/NNP) (VP to/TO (VP go/VB)))))": [
        "promised S=Ann O=Bo C=to go",
        "to go S=Ann",
    ],
    "(S (NP-SBJ-1 It/PRP) (VP was/VBD (VP hit/VBN (NP *-1) (PP (PP by/IN (NP-LGS rain/NN)) and/CC"
    " (PP by/IN (NP-LGS wind/NN))))))": ["was hit passive S=It A=rain and by wind"],
    "(S (NP-SBJ (NP It/PRP) (SBAR *EXP*-1)) (VP helps/VBZ (SBAR-1 that/IN (S (NP-SBJ you/PRP)"
    " (VP came/VBD)))))": ["helps S=that you came", "came S=you"],
    "(S (NP-SBJ (NP Men/NNS) (SBAR *ICH*-1)) (VP came/VBD (SBAR-1 (WHNP-2 who/WP) (S (NP-SBJ *T*-2)"
    " (VP sang/VBD)))))": ["came S=Men", "sang S=Men"],
    "(S-1 (NP-SBJ Moss/NN) (PRN ,/, (S (NP-SBJ she/PRP) (VP said/VBD (SBAR 0 (S *T*-1)))) ,/,)"
    " (VP grows/VBZ) ./.)": ["said S=she C=Moss C=grows", "grows S=Moss"],
    "(S (NP-TPC-1 Figs/NNS) (NP-SBJ I/PRP) (VP like/VBP (NP *T*-1)))": ["like S=I O=Figs"],
    "(S-CLF (NP-SBJ It/PRP) (VP was/VBD (NP-PRD Ann/NNP) (SBAR (WHNP-1 who/WP) (S (NP-SBJ *T*-1)"
    " (VP left/VBD)))))": ["was S=It C=Ann C=who left", "left S=Ann"],
    # A chain that goes round, and one that leads to the verb's own clause.
    "(S (NP-SBJ-1 *-2) (VP saw/VBD (NP-2 *T*-1)))": ["saw"],
    "(S-1 (NP-SBJ *T*-1) (VP left/VBD))": ["left"],
}


@pytest.mark.parametrize(("short", "expected"), (EVIDENT | ONLY_BY_TRACES).items())
def test_roles(short, expected):
    assert describe(doc_from_tree(VOCAB, read(short))) == expected


@pytest.mark.parametrize(("short", "expected"), EVIDENT.items())
def test_structure_stands_in_for_missing_traces(short, expected):
    assert describe(doc_from_tree(VOCAB, replace(read(short), empties=()))) == expected


def test_structure_stands_in_for_missing_tags_too():
    found = describe(doc_from_tree(VOCAB, read(re.sub("-(SBJ|LGS|TMP)", "", REPORT))))
    assert found == [line.replace("TMP", "ADV") for line in EVIDENT[REPORT]]


@pytest.mark.parametrize(
    ("verb", "noun", "role"),
    [
        ("signed", "Friday/NNP", "TMP"),
        ("signed", "May/NNP 5/CD", "TMP"),
        ("signed", "2030/CD", "TMP"),
        ("signed", "next/JJ week/NN", "TMP"),
        ("signed", "(NP the/DT end/NN) (PP of/IN (NP the/DT year/NN))", "TMP"),
        ("cut", "5/CD %/NN", "EXT"),
        ("cut", "(QP about/RB two/CD) hours/NNS", "EXT"),
        ("cut", "(NP a/DT factor/NN) (PP of/IN (NP ten/CD))", "EXT"),
        ("passed", "52/CD votes/NNS", "EXT"),
        ("sent", "train/NN", "MNR"),
        ("sorted", "date/NN", "MNR"),
        ("sold", "the/DT kilo/NN", "MNR"),
        ("paid", "the/DT hour/NN", "MNR"),
        ("paid", "the/DT firm/NN", "A"),
        ("hurt", "the/DT pound/NN", "A"),
        ("hit", "a/DT train/NN", "A"),
        ("ruined", "fire/NN", "A"),
        ("ruined", "a/DT wet/JJ summer/NN", "A"),
        ("ruined", "a/DT poor/JJ second/JJ half/NN", "A"),
        ("signed", "Theresa/NNP May/NNP", "A"),
        ("signed", "(NP 5/CD %/NN) (PP of/IN (NP voters/NNS))", "A"),
        ("signed", "two/CD judges/NNS", "A"),
        ("followed", "two/CD days/NNS", "A"),
    ],
)
def test_a_time_an_amount_or_a_means_after_by_is_no_agent(verb, noun, role):
    short = f"(S (NP-SBJ It/PRP) (VP was/VBD (VP {verb}/VBN (PP by/IN (NP-LGS {noun})))))"
    (entry,) = predicates(doc_from_tree(VOCAB, read(short)))
    assert ["A"] * bool(entry.agent) + list(entry.modifiers) == [role]


def test_a_function_tag_on_the_by_phrase_outweighs_its_nouns():
    short = "(S (NP-SBJ It/PRP) (VP was/VBD (VP done/VBN (PP-TMP by/IN (NP-LGS harvest/NN)))))"
    assert describe(doc_from_tree(VOCAB, read(short))) == ["was done passive S=It TMP=by harvest"]


def test_the_bundled_model_finds_no_agent_in_times_amounts_and_means(bundled):
    texts = {
        "The work must be finished by Friday.": "TMP",
        "The form must be signed by noon.": "TMP",
        "The deal is expected to be completed by the end of June.": "TMP",
        "Prices were cut by 5%.": "EXT",
        "Output was reduced by 20 percent.": "EXT",
        "The flight was delayed by two hours.": "EXT",
        "The bill was paid by check.": "MNR",
        "The report was written by hand.": "MNR",
        "The parcel was sent by mail.": "MNR",
        "The cache is enabled by default.": "MNR",
    }
    for doc, kind in zip(bundled["sampling"].pipe(texts), texts.values()):
        entry = predicates(doc)[-1]
        assert entry.agent is None and list(entry.modifiers) == [kind], doc
    assert predicates(bundled["sampling"]("Ann promised Bo to leave."))[1].subject.text == "Ann"


LEAVES = "is/VBZ got/VBD seen/VBN to/TO and/CC but/CC ,/, not/RB by/IN it/PRP who/WP up/RP go/VB"
LEAVES += " promised/VBD ist/AUX sah/VERB und/CCONJ nicht/PART ,/PUNCT nur/ADV either/CC nor/CC"
LEAVES += " *-1 *-2 *T*-1 *T*-2 *T* *ICH*-1 *EXP*-2 *RNR*-1 *PRO* 0"
LABELS = st.builds(
    "".join,
    st.tuples(
        st.sampled_from(re.split(" ", "S S SQ SINV SBAR SBARQ VP VP NP WHNP WHPP PP ADJP PRN UCP")),
        st.sampled_from(["", "", "", "-SBJ", "-PRD", "-TMP", "-LGS", "-CLF", "-OBJ"]),
        st.sampled_from(["", "-1", "-2"]),
    ),
)


def phrases(children):
    return st.builds(
        lambda label, parts: f"({label} {' '.join(parts)})",
        LABELS,
        st.lists(children, min_size=1, max_size=4),
    )


ANY_TREE = phrases(st.recursive(st.sampled_from(LEAVES.split()), phrases, max_leaves=12)).map(
    lambda short: read(f"(S {short} ./.)")
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(ANY_TREE)
def test_any_tree_gives_roles_that_are_other_words_of_it(tree):
    for roles in find_roles(tree):
        lists = (
            [roles.subject, roles.agent],
            roles.objects,
            roles.complements,
            *roles.modifiers.values(),
        )
        for _, start, end in filter(None, (phrase for each in lists for phrase in each)):
            assert 0 <= start < end <= len(tree.words) and not start <= roles.verb < end


def test_a_long_chain_of_control_needs_no_recursion():
    words = ("Ann", *("tried", "to") * 600, "go")
    tags = ("NNP", *("VB", "TO") * 600, "VB")
    nested = [Phrase("S", 0, 1202), Phrase("NP", 0, 1), Phrase("VP", 1, 1202)]
    for start in range(2, 1202, 2):
        nested += [Phrase(*edge, 1202) for edge in (("S", start), ("VP", start), ("VP", start + 1))]
    found = find_roles(Tree(words, tags, tuple(nested)))
    assert len(found) == 601 and {roles.subject for roles in found} == {Phrase("NP", 0, 1)}


def test_roles_follow_the_docs_tokens():
    tree = read(REPORT)
    doc = Doc(VOCAB, ["\n", *tree.words[:3], "\n", *tree.words[3:]])
    write_parses(doc, [([token.i for token in doc if not token.is_space], Parse(tree))])
    doc = Doc.from_docs([doc_from_tree(VOCAB, read("(S (NP-SBJ I/PRP) (VP ran/VBD))")), doc])
    (doc,) = DocBin(docs=[doc], store_user_data=True).get_docs(VOCAB)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[3:5])
    (write,) = predicates(doc[8:10])
    assert (write.verb.i, write.subject.start, write.objects[0].text) == (9, 6, "The report")
    assert [entry.verb.text for entry in predicates(doc)] == ["ran", "tried", "write", "rejected"]


def test_what_has_no_roles_says_why():
    tree = read(REPORT)
    with pytest.raises(InputError, match="needs function tags"):
        predicates(doc_from_tree(VOCAB, tree.without_functions()))
    with pytest.raises(InputError, match="English"):
        predicates(doc_from_tree(VOCAB, read("(IP (NP-SBJ 他/PN) (VP 跑/VV 了/AS))")))
    doc = doc_from_words(VOCAB, tree.words)
    with pytest.raises(InputError, match="rnng_parser"):
        predicates(doc)
    write_parses(doc, [(range(len(doc)), fallback(tree.words))])
    assert predicates(doc) == predicates(Doc(VOCAB)) == []


def test_a_frame_has_a_row_for_each_phrase_or_predicate():
    docs = [
        doc_from_tree(VOCAB, read(short)) for short in ("(S (NP-SBJ I/PRP) (VP ran/VBD))", REPORT)
    ]
    docs[1].user_data["id"] = "b"
    frame = to_frame(iter(docs))
    assert frame["text"].tolist()[:3] == ["I ran", "I", "ran"]
    names = ["id", "phrase", "parent", "depth", "label", "functions", "start", "end_char"]
    assert frame.loc[5, names].tolist() == ["b", 2, 1, 2, "NP", "", 0, 10]
    assert frame["functions"][1] == "SBJ" and frame["parent"].isna().sum() == 2
    last = to_frame(docs, "predicates").iloc[-1]
    assert last[["token", "verb", "agent", "TMP", "LOC", "passive"]].tolist() == [
        *(8, "rejected", "the board", "on Monday", "", True)
    ]
    assert len(to_frame(docs[0])) == 3 and list(to_frame([])) == list(frame)
    with pytest.raises(InputError, match="phrases, predicates"):
        to_frame(docs, "verbs")
    with pytest.raises(InputError, match=r"nlp\(text\)"):
        to_frame(["I ran"])
    with pytest.raises(InputError, match=r"nlp\.pipe"):
        to_frame(docs[0].sents)


@pytest.mark.parametrize("inference", ["sampling", "greedy"])
def test_the_bundled_model_says_who_did_what(bundled, inference):
    text = "The report that Ann tried to write was rejected by the board on Monday."
    assert describe(bundled[inference](text)) == EVIDENT[REPORT]


def test_parse_writes_predicates_and_the_full_notation():
    def parse(name):
        return rnng("parse", "-", "--format", name, input="It was signed by the mayor.").stdout

    assert (
        parse("predicates").splitlines()[1].startswith("1,0,2,signed,,was,True,False,It,the mayor,")
    )
    assert "(-NONE- *-1)" in parse("full")
    assert json.loads(parse("jsonl"))["full_tree"] == parse("full").strip()
