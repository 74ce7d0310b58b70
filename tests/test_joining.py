"""Rows are joined on what the table states. Otherwise a message has each reading's flags."""

import io
import shlex
from random import Random

import designs
import pandas as pd
import pytest
import tiny

from spacy_rnng import InputError, InputWarning
from spacy_rnng.analysis.surprisal.stimuli import read_stimuli


def read(source, **options):
    stimuli = read_stimuli(source, **options)
    return sorted([stimuli.cells[row] for row in rows] for rows in stimuli.passages)


def table(content):
    return pd.read_csv(io.StringIO(content.replace(" / ", "\n")))


def as_options(flags):
    options, words = {}, iter(shlex.split(flags))
    for flag in words:
        if flag == "--no-join":
            options["join"] = False
        elif flag in ("--by", "--order"):
            options.setdefault(flag[2:], []).append(next(words))
        else:
            options[flag[2:].replace("-", "_")] = next(words)
    return options


def offered(source, **options):
    """The passages that come of each line of flags in the message, or `None` if there is none."""
    try:
        read(source, **options)
    except InputError as error:
        lines = [line.partition("   # ")[0].strip() for line in str(error).splitlines()[1:-1]]
        return {flags: read(source, **options | as_options(flags)) for flags in lines}
    return None


pytestmark = pytest.mark.filterwarnings("ignore:Some rows of one passage")


@pytest.mark.parametrize("first_seed", [0, 100, 200])
def test_any_design_is_read_rightly_or_the_message_has_flags_that_do_so(first_seed):
    for seed in range(first_seed, first_seed + 100):
        frame, passages, options, arrangement, places = designs.design(Random(seed))
        assert read(frame, **options) == sorted(passages), seed
        readings = offered(frame)
        if readings == {}:  # Under the header `text`, it asks first what a row holds.
            with pytest.raises(InputError, match="--rows region"):
                read(frame)
            readings = offered(frame, rows="region") or {"": read(frame, rows="region")}
        if readings is None:
            assert read(frame) == sorted(passages), seed
        else:
            assert sorted(passages) in readings.values(), seed
            # Nothing is open where passages lie in blocks, with places under a known name.
            assert arrangement != "blocks" or set(places) <= {"wnum", "Teil"}, seed


def test_measures_of_each_word_never_split_a_passage():
    for seed in range(100):
        frame, passages = designs.reading_times(Random(seed))
        if readings := offered(frame):
            assert readings["--by subject --by item"] == sorted(passages), seed
            assert not {"zone", "word_number"} & set(frame), seed
        else:
            assert read(frame) == sorted(passages), seed


@pytest.mark.parametrize("name", ["condition", "ambiguity", "length"])
@pytest.mark.parametrize("index", [0, 1, 2, 3])
def test_the_tutorials_factor_may_have_any_name_and_lie_in_the_index(name, index):
    frame = pd.read_csv(tiny.ROOT / "docs" / "tutorial" / "garden-paths.csv")
    expected = sorted(list(texts) for _, texts in frame.groupby(["item", "condition"])["text"])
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
        "item,region,text / 1,NP,The cat / 2,NP,The cats / 1,VP,naps / 2,VP,nap",
        "item,region,text / 1,N2,The cat / 1,V1,naps / 2,N2,The cats / 2,V1,nap",
        "item,condition,region / 1,a,The cat / 1,a,naps / 1,None,The cats / 1,None,nap",
        "zone,region,text / 1,NP,The cat / 2,VP,naps / 3,NP,The cats / 4,VP,nap",
        "sentence_id,zone,region / 7,1,The cat / 7,2,naps / 8,1,The cats / 8,2,nap",
    ],
)
def test_a_label_or_a_place_that_starts_again_begins_a_passage(content):
    assert read(table(content)) == TWO


