"""`spacy rnng convert`, and the handling of errors and output that all commands share."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy.cli
from typer.testing import CliRunner

import spacy_rnng.cli  # noqa: F401
from spacy_rnng.pipeline.corpus import TreeCorpus

WRITTEN = "( (S (NP-SBJ-1 (NNS Cafés)) (VP (VBP close) (NP (-NONE- *)))) )\n"
CLEANED = "(S (NP (NNS Cafés)) (VP (VBP close)))\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.mrg").write_text(WRITTEN, encoding="utf-8")
    Path("b.mrg").write_text("(NP (NN tea))\n")
    Path("broken.txt").write_text("(NP (NN tea))\n(NP (NN tea)\n")
    Path("split.tsv").write_text("file\tsplit\na.mrg\ttrain\nb.mrg\tdev\nc.mrg\tdev\n")


def convert(*arguments, **options):
    return CliRunner().invoke(spacy.cli.app, ["rnng", "convert", *arguments], **options)


def test_a_treebank_becomes_a_corpus():
    result = convert("a.mrg", "b.mrg", "--output", "corpus/train.spacy")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "2 trees, 3 words" in result.stderr
    assert TreeCorpus("corpus/train.spacy")[0].to_brackets() + "\n" == CLEANED


def test_brackets_go_to_standard_output_or_a_file():
    assert convert("-", "--format", "brackets", input=WRITTEN.encode()).stdout == CLEANED
    assert "NP-SBJ " in convert("a.mrg", "--format", "brackets", "--keep-function-tags").stdout
    Path("latin.mrg").write_text(WRITTEN, encoding="latin-1")
    convert("latin.mrg", "--format", "brackets", "--encoding", "latin-1", "--output", "out.txt")
    assert Path("out.txt").read_bytes() == CLEANED.encode()


@pytest.mark.parametrize("table, trees", [("split.tsv", 1), ("", 2)])
def test_a_split_table_chooses_files_and_an_empty_one_is_none(table, trees):
    convert("a.mrg", "b.mrg", "--split-table", table, "--part", "train", "--output", "x.spacy")
    assert len(TreeCorpus("x.spacy")) == trees


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("missing.mrg -o x.spacy", "missing.mrg"),
        ("broken.txt -o x.spacy", "broken.txt, line 2"),
        ("broken.txt -o x.txt --format brackets", "unbalanced bracket"),
        ("a.mrg", "--output"),
        ("a.mrg -o ./a.mrg", "also an input"),
        ("a.mrg -o a.mrg --format brackets", "also an input"),
        ("a.mrg -o split.tsv --split-table split.tsv --part train", "also an input"),
        ("a.mrg -o .", "folder"),
        ("a.mrg -o b.mrg/x.spacy", "Cannot write"),
        ("a.mrg -o x.spacy --preset other", "penn"),
        ("a.mrg -o x.spacy --encoding other", "other"),
        ("a.mrg -o x.spacy --split-table split.tsv", "--part"),
        ("b.mrg -o x.spacy --split-table split.tsv --part dev", "c.mrg"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(arguments, message):
    before = {file: file.read_bytes() for file in Path().iterdir()}
    result = convert(*arguments.split())
    assert result.exit_code == 1 and isinstance(result.exception, SystemExit)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert {file: file.read_bytes() for file in Path().iterdir()} == before


def test_spacy_finds_the_command_which_writes_utf8_and_is_quiet_on_a_closed_pipe():
    Path("long.mrg").write_text(WRITTEN * 20_000, encoding="utf-8")
    with subprocess.Popen(
        [sys.executable, "-m", "spacy", "rnng", "convert", "long.mrg", "--format", "brackets"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "PYTHONIOENCODING": "ascii"},
    ) as process:
        assert process.stdout.readline().decode().strip() == CLEANED.strip()
        process.stdout.close()
        assert process.stderr.read() == b""
