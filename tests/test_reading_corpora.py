"""One reader of corpora: tables, Word files, Markdown, HTML and subtitles, in every command."""

import csv
import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from commands import rnng

from spacy_rnng.errors import IncompleteWarning
from spacy_rnng.io.corpus import Reader
from spacy_rnng.pipeline.corpus import TreeCorpus

GREEDY = ["--inference", "greedy"]
ESSAYS = {
    "id": ["e1", "e2"],
    "level": ["2", "4"],
    "text": [
        "I like my school.\nIt is, I think, nice.",
        "Although the bus was late, we arrived before the lesson started.",
    ],
}
MARKDOWN = """---
title: Notes
---
# Setting **up**

Run `make` and read [the guide](https://example.org/a_b), which is
short.

```python
print("code")
```

    more code

- one &amp; two
  - three

![A chart](chart.png)

| Plan | Price |
|---|---|
| Basic | low |
"""
HTML = """<!doctype html><html><head><title>Site</title><style>p {color: red}</style>
<body><nav><a href="/">Home</a></nav><h1>The   mill</h1><script>let a = "<p>no</p>"</script>
<p>It was bu<b>ilt</b>
in 1788.<sup><a href="#n1">[1]</a></sup><!-- check --><p>Caf&eacute;<br>open<br><br>daily
<pre>code</pre><div>after<ul><li>tea<li>cake</ul></div>"""
SRT = """1
00:00:01,000 --> 00:00:03,000
I thought that the train

2
00:00:03,100 --> 00:00:05,000
<i>had already left.</i>

3
00:00:05,100 --> 00:00:06,000
[door slams]

4
00:00:09,000 --> 00:00:10,000
-Who is it?
-Me.
"""
SAID = ["I thought that the train had already left.", "[door slams]", "- Who is it?\n- Me."]
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000 line:0\n<v Ann>so we left\n\n"
VTT += "NOTE check this\n\n3f2a/13-0\n00:02.000 --> 00:03.000\nit<00:02.500> rained &amp; hailed\n"
LONG = "Birds sing." * 15_000


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def write_word(path, *paragraphs):
    """Each paragraph is a list of runs. One that starts with a minus sign was deleted."""

    def run(text):
        if text.startswith("-"):
            return f"<w:del><w:r><w:delText>{text}</w:delText></w:r></w:del>"
        return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'

    body = "".join(f"<w:p>{''.join(map(run, runs))}</w:p>" for runs in paragraphs)
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)


def texts(*sources):
    return [text.text for text in Reader("utf-8").read(sources)]


def table(*arguments, status=0):
    result = rnng(*arguments, *GREEDY, status=status)
    return list(csv.DictReader(io.StringIO(result.stdout))), result.stderr


