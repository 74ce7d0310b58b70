"""`spacy rnng score` and `explain`."""

import json

import pytest
from commands import rnng

from spacy_rnng import explain
from spacy_rnng.trees.labels import PENN_PHRASE_LABELS

RAN = "(S (NP (PRP I)) (VP (VBD ran)) (. .))"
GOLD = f"( (S (NP-SBJ (PRP We)) (VP (VBD saw) (NP (DT a) (NN cat)) (NP (-NONE- *))) (. .)))\n{RAN}"
PARSED = f"(ROOT (S (NP (PRP We)) (X (VBD saw) (DT a)) (VB cat) (. .)))\n{RAN}"


@pytest.fixture
def score(tmp_path):
    def run(gold, parsed, *options, status=0):
        (tmp_path / "gold.mrg").write_text(gold, "utf-8")
        return rnng("score", tmp_path / "gold.mrg", "-", *options, input=parsed, status=status)

    return run


def test_the_scores(score):
    found = json.loads(score(GOLD, PARSED, "--json").stdout)
    assert [found[key] for key in ("sentences", "brackets_p", "brackets_r")] == [2, 5 / 6, 5 / 7]
    assert "Labelled       83.33   71.43   76.92" in score(GOLD, PARSED).stdout
    assert (
        json.loads(score(GOLD, PARSED, "--json", "--ignore-label", "X").stdout)["brackets_p"] == 1
    )


def test_evalbs_report(score):
    long = f"(NP {'(NN a) ' * 41})"
    lines = score(GOLD + long, PARSED + long, "--evalb").stdout.splitlines()
    assert (
        lines[3] == "   1    5    0   50.00  66.67     2      4    3      1      4     3    75.00"
    )
    assert (
        lines[7] == "                 75.00  85.71      6     8     7      1     47    46    97.87"
    )
    figures = [line.split()[-1] for line in lines if line.startswith(("Number of V", "Complete"))]
    assert figures == ["3", "66.67", "2", "50.00"]


def test_tokens_quotes_and_sentences_may_differ(score):
    gold = f"(S (`` ``) (NP (NN ice-cream)))\n(X {RAN} {RAN})\n{RAN}"
    parsed = f"(S (`` “) (NP (NN ice) (HYPH -) (NN cream)))\n{RAN}\n{RAN}\n{RAN}"
    found = json.loads(score(gold, parsed, "--json").stdout)
    assert [found[key] for key in ("sentences", "brackets_p", "brackets_r")] == [3, 1, 11 / 12]


@pytest.mark.parametrize(
    ("parsed", "options", "message"),
    [
        (RAN, [], "gold tree 1 is 'We saw a cat .', but the parsed tree 1 is 'I ran .'"),
        (PARSED + RAN, [], "gold file has ended, but the parsed tree 3"),
        ("", [], "No trees"),
        ("(S (NN a)", [], "line 1"),
        (PARSED, ["--evalb", "--json"], "Choose one"),
    ],
)
def test_a_mistake_is_named(score, parsed, options, message):
    assert message in score(GOLD, parsed, *options, status=1).stderr


def test_explain():
    assert explain("NP-SBJ-1") == "noun phrase; subject"
    assert explain("SBJ") == explain("-SBJ") == explain("sbj") == "subject"
    assert explain("*T*-2") == explain("*T*") != explain("*") != explain("0") is not None
    assert "pronoun" in explain("PRP") and "purpose" in explain("PRP")
    assert "pronoun" not in explain("S-PRP") and "bracket" in explain("-LRB-")
    assert all(map(explain, PENN_PHRASE_LABELS))
    assert explain("ZP") is explain("") is None
