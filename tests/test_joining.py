"""Rows are joined only where nothing in the table says that they differ."""

import io
import re
from random import Random

import designs
import pandas as pd
import pytest
import tiny

from spacy_rnng import InputError
from spacy_rnng.analysis.surprisal.stimuli import read_stimuli


def read(source, **options):
    stimuli = read_stimuli(source, **options)
    return sorted([stimuli.cells[row] for row in rows] for rows in stimuli.passages)


def table(content):
    return pd.read_csv(io.StringIO(content.replace(" / ", "\n")))


@pytest.mark.parametrize("first_seed", [0, 100, 200])
def test_any_design_is_read_rightly_or_the_message_names_the_option(first_seed):
    for seed in range(first_seed, first_seed + 100):
        frame, passages, options, arrangement, places = designs.design(Random(seed))
        assert read(frame, **options) == sorted(passages), seed
        try:
            assert read(frame) == sorted(passages), seed
        except InputError as error:
            assert re.search("--(by|order|rows)", str(error)), seed
            # Nothing is in doubt where passages lie in blocks, with places under a usual name.
            assert arrangement != "blocks" or set(places) <= {"wnum", "Teil"}, seed


def test_measures_of_each_word_never_split_a_passage():
    for seed in range(100):
        frame, passages = designs.reading_times(Random(seed))
        assert read(frame) == sorted(passages), seed


@pytest.mark.parametrize("name", ["condition", "ambiguity", "length"])
@pytest.mark.parametrize("index", [0, 1, 2, 3])
def test_the_tutorials_factor_may_have_any_name_and_lie_in_the_index(name, index):
    frame = pd.read_csv(tiny.ROOT / "docs" / "tutorial" / "garden-paths.csv")
    expected = sorted(list(own) for _, own in frame.groupby(["item", "condition"])["text"])
    frame = frame.rename(columns={"condition": name})
    frame = frame.set_index(list(frame)[:index]) if index else frame
    assert read(frame) == expected and len(expected) == 16
    assert {"item", name} <= set(read_stimuli(frame).frame)


TWO = [["The cat", "naps"], ["The cats", "nap"]]


@pytest.mark.parametrize(
    "content",
    [
        "item,kind,region,text / 1,a,NP,The cat / 1,a,VP,naps / 1,b,NP,The cats / 1,b,VP,nap",
        "item,region,text / 1,NP,The cat / 1,VP,naps / 1,NP,The cats / 1,VP,nap",
        "item,kind,region / 1,a,The cat / 1,a,naps / 1,b,The cats / 1,b,nap",
        "item,part,region / 1,NP,The cat / 1,VP,naps / 1,NP,The cats / 1,VP,nap",
        "item,condition,region / 1,a,The cat / 1,a,naps / 1,None,The cats / 1,None,nap",
        "item,kind,zone,region / 1,b,2,nap / 1,a,2,naps / 1,a,1,The cat / 1,b,1,The cats",
        "item,order,zone,region / 1,1,1,The cat / 1,2,1,The cats / 1,1,2,naps / 1,2,2,nap",
        "zone,region,text / 1,NP,The cat / 2,VP,naps / 3,NP,The cats / 4,VP,nap",
    ],
)
def test_any_sign_of_a_second_passage_counts(content):
    assert read(table(content)) == TWO


def test_an_index_without_a_name_counts_too():
    frame = pd.concat(
        {"a": pd.DataFrame({"region": TWO[0]}), "b": pd.DataFrame({"region": TWO[1]})}
    )
    for own in (frame, frame.droplevel(0), frame.droplevel(1)):
        assert read(own) == TWO and list(read_stimuli(own).frame) == ["region"]


def test_item_numbers_may_repeat_across_constructions():
    content = (
        "construction,item,condition,region,text / object,1,a,pre,As he hunted the deer / "
        "object,1,a,crit,ran off. / relative,1,a,pre,The boat floated / relative,1,a,crit,sank."
    )
    assert read(table(content)) == [
        ["As he hunted the deer", "ran off."],
        ["The boat floated", "sank."],
    ]


@pytest.mark.parametrize(
    "columns",
    [
        {"region": "NP NP VP NP NP"},
        {"roi": "0 0 1 0 0"},
        {"region": "a a b c c", "word_number": "1 2 1 1 2"},
        {"region": "1 1 2 3 3", "word_number": "1 2 1 1 2"},
        {"line": "1 1 1 2 2"},
        {"is_critical": "0 0 0 1 1", "zone": "1 2 3 4 5"},
        {"length": "3 3 3 4 5", "frequency": "9 2 5 7 2", "RT": "301 288 301 350 412"},
    ],
)
def test_what_describes_the_parts_of_a_sentence_leaves_it_whole(columns):
    words = ["The", "cat", "saw", "nine", "dogs."]
    frame = pd.DataFrame({"item": 1, "word": words} | {a: b.split() for a, b in columns.items()})
    assert read(frame) == [words]


@pytest.mark.parametrize(
    ("content", "option", "options", "passages"),
    [
        (
            "item,kind,word / 1,a,old / 1,a,men / 1,b,some / 1,b,cats",
            "--by",
            {"by": ["item", "kind"]},
            [["old", "men"], ["some", "cats"]],
        ),
        (
            "kind,word / a,old / a,men / b,like / b,cats",
            "--by ''",
            {"by": ""},
            [["old", "men", "like", "cats"]],
        ),
        (
            "item,kind,phrase / 1,a,the old men / 1,b,the old man",
            "--rows",
            {"rows": "sentence"},
            [["the old man"], ["the old men"]],
        ),
        (
            "item,n,word / 1,2,men / 1,1,old / 1,3,nap",
            "--order",
            {"order": "n"},
            [["old", "men", "nap"]],
        ),
        ("id,word / 1,Old / 2,men / 3,nap.", "--by ''", {"by": ""}, [["Old", "men", "nap."]]),
        (
            "item,region,text / 1,NP,The cat / 2,NP,The cats / 1,VP,naps / 2,VP,nap",
            "--by",
            {"by": "item"},
            TWO,
        ),
        (
            "item,region,text,n / 1,crit,naps.,20 / 1,pre,The cat,10",
            "--order",
            {"order": "n"},
            [["The cat", "naps."]],
        ),
    ],
)
def test_a_table_that_can_be_read_two_ways_asks(content, option, options, passages):
    with pytest.raises(InputError, match=option):
        read(table(content))
    assert read(table(content), **options) == passages