def test_an_index_without_a_name_counts_too():
    frame = pd.concat(
        {"a": pd.DataFrame({"region": TWO[0]}), "b": pd.DataFrame({"region": TWO[1]})}
    )
    assert offered(frame)["--by level_0"] == offered(frame.droplevel(1))["--by index"] == TWO
    assert list(read_stimuli(frame, by="level_0").frame) == ["region"]
    assert offered(frame.droplevel(0))["--order index"] == TWO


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
    ("columns", "is_open"),
    [
        ({"region": "NP NP VP NP NP"}, True),
        ({"roi": "0 0 1 0 0"}, True),
        ({"region": "a a b c c", "word_number": "1 2 1 1 2"}, True),
        ({"region": "1 1 2 3 3", "word_number": "1 2 1 1 2"}, False),
        ({"region": "NP NP VP NP NP", "word_number": "1 2 3 4 5"}, False),
        ({"line": "1 1 1 2 2"}, True),
        ({"is_critical": "0 0 0 1 1", "zone": "1 2 3 4 5"}, False),
        ({"frequency": "9 2 5 7 2", "RT": "301 288 301 350 412", "tag": "D N V D N"}, False),
    ],
)
def test_what_describes_the_parts_of_a_sentence_never_splits_it(columns, is_open):
    words = ["The", "cat", "saw", "nine", "dogs."]
    item = pd.DataFrame({"word": words} | {name: text.split() for name, text in columns.items()})
    frame = pd.concat([item.assign(item=1), item.assign(item=2)], ignore_index=True)
    assert (offered(frame)["--by item"] if is_open else read(frame)) == [words, words]


@pytest.mark.parametrize(
    ("content", "flags", "passages"),
    [
        (
            "item,kind,region / 1,a,The cat / 1,a,naps / 1,b,The cats / 1,b,nap",
            "--by item --by kind",
            TWO,
        ),
        (
            "item,kind,zone,region / 1,b,2,nap / 1,a,2,naps / 1,a,1,The cat / 1,b,1,The cats",
            "--by item --by kind",
            TWO,
        ),
        (
            "item,order,zone,region / 1,1,1,The cat / 1,2,1,The cats / 1,1,2,naps / 1,2,2,nap",
            "--by item --by order",
            TWO,
        ),
        (
            "item,kind,region,text / 1,a,N,The cat / 1,a,V,naps / 1,b,Ns,The cats / 1,b,Vs,nap",
            "--by item --by kind",
            TWO,
        ),
        (
            "item,word / 1,old / 2,some / 1,men / 2,cats",
            "--by item",
            [["old", "men"], ["some", "cats"]],
        ),
        (
            "kind,word / a,old / a,men / b,like / b,cats",
            "--by ''",
            [["old", "men", "like", "cats"]],
        ),
        (
            "item,kind,phrase / 1,a,the old men / 1,b,the old man",
            "--no-join",
            [["the old man"], ["the old men"]],
        ),
        (
            "item,n,word / 1,2,men / 1,1,old / 1,3,nap",
            "--by item --order n",
            [["old", "men", "nap"]],
        ),
        ("item,region / 1,The cat / 1,naps / 1,The cats / 1,nap", "--by item", [TWO[0] + TWO[1]]),
        ("word / We / ate. / He / left.", "--by ''", [["We", "ate.", "He", "left."]]),
        (
            "item,region,n,text / 1,V,2,naps / 1,N,1,The cat / 2,N,1,The cats / 2,V,2,nap",
            "--by item --order n",
            TWO,
        ),
        ("id,word / 1,Old / 2,men / 3,nap.", "--by ''", [["Old", "men", "nap."]]),
        (
            "item,region,text,n / 1,crit,naps.,20 / 1,pre,The cat,10",
            "--by item --order n",
            [["The cat", "naps."]],
        ),
        (
            "item,condition,zone,word / 1,-,1,The / 1,high,2,cat / 1,high,3,naps.",
            "--by item",
            [["The", "cat", "naps."]],
        ),
        (
            "sentence,word / 1,we / 1,ate / 2,he / 2,left",
            "--by sentence",
            [["he", "left"], ["we", "ate"]],
        ),
        (
            "sentence,word / 1,we / 1,ate / 2,he / 2,left",
            "--by '' --sentence-column sentence",
            [["we", "ate", "he", "left"]],
        ),
        (
            "item,sentence_number,sentence / 1,2,He left. / 1,1,We ate.",
            "--by item",
            [["We ate.", "He left."]],
        ),
        (
            "item,context,word / 1,We ate a,pear / 1,We ate a,shoe",
            "--no-join",
            [["pear"], ["shoe"]],
        ),
        (
            "item,condition,position,region / 1,a,early,The cat / 1,a,early,naps / "
            "1,a,late,The cats / 1,a,late,nap",
            "--by item --by condition --by position",
            TWO,
        ),
        ("context,word / We ate.,He / We ate.,left.", "--by ''", [["He", "left."]]),
    ],
)
def test_a_table_that_can_be_read_two_ways_gets_the_flags_for_each(content, flags, passages):
    assert offered(table(content))[flags] == passages


