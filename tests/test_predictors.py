"""Node counts and locality costs: worked examples, any tree, and trees that the user gives."""

import io

import nltk
import pandas as pd
import pytest
from commands import rnng
from hypothesis import given
from test_properties import BRACKETS, seeded

import spacy_rnng
from spacy_rnng.analysis.surprisal.given_trees import given_costs
from spacy_rnng.analysis.surprisal.stimuli import read_stimuli
from spacy_rnng.errors import InputError
from spacy_rnng.trees.assembling import join_parses
from spacy_rnng.trees.costs.locality import locality_costs
from spacy_rnng.trees.costs.node_counts import node_counts
from spacy_rnng.trees.costs.words import Costs, word_costs
from spacy_rnng.trees.measures import Reading
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.transitions.derivations import NT, REDUCE, SHIFT
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown
from spacy_rnng.trees.tree import Phrase, Tree
from spacy_rnng.trees.treebank import read_treebank

CAT = "(S (NP (DT The) (JJ hungry) (NN cat)) (VP (VBZ meows)))"


def tree_of(brackets):
    [tree] = read_treebank([nltk.Tree.fromstring(brackets)])
    return tree


def digits(values):
    return "".join(map(str, values))


@pytest.mark.parametrize("brackets", [CAT, f"(ROOT {CAT})"])
def test_the_three_strategies_count_the_same_phrases_at_different_words(brackets):
    assert list(map(digits, zip(*node_counts(tree_of(brackets))))) == ["2001", "0012", "1011"]


def between_words(system, tree):
    """The actions before the first word, between each two, and after the last."""
    stretches = [[]]
    for action in system.oracle(tree):
        stretches.append([]) if action == SHIFT else stretches[-1].append(action)
    return stretches


@seeded(60)
@given(BRACKETS)
def test_any_tree_has_the_counts_of_its_parsers_and_leaves_nothing_stored(brackets):
    tree = tree_of(brackets)
    labels, bounds = sorted({p.label for p in tree.phrases}), {"max_open": 99, "max_unary": 99}
    top_down = between_words(TopDown(labels, **bounds), tree)
    in_order = between_words(system := InOrder(labels, **bounds), tree)
    opens = range(NT, NT + len(system.labels))
    assert node_counts(tree) == [
        (sum(a in opens for a in before), after.count(REDUCE), sum(a in opens for a in projected))
        for before, after, projected in zip(top_down, top_down[1:], in_order[1:])
    ]
    costs = locality_costs(tree)
    assert min(map(min, costs)) >= 0 and costs[-1][1] == 0


def noun(word):
    return f"(NP (DT the) (NN {word}))"


def relative(head, subject, verb_phrase, index=1, filler="(WP who)"):
    clause = f"(S {subject} (VP {verb_phrase}))".replace("GAP", f"(NP (-NONE- *T*-{index}))")
    return f"(NP {noun(head)} (SBAR (WHNP-{index} {filler}) {clause}))"


def signed(subject):
    return f"(S {subject} (VP (VBD signed) {noun('form')}) (. .))"


def nested(innermost):
    judge = relative("judge", innermost, "(VBD knew) GAP", index=2)
    return signed(relative("clerk", judge, "(VBD praised) GAP"))


TO_THE_BANK = f"(PP (IN to) {noun('bank')})"
#: The constructions that Gibson 2000 works through, in other words.
RELATIVES = {
    "object": (
        signed(relative("clerk", noun("judge"), "(VBD praised) GAP")),
        ["0100133010", "2134311100"],
    ),
    "nested": (nested("(NP (NNP Ann))"), ["0100101375010", "2134355311100"]),
    "nested, with a pronoun": (nested("(NP (PRP I))"), ["0100100254010", "2134355311100"]),
    "subject, with a goal": (
        signed(relative("clerk", "GAP", f"(VBD drove) {noun('judge')} {TO_THE_BANK}")),
        ["0101011014010", "2132212211100"],
    ),
    "object, with a goal": (
        signed(relative("clerk", noun("judge"), f"(VBD drove) GAP {TO_THE_BANK}")),
        ["0100130014010", "2134312211100"],
    ),
    "silent filler": (
        signed(relative("clerk", noun("judge"), "(VBD praised) GAP", filler="(-NONE- 0)")),
        ["010133010", "214311100"],
    ),
}


@pytest.mark.parametrize("has_traces", [True, False])
@pytest.mark.parametrize("name", RELATIVES)
def test_locality_costs_of_relative_clauses(name, has_traces):
    brackets, expected = RELATIVES[name]
    tree = tree_of(brackets) if has_traces else tree_of(brackets).without_functions()
    assert list(map(digits, zip(*locality_costs(tree)))) == expected


def test_a_trace_carries_the_gap_into_a_lower_clause():
    lower = "(VBD said) (SBAR (S (NP (NNP Bo)) (VP (VBD praised) GAP)))"
    costs = locality_costs(tree_of(signed(relative("clerk", "(NP (NNP Ann))", lower))))
    assert list(map(digits, zip(*costs))) == ["01011155010", "21333311100"]