@pytest.mark.parametrize(
    ("name", "content", "wanted"),
    [
        (
            "a.md",
            MARKDOWN,
            [
                "Setting up",
                "Run make and read the guide, which is\nshort.",
                "one & two",
                "three",
                "Plan",
                "Price",
                "Basic",
                "low",
            ],
        ),
        (
            "a.HTML",
            HTML,
            ["The mill", "It was built in 1788.", "Café\nopen", "daily", "after", "tea", "cake"],
        ),
        ("a.srt", SRT, SAID),
        ("a.vtt", VTT, ["so we left", "it rained & hailed"]),
        ("b.html", "<center>Menu</center><form>Tea<button>Buy</button>", ["Menu", "Tea", "Buy"]),
        pytest.param("b.csv", f"text\n{LONG}\n", [LONG], id="long cell"),
        ("a.tsv", 'id\ttext\n1\t"One.\n\tTwo."\n', ["One.\n\tTwo."]),
        ("a.txt", "One.\n\n* * *\n\nTwo.\n", ["One.", "Two."]),
        ("a.csv", 'text\n"One.\n\nTwo."\nThree, four.\n', ["One.\n\nTwo.", "Three, four."]),
    ],
)
def test_a_format_gives_its_prose_however_it_was_saved(name, content, wanted):
    Path("in", name).write_text(content, "utf-8-sig", newline="\r\n")
    Path(f"{name}.gz").write_bytes(gzip.compress(content.encode()))
    assert texts("in") == texts(f"{name}.gz") == wanted
    assert texts(shutil.make_archive("all", "zip", "in")) == wanted


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.xlsx"])
def test_complexity_gives_each_row_of_a_table_a_row_with_its_other_columns(name):
    frame = pd.DataFrame(ESSAYS).rename(columns={"text": "Essay", "level": "S"})
    if name.endswith("xlsx"):
        frame.to_excel(name, index=False)
    else:
        frame.to_csv(name, index=False, sep="\t" if name.endswith("tsv") else ";")
    rows, _ = table("complexity", name, "--text-field", "essay")
    assert [list(row.values())[:5] for row in rows] == [
        [name, "e1", "2", "9", "2"],
        [name, "e2", "4", "11", "1"],
    ]
    assert list(rows[0])[:5] == ["Filename", "id", "S (2)", "W", "S"]
    assert "--text-field" in table("complexity", name, status=1)[1]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,type,message\n1,text,Hi.\n2,image,\n3,text,Bye.\n", "no column 'text'"),
        ("a.tsv", 'id\ttext\n1\t"Stop it.\n2\tHe is 6 feet 2"\n', "line 2: a quotation mark"),
    ],
)
def test_a_table_that_would_be_misread_is_named(name, content, cause):
    Path(name).write_text(content)
    assert cause in table("complexity", name, status=1)[1]


def test_a_carriage_return_in_a_workbook_is_no_word():
    pd.DataFrame({"text": ["One._x000D_\nTwo."]}).to_excel("a.xlsx", index=False)
    assert texts("a.xlsx") == ["One.\r\nTwo."]


def test_a_column_named_id_stays_if_another_gives_the_ids():
    Path("a.csv").write_text("id,key,text\n7,a,Birds sing.\n")
    (row,), _ = table("parse", "a.csv", "--id-field", "key", "--format", "segments")
    assert (row["id"], row["id (2)"]) == ("a", "7")


def test_complexity_reads_each_file_of_this_folder_once_and_writes_a_workbook(monkeypatch):
    Path("in/a.txt").write_text("(S (NP (NNS Birds)) (VP (VBP sing)))")
    Path("in/b.txt").write_text("Trains are cheap here.")
    monkeypatch.chdir("in")
    rnng("complexity", ".", "-o", "../out.xlsx", *GREEDY)
    found = pd.read_excel("../out.xlsx")[["Filename", "W"]]
    assert found.values.tolist() == [["a.txt", 2], ["b.txt", 4]]


@pytest.mark.parametrize("command", ["search NP", "complexity", "convert --format brackets"])
def test_no_output_replaces_a_file_that_is_read_from_a_folder(command):
    tree = "(S (NP-SBJ (NNS Birds)) (VP (VBP sing)))"
    Path("in/a.mrg").write_text(tree)
    assert "--output" in rnng(*command.split(), "in", "-o", "in/a.mrg", status=1).stderr
    assert Path("in/a.mrg").read_text() == tree


def test_parse_and_search_keep_a_rows_other_columns():
    pd.DataFrame(ESSAYS).to_csv("in/a.csv", index=False)
    Path("in/b.csv").write_text("text,label\nBirds sing.,good\n")
    lines = rnng("parse", "in", *GREEDY, "--format", "jsonl").stdout.splitlines()
    found = [(row["id"], row["columns"].get("level")) for row in map(json.loads, lines)]
    assert found == [("e1", "2"), ("e1", "2"), ("e2", "4"), ("in/b.csv:1", None)]
    rows, _ = table("parse", "in", "--format", "phrases", "--chunk-words", 1)
    roots = [(row["sentence"], row["level"], row["label (2)"]) for row in rows if not row["parent"]]
    assert roots == [("0", "2", ""), ("1", "2", ""), ("0", "4", ""), ("0", "", "good")]
    assert "# meta::level = 4" in rnng("parse", "in", *GREEDY, "--format", "conllu").stdout
    hit = json.loads(rnng("search", "NP < (NN < bus)", "in", *GREEDY, "--format", "jsonl").stdout)
    assert (hit["id"], hit["columns"]["level"], hit["sentence_in_file"]) == ("e2", "4", 2)