def test_an_unlabelled_repeat_under_an_unknown_header_is_not_joined():
    content = "item,part,region / 1,NP,The cat / 1,VP,naps / 1,NP,The cats / 1,VP,nap"
    assert offered(table(content))["--order part"] == TWO


def test_words_that_were_filtered_out_are_noticed():
    content = "item,zone,word / 1,1,The / 1,2,old / 1,4,slept / 1,5,well."
    with pytest.warns(InputWarning, match="Gaps in the words' numbers: 1, such as before 'slept'"):
        read(table(content))


@pytest.mark.filterwarnings("default")
def test_options_are_obeyed_whatever_the_table_says():
    content = "item,condition,zone,region / 1,a,1,The cat / 1,a,2,naps / 1,b,1,The cats / 1,b,2,nap"
    with pytest.warns(InputWarning, match="same place"):
        assert read(table(content), by="item") == [TWO[0] + TWO[1]]
    assert len(read(table(content), join=False)) == 4
    content = "item,sentence / 1,Tom was very thirsty. / 1,He wanted to drink."
    assert (len(read(table(content))), len(read(table(content), by="item"))) == (2, 1)
    content = "item,region1,region2 / 1,We,ate. / 1,He,left."
    assert read(table(content), by="item") == [["We", "ate.", "He", "left."]]
    assert read(table("item,zone,word / 1,2,b / 1,1,a"), order="") == [["b", "a"]]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            "Text_ID,Sentence_No,Word_No,Word / 1,1,1,we / 1,1,2,ate / 1,2,3,he / 1,2,4,left",
            {},
        ),
        ("story,sent,zone,word / a,2,2,left / a,1,1,we / a,2,1,he / a,1,2,ate", {}),
        ("story,sentence_id,word / a,1,we / a,1,ate / a,2,he / a,2,left", {}),
        ("story,sentence_number,sentence / a,2,he left / a,1,we ate", {}),
        ("story,sentence_number,sentence / a,0,we ate / a,1,he left", {}),
        ("s,word / x,we / x,ate / y,he / y,left", {"sentence_column": "s"}),
        ("last,word / 0,we / 1,ate / 0,he / 1,left", {"sentence_column": "last"}),
        ("first,word / True,we / False,ate / True,he / False,left", {"sentence_column": "first"}),
        ("item,sentence,word / 1,1,we / 1,1,ate / 1,2,he / 1,2,left", {"by": "item"}),
    ],
)
def test_a_sentence_column_divides_a_passage_and_keeps_it_whole(content, options):
    stimuli = read_stimuli(table(content), **options)
    [rows] = stimuli.passages
    marked = ("| " * (row in stimuli.sentence_starts) + stimuli.cells[row] for row in rows)
    assert " ".join(marked) == "we ate | he left"


@pytest.mark.parametrize("flags", ["0 1 1 0 1", "no yes yes no yes", "1 0 1 1 0"])
def test_flags_may_mark_a_sentence_of_one_word(flags):
    frame = pd.DataFrame({"edge": flags.split(), "word": ["we", "ate", "yes", "he", "left"]})
    assert read_stimuli(frame, sentence_column="edge").sentences == [[0, 1], [2], [3, 4]]


def test_an_order_that_lacks_a_number_is_not_ignored():
    frame = pd.DataFrame({"item": 1, "n": [2, 1, None], "word": ["men", "old", "nap"]})
    with pytest.raises(InputError, match="a number in every row of 'n'"):
        read(frame, by="item", order="n")


def test_rows_that_continue_one_context_are_rivals():
    stimuli = read_stimuli(table("context,word / We ate a,pear / We ate a,shoe / He is a,cat"))
    assert stimuli.passages == [[0], [1], [2]]
    assert stimuli.contexts == ["We ate a", "We ate a", "He is a"]
    content = (
        "context,zone,word / We ate a,1,ripe / We ate a,2,pear / He is a,1,fat / He is a,2,cat"
    )
    assert read(table(content)) == [["fat", "cat"], ["ripe", "pear"]]