def test_a_compound_is_one_referent_and_only_complements_are_awaited():
    brackets = (
        "(S (NP (NML (NN tax) (NN office)) (NNS clerks)) (VP (MD will) (VP (VB hire) "
        "(NP (NNS cooks) (CC and) (NNS maids)) (NP-TMP (NN today)))))"
    )
    integration, _ = zip(*locality_costs(tree_of(brackets)))
    assert digits(integration) == "00110" + "1013"
    left = "(S (NP (PRP We)) (VP (VBD left) (NP{} (NN today))))"
    assert [locality_costs(tree_of(left.format(tag)))[1][1] for tag in ("", "-TMP")] == [1, 0]


def test_other_treebanks_get_node_counts_only():
    costs = word_costs(tree_of("(SENT (GN (DET le) (NC chat)) (VN (V dort)))"))
    assert Costs.over(costs) == (3, 3, 3, None, None)


def top_down(table, *trees, **options):
    given = list(map(nltk.Tree.fromstring, trees))
    rows = given_costs(read_stimuli(table, **options), given, preset="penn", encoding="utf-8")
    return [digits(Costs.over(word).nodes_top_down for word in row) for row in rows]


GO = "(S (`` ``) (VP (VB Do) (RB n't) (VP (VB go))) (. .) ('' ''))"
FLAT, DEEP = "(NP (JJ old) (NNS men))", "(NP (ADJP (JJ old)) (NNS men))"


def test_given_trees_match_in_any_order_whatever_the_tokens_and_punctuation():
    table = ["the hungry cat meows dont go", "“ Don’t go . ” The hungry cat meows!", ""]
    assert top_down(table, GO, FLAT, CAT) == ["200211", "111002001", ""]


def test_a_given_tree_may_begin_in_the_context():
    table = pd.DataFrame({"context": ["Hello. The hungry"], "sentence": ["cat meows."]})
    assert top_down(table, CAT, context_column="context") == ["01"]


def test_trees_with_the_same_letters_go_by_punctuation_and_then_by_order():
    comma = "(FRAG (ADJP (JJ old)) (, ,) (NP (NNS men)))"
    assert top_down(["Old, men.", "Old men."], FLAT, comma) == ["21", "10"]
    assert top_down(["old men"] * 2, DEEP, FLAT) == ["20", "10"]
    assert top_down(["old men"] * 3, FLAT, FLAT) == ["10"] * 3
    with pytest.raises(InputError, match="'old men' has 2 trees that differ"):
        top_down(["old men"], DEEP, FLAT)


def test_a_sentence_without_a_tree_is_named():
    with pytest.raises(InputError, match="begins 'Old women"):
        top_down(["The hungry cat meows. Old women."], CAT, FLAT)


def test_a_table_has_the_costs_of_the_parsers_trees_or_of_the_users(bundled, tmp_path):
    regions = [["The hungry cat", "", "meows."]]
    table = spacy_rnng.surprisal(regions, bundled["beam"], spillover=1)
    assert list(table["nodes_left_corner"]) == [2, 0, 1]
    assert list(table["dlt_storage"].fillna(-1)) == [1, -1, 0]
    assert table["nodes_top_down_prev1"][2] == 2 and table["beam_tree"][0]

    (tmp_path / "gold.mrg").write_text(CAT.replace("(JJ hungry)", "(ADJP (JJ hungry))"))
    (tmp_path / "a.txt").write_text("The hungry cat meows.")
    output = rnng("surprisal", tmp_path / "a.txt", "--trees", tmp_path / "gold.mrg").stdout
    given = pd.read_csv(io.StringIO(output))
    assert digits(given["nodes_top_down"]) == "2101" and "beam_tree" not in given
    assert given["surprisal"].sum() == pytest.approx(table["surprisal"].sum(), abs=0.01)


@pytest.mark.parametrize("second", [True, False])
def test_a_sentence_of_several_parts_is_the_beams_if_each_part_is(second):
    tree = Tree(("Go",), ("VB",), (Phrase("S", 0, 1),))
    parts = [Parse(tree, reading=Reading([], 0.0, False, None, flag)) for flag in (True, second)]
    assert join_parses(parts).reading.is_beam_tree is second


def test_beam_tree_says_whether_the_samples_changed_the_tree(bundled):
    texts = ["Birds sing.", "While the cook stirred the sauce turned a deep brown."]
    texts += ["The roof of the mill and its walls, which were old, fell.", "Who said so, and why?"]
    nlp, narrow = bundled["beam"], {"beam_size": 10, "word_beam_size": 1, "recovery": False}

    def trees(**settings):
        config = {"rnng_parser": narrow | settings}
        return [doc._.trees for doc in nlp.pipe(texts, component_cfg=config)]

    same = [one == other for one, other in zip(trees(), trees(proposal_weight=0.0))]
    table = spacy_rnng.surprisal(texts, nlp, per="sentence", predictors=True, **narrow)
    assert list(table["beam_tree"]) == same and set(same) == {True, False}
