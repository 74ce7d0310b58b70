"""Correcting a tree: forbidden phrases in the search, and each gesture of the page."""

import json
import lzma
import random
from itertools import combinations

import pytest
import tiny
from test_alternatives import reachable, satisfies

from spacy_rnng import InputError
from spacy_rnng.analysis.display.explorer import sentences, treebanks
from spacy_rnng.analysis.display.explorer.corrections import Correction, Editor
from spacy_rnng.analysis.display.explorer.figures import figure
from spacy_rnng.analysis.display.explorer.models import Models
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.reading.single_tree import read_given
from spacy_rnng.trees.transitions.constraints import ANY, Constraints
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown
from spacy_rnng.trees.tree import Phrase

SAW = "The child saw the man with the telescope."
HEADED = "(S (NP-SBJ (PRON-H Sie)) (VP-H (VERB-H liest) (ADVP (ADV-H gern))))"
SEEN = "(S (NP-SBJ-1 (PRP It)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))) (. .))"


@pytest.mark.parametrize(("length", "labels", "unary"), [(3, "AB", 1), (2, "AB", 2), (4, "A", 1)])
def test_forbidding_leaves_exactly_the_other_trees_and_no_dead_end(length, labels, unary):
    words, generator = "abcd"[:length], random.Random(0)
    bounds = {"max_open": 10, "max_unary": unary}
    trees = [tree.phrases for tree in tiny.all_trees(words, labels, **bounds)]
    phrases = [
        Phrase(x, *span) for x in (ANY, *labels) for span in combinations(range(length + 1), 2)
    ]
    checked = 0
    for _ in range(80):
        required = generator.sample(phrases, generator.randrange(3))
        forbidden = generator.sample(phrases, generator.randrange(1, 4))
        ruled_out = {Phrase(x, *p[1:]) for p in forbidden for x in labels if p.label in (ANY, x)}
        # The page forbids a label only while some other is left.
        spans = [p[1:] for p in forbidden if p.label]
        if any(all(Phrase(x, *span) in ruled_out for x in labels) for span in spans):
            continue
        expected = {t for t in trees if satisfies(t, required, []) and not ruled_out & set(t)}
        if expected:
            constraints = Constraints(words, required, [], max_unary=unary, forbidden=forbidden)
            for kind in (TopDown, InOrder):
                assert reachable(kind(labels, **bounds), constraints, length) == expected
            checked += 1
    assert checked > 3


@pytest.fixture(scope="module")
def nlp():
    return Models().load()


def correct(nlp, text, *gestures, start=None):
    """Each step goes through JSON, as it does in the browser. A gesture may depend on the tree."""
    [placed] = sentences.split(nlp, text)
    current = start or Correction(sentences.parse(nlp, placed, "sampling").tree)
    for gesture in gestures:
        gesture = gesture(current.tree) if callable(gesture) else gesture
        stored = Editor(nlp, placed.sentence, current).apply(json.dumps(gesture)).to_json()
        current = Correction.from_json(json.dumps(stored), placed.sentence.words)
    return current


def on(name, phrase, *arguments):
    return lambda tree: {name: [tree.phrases.index(phrase), *arguments]}


def spans(correction):
    return {phrase[1:] for phrase in correction.tree.phrases}


def test_every_gesture_still_holds_after_the_next(nlp):
    tree = correct(
        nlp,
        SAW,
        {"retag": [1, "N-anim"]},
        on("relabel", ("NP", 0, 2), "DP-AGT"),
        {"group": [2, 5, "VP"]},
        on("reject", ("NP", 6, 8)),
    ).to_json()["tree"]
    assert (
        "(DP-AGT (DT The) (N-anim child))" in tree
        and "(VP (VBD saw) (NP (DT the) (NN man)))" in tree
    )
    assert "(NP (DT the) (NN telescope))" not in tree


def test_any_phrase_can_be_rejected(nlp):
    phrases = correct(nlp, "She wants to go.").tree.phrases
    for number, phrase in enumerate(phrases):
        assert phrase not in correct(nlp, "She wants to go.", {"reject": [number]}).tree.phrases
    assert (0, 2) not in spans(correct(nlp, SAW, on("reject", ("NP", 0, 2))))


def test_a_rejected_phrase_does_not_come_back_with_the_full_stop(nlp):
    assert not {(2, 3), (2, 4)} & spans(correct(nlp, "It was seen.", on("reject", ("VP", 2, 3))))


def test_an_example_with_its_number_and_a_star_is_corrected_too(nlp):
    text = "(1) *Birds sings loudly"
    tree = correct(nlp, text).tree
    for number, phrase in enumerate(tree.phrases):
        assert phrase not in correct(nlp, text, {"reject": [number]}).tree.phrases
    birds = tree.words.index("Birds")
    grouped = correct(nlp, text, {"group": [birds, birds + 2, ""]})
    assert (birds, birds + 2) in spans(grouped)
    # The number is in no phrase, unless that is asked for.
    assert all(phrase.start >= birds for phrase in grouped.tree.phrases[1:])
    for span in (0, 3), (birds, birds + 3), (0, birds + 3):
        assert ("NP", *span) in correct(nlp, text, {"group": [*span, "NP"]}).tree.phrases


