"""Stimulus tables as people save them, up to the passages that the model is given."""

import openpyxl
import pandas as pd
import pytest

from spacy_rnng import InputError
from spacy_rnng.analysis.surprisal import columns
from spacy_rnng.analysis.surprisal.stimuli import read_stimuli

CLEAN = 'item,condition,region,text\n1,a,1,The cat\n1,a,2,"sat, NA."\n1,b,1,=1+1\n1,b,2,007\n'
PASSAGES = [["The cat", "sat, NA."], ["=1+1", "007"]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **options):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        defaults = {"column": None, "rows": None, "by": None, "sheet": None, "encoding": "utf-8"}
        stimuli = read_stimuli(path, **defaults | options)
        texts = columns.texts(stimuli.frame, stimuli.text)
        return [[texts[row] for row in passage] for passage in stimuli.passages]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "```\n" + CLEAN.replace("1,a,2", "１.0,A,2") + "```\n",
        "\ufeffMy stimuli;;;\r\n;;;\r\nItem;Condition;Region;TEXT\r\n1;a;1;The cat\r\n;;;\r\n"
        "1;a;2;sat, NA.\r\n\r\n1;b;1;=1+1\r\n1;b;2;007",
        "sep=|\nItem No.|text\n1|The cat\n1|sat, NA.\n2|=1+1\n2|007\n",
        'item, region, word\n1, NP, The cat\n, VP, "sat, NA."\n2, NP, =1+1\n, VP, 007\n',
        "item\tRegionNumber\tregion\n1\t2\tsat, NA.\n2\t1\t=1+1\n1\t1\tThe cat\n2\t2\t007\n",
        "ambiguous;zone;word\nyes;1;The cat\nyes;2;sat, NA.\nno;1;=1+1\nno;2;007\n",
        "item;Region 1;Region 2;;\n1;The cat;sat, NA.;;\nitem;Region 1;Region 2;;\n2;=1+1;007;;\n",
        "sentence;word\nThe cat sat, NA.;The cat\nThe cat sat, NA.;sat, NA.\n"
        "=1+1 007;=1+1\n=1+1 007;007\n",
    ],
)
def test_every_layout_gives_the_same_passages(read, content):
    assert read(content) == PASSAGES


@pytest.mark.parametrize(
    ("content", "name", "passages"),
    [
        ('region\nThe Nurse\n""\n\ngo.\n', "a.csv", [["The Nurse", "", "go."]]),
        ('sentence\nYes, I do.\n"No, sir."\n', "a.csv", [["Yes, I do."], ["No, sir."]]),
        ('id\tword\n1\t"Go\n1\tnow"\n', "a.tsv", [['"Go', 'now"']]),
        ('id\tsentence\n1\t"Go," I said.\n', "a.txt", [['"Go," I said.']]),
        ('id,sentence\n1,"Say ""go""\nnow"\n', "a.csv", [['Say "go"\nnow']]),
        ("id,text\n1,Birds sing.\n1,Cats nap.\n", "a.csv", [["Birds sing."], ["Cats nap."]]),
        (
            "Hi, a short sentence\nthe cat\n\nA dog",
            "a.txt",
            [["Hi, a short sentence"], ["the cat"], ["A dog"]],
        ),
        ("The old\ndog slept.\n\nIt woke.", "a.txt", [["The old dog slept."], ["It woke."]]),
    ],
)
def test_quotes_empty_regions_and_plain_text(read, content, name, passages):
    assert read(content, name) == passages


def test_excel_cells_are_read_as_they_were_typed(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet("one")
    for row in [["Stimuli"], [], ["Item", "Word"], [1, "NA"], [1, 12], [], [2, "=1+1"]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(None, "a.xlsx") == [["NA", "12"], ["=1+1"]]
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        read(None, "a.xlsx")
    assert read(None, "a.xlsx", sheet="one") == [["NA", "12"], ["=1+1"]]


def test_options_name_what_the_header_does_not(read):
    content = "Nr;Satzteil\n1;Der Hund\n1;bellt\n2;Ja\n"
    assert read(content, column="satzteil", by="Nr") == [["Der Hund", "bellt"], ["Ja"]]
    assert len(read(content, column="Satzteil", rows="sentence")) == 3


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("1,a,The cat sat.\n", "a.csv", "no header"),
        ("a\tb\n1\tThe cat sat.\n", "a.txt", "no header"),
        ("item,sentence\n1,Yes, I do.\n", "a.csv", "line 2: more cells"),
        ('item,sentence\n1,ok\n2,"Yes, I do.\n3,No.\n', "a.csv", "line 3"),
        ("sentence,word\nThe cat sat.,cat\n", "a.csv", "--column"),
        ("text\nThe cat\nsat down\n", "a.csv", "--rows"),
        ("word,word\na,b\n", "a.csv", "two columns"),
        ("item,sentence\n", "a.csv", "empty"),
        ("item,region,text\n1,1,\n", "a.csv", "'text' is empty"),
        ("item,region\n1,1\n", "a.csv", "--column"),
        ("sentence\nCafé\n".encode("cp1252"), "a.csv", "--encoding"),
        ("sentence\nHi\n", "a.xlsx", "no readable Excel"),
        ("", "a.xls", "Save it as"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(read, content, name, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_a_dataframe_may_have_missing_cells_and_any_index():
    frame = pd.DataFrame({"item": [1, 1, 1], "region": ["The cat", None, 12.0]}, index=[5, 5, 2])
    stimuli = read_stimuli(frame, column=None, rows=None, by=None, sheet=None, encoding="utf-8")
    assert columns.texts(stimuli.frame, "region") == ["The cat", "", "12"]
    assert stimuli.passages == [[0, 1, 2]]
