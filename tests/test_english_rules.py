"""Rules for the English Penn Treebank refuse other treebanks, and other measures take them."""

import csv
import io

import pytest
from commands import rnng

from spacy_rnng.trees.labels import is_penn
from spacy_rnng.trees.queries.complexity import measure_text
from spacy_rnng.trees.reading.single_tree import read_given

ENGLISH = "(S (NP (PRP He)) (VP (VBZ reads)) (. .))"
GERMAN = "(S ($-LRB- ,,) (PPER Er) (VVFIN liest) (NP (ART das) (NN Buch)) ($. .))"


@pytest.mark.parametrize(
    ("labels", "tags", "wanted"),
    [
        ("S NP-SBJ VP", "DT NN VBZ .", True),
        ("ROOT S NP REF", "PRO$ NN VBZ", True),
        ("S NP VP", "", True),
        ("S NP", "PPER VVFIN ART NN $.", False),
        ("S NP VP", "NNP VBT NNO PUN", False),
        ("IP CP NP", "NN CD", False),
    ],
)
def test_penns_labels_and_tags_are_told_from_others(labels, tags, wanted):
    assert is_penn(labels.split(), tags.split(" ")) is wanted


def test_l2scas_columns_are_empty_and_the_others_leave_out_punctuation(tmp_path):
    (tmp_path / "de.mrg").write_text(GERMAN)
    (tmp_path / "en.mrg").write_text(ENGLISH)
    result = rnng("complexity", tmp_path)
    german, english = csv.DictReader(io.StringIO(result.stdout))
    # Yngve: 2 1 1 0. Frazier: 1.5 0 1 0.
    assert list(german.values())[1:] == [""] * 23 + ["2.0", "2", "1.0", "2", "0.625", "1.5", "0"]
    assert (english["W"], english["MLS"]) == ("2", "2.0")
    assert "de.mrg: its counts need the labels and tags of the English" in result.stderr


@pytest.mark.parametrize(
    ("tree", "words", "clauses"),
    [
        (GERMAN, 4, None),
        ("(IP (NP (PN 他)) (VP (VV 跑)) (PU ～) (PU 。))", 2, None),
        ("(S (NP (NNS Dogs) (POS ')) (-LRB- -LRB-) (VP (VBP x) (HYPH -) (NN %)))", 4, 1),
    ],
)
def test_words_are_counted_in_any_language_and_clauses_in_english(tree, words, clauses):
    found = measure_text(read_given(tree))
    assert (found.words, found.clauses) == (words, clauses)


@pytest.mark.parametrize("rules", ["stanford", "collins"])
def test_dependency_rules_refuse_another_treebank(rules):
    result = rnng("dependencies", "-", "--rules", rules, input=GERMAN, status=1)
    assert not result.stdout and "--rules attention" in result.stderr


def test_a_pattern_gets_no_english_heads_in_another_treebank():
    result = rnng("search", "NP <# NN", "-", input=GERMAN, status=3)
    assert not result.stdout and "mark no head" in result.stderr


@pytest.mark.parametrize("command", ["search Katze a.txt", "complexity .", "evaluate a.mrg"])
def test_a_command_that_parses_stops_at_another_language(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "Gestern haben unsere Nachbarn ihre kleine Katze wieder zum Tierarzt gebracht"
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "a.mrg").write_text(f"(S {''.join(f'(NN {word})' for word in text.split())})")
    assert "--any-language" in rnng(*command.split(), status=1).stderr
    assert rnng(*command.split(), "--any-language", "--inference", "greedy").stdout
