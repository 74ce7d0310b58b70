"""The user's characters in trees, tables, pictures and CoNLL-U."""

import copy
import csv
import io
import json
import pickle
import unicodedata
from xml.etree import ElementTree

import nltk
import openpyxl
import pandas as pd
import pytest
from commands import rnng

from spacy_rnng.io.spreadsheets import delimited_lines, write_excel
from spacy_rnng.io.texts import printable
from spacy_rnng.trees.interchange import to_nltk
from spacy_rnng.trees.tree import Phrase, Tree

WORDS = ["author", "(", "s", ")", ":-(", "ice cream", "a\\", "\x07"]
COMPOSED = "The café-owner met Beyoncé."
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)


def flat(words):
    return to_nltk(Tree(tuple(words), ("X",) * len(words), (Phrase("S", 0, len(words)),)))


@pytest.mark.parametrize("words", [WORDS, WORDS * 9], ids=["one line", "indented"])
def test_nltk_reads_a_printed_tree_and_its_copies(words):
    tree = flat(words)
    copies = [tree, copy.copy(tree), copy.deepcopy(tree), pickle.loads(pickle.dumps(tree))]
    for variant in [*copies, nltk.Tree("ROOT", [tree])]:
        leaves = nltk.Tree.fromstring(str(variant)).leaves()
        assert variant.leaves() == words and len(leaves) == len(words)
        assert leaves[:6] == ["author", "-LRB-", "s", "-RRB-", ":--LRB-", "ice_cream"]


def test_a_tree_is_otherwise_a_plain_one():
    tree, plain = flat(WORDS), nltk.Tree("S", [nltk.Tree("X", [word]) for word in WORDS])
    assert tree == plain and plain == tree and not (tree != plain or plain != tree)
    assert tree != flat(WORDS[1:]) and plain != flat(WORDS[1:]) and tree != list(tree)
    assert flat("a") < plain < flat("b") and flat("a") < flat("b")
    assert repr(tree) == repr(plain) and tree.freeze() == plain.freeze()
    assert tree.pformat_latex_qtree() == plain.pformat_latex_qtree()
    assert nltk.ParentedTree.convert(tree).leaves() == WORDS
    assert "(" in [element.text for element in ElementTree.fromstring(tree._repr_svg_()).iter()]


def test_decomposed_accents_give_the_tokens_and_the_score_of_composed_ones():
    composed, decomposed = (
        json.loads(rnng("parse", "-", "--format", "jsonl", input=text).stdout)
        for text in (COMPOSED, DECOMPOSED)
    )
    assert decomposed == composed
    assert composed["words"] == ["The", "café", "-", "owner", "met", "Beyoncé", "."]


def test_conllu_is_composed_whatever_the_trees_are():
    tree = unicodedata.normalize("NFD", "(S (NP (NNP Beyoncé)) (VP (VBD sang)))")
    output = rnng("dependencies", "-", input=tree).stdout
    assert "\tBeyoncé\t" in output and unicodedata.is_normalized("NFC", output)


@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_only_what_would_run_as_a_formula_gets_an_apostrophe(suffix):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1", '="!"', "-ing", "--A1", "=1"]
    others = ["-3", "-0.5", "-1e-05", "+4", "-5%", "-", "--", "=", "@", "+/-", "a=b", "a\r=1", ""]

    def written(raw):
        [line] = delimited_lines([formulas + others], suffix, raw=raw)
        delimiter = "," if suffix == ".csv" else "\t"
        [cells] = csv.reader(io.StringIO(line, newline=""), delimiter=delimiter)
        return cells

    assert written(False) == [f"'{cell}" for cell in formulas] + others
    assert written(True) == formulas + others


def test_every_command_that_writes_a_table_offers_the_raw_cell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=1+1.txt").write_text("=1+1")
    for command in (["parse", "--format", "phrases"], ["complexity"]):
        arguments = [*command, "=1+1.txt", "--inference", "greedy"]
        marked, raw = rnng(*arguments).stdout, rnng(*arguments, "--raw-cells").stdout
        assert "'=1+1" in marked and raw == marked.replace("'=", "=")


def test_control_characters_break_no_workbook_and_no_plot(tmp_path):
    odd = "a\x07\x1b\uffffb"
    write_excel(pd.DataFrame({odd: [odd + "\0\ud800"]}, dtype=object), file := io.BytesIO())
    assert openpyxl.load_workbook(file).active["A1"].value == "a_x0007__x001B__xFFFF_b"
    (tmp_path / "a.csv").write_text(f"{odd},region,text\n{odd},{odd},Hi.\n", "utf-8")
    rnng("surprisal", tmp_path / "a.csv", "--condition", odd, "--plot", tmp_path / "a.svg")
    texts = [element.text for element in ElementTree.parse(tmp_path / "a.svg").iter()]
    assert texts.count("a\ufffd\ufffd\ufffdb") == 3


def test_a_picture_drops_invisible_characters_but_for_joiners():
    assert printable("\u200fa\u200cb\u200b") == "a\u200cb"