def test_a_folder_of_essays_gives_a_row_for_each_and_names_what_it_cannot_read():
    Path("in/a.txt").write_text("Trains are cheap here.")
    write_word(
        "in/b.docx", ["My town has a small lib", "-x", "rary."], ["I go there when it rains."]
    )
    Path("in/~$b.docx").write_bytes(b"\x05Ann")
    rows, _ = table("complexity", "in")
    assert [(row["W"], row["S"]) for row in rows] == [("4", "1"), ("12", "2")]

    Path("in/c.txt").write_text("(We met.)\n\nThe café was shut.", "cp1252")
    Path("in/d.docx").write_text("Not a Word file.")
    Path("in/e.pdf").write_bytes(b"%PDF-1.7")
    Path("in/f.csv").write_text("name,age\nAnn,9\n")
    Path("in/f.txt.gz").write_bytes(gzip.compress(b"The download broke off.")[:12])
    Path("in/g.md").write_text("Birds **sing**.")
    rows, errors = table("complexity", "in", status=3)
    assert [Path(row["Filename"]).name for row in rows] == ["a.txt", "b.docx", "g.md"]
    for part in [
        "c.txt, line 3",
        "--encoding",
        "d.docx: it is no",
        "pdftotext",
        "f.csv",
        "f.txt.gz: damaged",
        "read: 3.",
    ]:
        assert errors.count(part) == 1, errors
    rows, errors = table("complexity", "in/c.txt", "in/a.txt", status=3)
    assert len(rows) == 1 and "c.txt, line 3" in errors


@pytest.mark.parametrize("command", ["parse", "search NP", "complexity", "label -o out"])
@pytest.mark.parametrize(("name", "advice"), [("talk.cha", "flo"), ("paper.PDF", "pdftotext")])
def test_a_format_that_is_not_read_gets_a_way_to_its_text(command, name, advice):
    Path(name).write_text("@UTF8\n@Begin\n*CHI:\tit rolled away .\n")
    result = rnng(*command.split(), name, status=1)
    assert advice in result.stderr and not result.stdout


def test_a_file_in_another_encoding_has_ten_lines_named_and_all_counted():
    Path("in/a.txt").write_text("Café.\n\n" * 30, "cp1252")
    Path("in/b.txt").write_text("Tea.")
    with pytest.warns(IncompleteWarning) as caught:
        assert texts("in") == ["Tea."]
    assert sum("a.txt, line" in str(warning.message) for warning in caught) == 10
    assert sum(getattr(warning.message, "count", 0) for warning in caught) == 30


def test_label_reads_the_same_formats_and_stores_no_markup():
    Path("in/a.srt").write_text(SRT[: SRT.index("3\n00")])
    Path("in/b.csv").write_text("id,text\n1,- Birds **sing**.\n")
    rnng("label", "in", "-o", "out", *GREEDY)
    found = [" ".join(tree.words) for tree in TreeCorpus("out")]
    assert sorted(found) == ["Birds sing .", "I thought that the train had already left ."]


@pytest.mark.parametrize(
    ("options", "count"),
    [([], 2), (["--lines"], 3), (["--line-breaks", "always"], 3), (["--line-breaks", "never"], 1)],
)
def test_the_commands_share_the_rule_for_line_breaks(options, count):
    Path("a.txt").write_text("Pets\nThe old\ndog slept.")
    assert len(rnng("parse", "a.txt", *GREEDY, *options).stdout.splitlines()) == count
    assert table("complexity", "a.txt", *options)[0][0]["S"] == str(count)
    assert rnng("search", "__ > ROOT", "a.txt", "--count", *GREEDY, *options).stdout == f"{count}\n"