def test_heads_stay_in_a_file_that_is_opened_and_through_corrections(nlp):
    assert treebanks.read_file("a.mrg", HEADED.encode())["trees"][0]["brackets"] == HEADED
    start = correct(nlp, "Sie liest gern", {"write": [HEADED]})
    renamed = correct(nlp, "Sie liest gern", {"relabel": [2, "VG"]}, start=start)
    assert renamed.to_json()["tree"] == HEADED.replace("(VP-H", "(VG-H")
    traced = HEADED.replace("(VERB-H", "(SBAR (-NONE- 0) (S-H (-NONE- *T*))) (VERB-H")
    tree = correct(nlp, "Sie liest gern", {"write": [traced]}, start=start).tree
    assert tree.heads == start.tree.heads == (1, 0, 1, 2) and tree.empties
    with pytest.raises(InputError, match="-H marks a head"):
        correct(nlp, "Sie liest gern", {"write": [HEADED.replace("SBJ", "SBJ-H")]}, start=start)


def test_universal_tags_are_explained_as_parts_of_speech():
    meanings = dict(figure(Parse(*read_given(HEADED)), has_glossary=True)["meanings"])
    assert (meanings["ADV"], meanings["ADVP"]) == ("adverb", "adverb phrase")


def test_a_language_that_no_model_reads_is_not_blamed_on_the_default_model():
    with pytest.raises(InputError, match="No model here reads the language 'qq'"):
        Models().choose(language="qq")


def test_the_newest_gesture_wins(nlp):
    crossed = correct(nlp, SAW, {"group": [3, 8, ""]}, {"group": [2, 5, ""]})
    assert (2, 5) in spans(crossed) and (3, 8) not in spans(crossed)
    assert (0, 2) in spans(correct(nlp, SAW, on("reject", ("NP", 0, 2)), {"group": [0, 2, ""]}))
    assert (2, 5) not in spans(
        correct(nlp, SAW, {"group": [2, 5, "VP"]}, on("reject", ("VP", 2, 5)))
    )


def test_renaming_changes_nothing_else_and_a_removed_trace_stays_away(nlp):
    start = correct(nlp, "It was seen.", {"write": [SEEN]})
    renamed = correct(nlp, "It was seen.", {"relabel": [1, "NP"]}, start=start)
    assert renamed.to_json()["tree"] == SEEN.replace("-SBJ", "")
    regrouped = {"group": [1, 3, "VP"]}
    assert correct(nlp, "It was seen.", regrouped, start=start).tree.empties
    bare = correct(nlp, "It was seen.", {"remove": [0]}, regrouped, start=start)
    assert bare.to_json()["tree"] == "(S (NP-SBJ (PRP It)) (VP (VBD was) (VP (VBN seen))) (. .))"


def test_an_adopted_alternative_is_exactly_that_tree_with_function_tags(nlp):
    best, *others = sentences.parse(nlp, sentences.split(nlp, SAW)[0], "sampling").k_best
    assert others
    for other in others:
        tree = correct(nlp, SAW, {"adopt": [other.phrases, best.phrases]}).tree
        assert tree.phrases == other.phrases and ("SBJ",) in tree.functions


def test_words_that_treebanks_spell_otherwise_stay_as_typed(nlp):
    text = "He (or -LRB- 0 *) said “1\\/2” {x} and\\"
    before = correct(nlp, text).tree
    after = correct(nlp, text, {"retag": [0, before.tags[0]]}).tree
    assert after == before


@pytest.mark.parametrize(
    ("gesture", "message"),
    [
        ({"group": [2, 99, ""]}, "no words from 2 to 99"),
        ({"relabel": [0, "N P"]}, "cannot be a label"),
        ({"retag": [0, "-NONE-"]}, "cannot be a label"),
        ({"relabel": [0, "TOP-X"]}, "cannot be a label"),
        ({"relabel": [1, "NP-H"]}, "cannot be a label"),
        ({"reject": [99]}, "does not fit"),
        ({"apply": ["{}"]}, "does not fit"),
        ({"write": [SEEN]}, "over the words “The child"),
        ({"write": ["(S (DT The)"]}, "unbalanced"),
    ],
)
def test_a_gesture_that_cannot_be_obeyed_says_why(nlp, gesture, message):
    with pytest.raises(InputError, match=message):
        correct(nlp, SAW, gesture)


def test_a_file_is_opened_as_users_save_it_or_refused_by_its_name():
    saved = f"\ufeff# mine\r\n( {SEEN.replace(' (VP', chr(13) + chr(10) + '  (VP')} )\r\n"
    [tree] = treebanks.read_file("a.txt", saved.encode())["trees"]
    assert tree == {"words": ["It", "was", "seen", "."], "brackets": SEEN}
    for data in b"(S (NN a)", b"Birds sing.", b"(S (NN caf\xe9))", b"", SEEN.encode() * 2001:
        with pytest.raises(InputError, match=r"mine\.mrg"):
            treebanks.read_file("mine.mrg", data)


def test_compressed_dependencies_open_with_their_words_whole_and_their_losses_named():
    rows = ["1|sinh viên|NOUN|2|nsubj", "2|ngủ|VERB|0|root", "", "1|a|X|2|dep", "2|b|X|1|dep"]
    line = "{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_".format
    text = "".join(f"{row and line(*row.split('|'))}\n" for row in rows)
    found = treebanks.read_file("vi.conllu.xz", lzma.compress(text.encode()))
    [tree], [warning] = found["trees"], found["warnings"]
    assert tree["words"] == ["sinh_viên", "ngủ"] and "(NOUN-H sinh_viên)" in tree["brackets"]
    assert "Left out 1 sentence" in warning and "vi.conllu.xz, line 4" in warning
