"""Surprisal from the bundled model: on Docs, in tables, and in the tutorial."""

import csv
import io
import math
import re
import shlex
import shutil

import openpyxl
import pandas as pd
import pytest
import spacy
import tiny
from commands import rnng
from spacy.tokens import Doc, DocBin

import spacy_rnng
from spacy_rnng.analysis.surprisal.plots import Plot
from spacy_rnng.analysis.surprisal.repetition import Cache
from spacy_rnng.analysis.surprisal.stimuli import read_stimuli
from spacy_rnng.errors import IncompleteWarning
from spacy_rnng.io.spreadsheets import write_excel


@pytest.fixture(scope="module")
def nlp(bundled):
    return bundled["beam"]


def bits(doc):
    return -doc._.lm_score / math.log(2)


def test_the_tokens_and_the_ending_add_up_to_the_score(nlp, bundled):
    doc = nlp("Birds  sing.\n\nCats nap.")
    for sentence in doc.sents:
        total = sum(token._.surprisal for token in sentence) + sentence._.end_surprisal
        assert total == pytest.approx(bits(sentence))
        assert not sentence._.is_recovered
    assert doc[0]._.surprisal > 0 and doc[1]._.surprisal == 0
    best, second = doc[2]._.partial_trees
    assert best.brackets == "(S (NP Birds) (VP sing" and best.probability > second.probability
    sampled = bundled["sampling"](doc.text)
    assert doc._.trees == sampled._.trees
    assert doc._.attention_heads == sampled._.attention_heads
    assert doc._.lm_score == pytest.approx(sampled._.lm_score, abs=0.5)
    assert {token._.surprisal for token in sampled} == {None}
    assert next(sampled.sents)._.end_surprisal is None


def test_measures_survive_saving_and_retokenizing(nlp):
    doc = nlp("San Luis Obispo grew.")
    before = [(token._.measures, token._.partial_trees) for token in doc]
    [stored] = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    )
    for copy in (stored, Doc(nlp.vocab).from_json(doc.to_json(["rnng_records"]))):
        assert [(token._.measures, token._.partial_trees) for token in copy] == before
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert doc[0]._.surprisal == pytest.approx(sum(word.surprisal for word, _ in before[:3]))
    assert (doc[0]._.partial_trees, doc[1]._.measures) == (before[2][1], before[3][0])


def test_regions_keep_their_rows_and_an_empty_one_costs_nothing(nlp):
    regions = ["The Nurse", "", "didn't", "go."]
    table = spacy_rnng.surprisal([regions], nlp)
    assert list(table["region"]) == regions and list(table["tokens"]) == [2, 0, 2, 2]
    assert table["surprisal"][1] == 0 and list(table["end_surprisal"] > 0) == [0, 0, 0, 1]
    total = bits(nlp("The Nurse didn't go."))
    for per, rows in [("region", 4), ("word", 5), ("sentence", 1)]:
        table = spacy_rnng.surprisal([regions], nlp, per=per)
        assert len(table) == rows
        assert table["surprisal"].sum() + table["end_surprisal"].sum() == pytest.approx(total)


def test_a_word_is_the_sum_of_its_tokens_and_a_prefix_ignores_what_follows(bundled, nlp):
    sentences = ["She re-hospitalised him.", "The blorf9 wugged.", "She re-hospitalised Ann today."]
    table = spacy_rnng.surprisal(
        pd.DataFrame({"Sentence": sentences, "surprisal": 1}), bundled["greedy"]
    )
    assert bundled["greedy"].get_pipe("rnng_parser").search_settings.inference == "greedy"
    assert list(table["word"]) == " ".join(sentences).split() and set(table["surprisal"]) == {1}
    ours = table["rnng_surprisal"]
    assert ours[1] == pytest.approx(sum(t._.surprisal for t in nlp(sentences[0])[1:-2]), abs=1e-3)
    assert list(table["unknown"][3:6]) == [False, True, True] and all(map(math.isfinite, ours))
    assert list(ours[:2]) == list(ours[6:8])


def test_words_add_up_by_region_and_sentences_may_be_left_whole(nlp):
    words = pd.DataFrame(
        {"region": ["a", "a", "b"], "word": ["Go", "on.", "Stop."], "rt": [1, 2, 3]}
    )
    by_word, by_region = (spacy_rnng.surprisal(words, nlp, per=per) for per in ("word", "region"))
    assert list(by_region["word"]) == ["Go on.", "Stop."] and "rt" not in by_region
    assert by_region["surprisal"][0] == pytest.approx(by_word["surprisal"][:2].sum())
    assert list(by_word["end_surprisal"] > 0) == [0, 1, 1]
    assert list(spacy_rnng.surprisal(words, nlp, split=False)["end_surprisal"] > 0) == [0, 0, 1]


def test_a_story_adds_up_by_its_sentences_and_keeps_a_note_on_any_word(nlp):
    story = {"story": 1, "sentence_id": [1, 1, 2, 2], "note": ["", "odd", "", ""]}
    story = pd.DataFrame(story | {"word": ["We", "ate.", "He", "left."]})
    table = spacy_rnng.surprisal(story, nlp, per="sentence", inference="beam")
    assert table[["note", "word"]].values.tolist() == [["odd", "We ate."], ["", "He left."]]


def test_words_that_are_taken_for_markup_are_counted_and_can_be_scored(nlp):
    table = spacy_rnng.surprisal(["25. Sep is near."], nlp)
    assert table["surprisal"][0] == 0 and "cost 0: 1, such as '25.'" in table.attrs["layout"]
    table = spacy_rnng.surprisal(["25. Sep is near."], nlp, marker="")
    assert table["surprisal"][0] > 0 and "markup" not in table.attrs["layout"]


def test_a_plot_reads_merged_cells_as_the_table_does(tmp_path):
    (tmp_path / "a.csv").write_text(
        "condition,item,region,word\nHigh,1,NP,The\n,,,cat\n,,VP,naps\n,2,np,Ann\n,,VP,naps\n"
    )
    plot = Plot(read_stimuli(tmp_path / "a.csv"), tmp_path / "a.png", None)
    assert (plot.conditions, plot.regions) == (["High", "High"], ["NP", "NP", "VP", "NP", "VP"])


def test_a_sentence_past_the_limit_gets_empty_cells_and_a_sentence_column_mends_that(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config={"max_length": 3})
    with pytest.warns(IncompleteWarning) as caught:
        table = spacy_rnng.surprisal(["Go.", "Go far away."], nlp)
    assert list(table["surprisal"].isna()) == [False, True, True, True]
    assert any(str(each.message).startswith("3 words, from 'Go far away.'") for each in caught)
    story = pd.DataFrame({"s": [1, 1, 1, 2, 2, 2], "word": ["the", "zorblax", "slept"] * 2})
    table = spacy_rnng.surprisal(story, nlp, sentence_column="s")
    assert list(table["end_surprisal"] > 0) == [0, 0, 1] * 2
    assert table["passage_surprisal"][4] < table["surprisal"][4] - 5


def test_the_command_writes_what_it_has_and_fails_if_a_sentence_was_too_long():
    result = rnng("surprisal", "-", input="Go on.\nThe " + "big " * 2001, status=3)
    assert "2,002 words" in result.stderr and "--sentence-column" in result.stderr
    assert pd.read_csv(io.StringIO(result.stdout))["surprisal"].count() == 2


def test_a_long_token_is_scored_whole(nlp):
    table = spacy_rnng.surprisal([["See", "ab" * 50], ["See", "ab" * 100]], nlp)
    assert table["surprisal"][3] > 1.5 * table["surprisal"][1]


def test_rival_words_are_each_read_after_their_context_alone(nlp):
    context, words = "She stirred her coffee with a", ["spoon", "shovel"]
    table = spacy_rnng.surprisal(pd.DataFrame({"context": context, "word": words}), nlp)
    whole = spacy_rnng.surprisal([[context, word] for word in words], nlp)
    assert list(table["surprisal"]) == pytest.approx(list(whole["surprisal"][1::2]), abs=1e-3)


def test_joined_rows_of_sentences_end_where_the_rows_do(nlp):
    rows = pd.DataFrame({"item": 1, "sentence": ["the huntsman slept", "", "the huntsman woke"]})
    table = spacy_rnng.surprisal(rows, nlp, by="item").dropna().reset_index()
    assert list(table["end_surprisal"] > 0) == [0, 0, 1] * 2
    assert table["passage_surprisal"][4] < table["surprisal"][4] - 5


@pytest.mark.parametrize("per", ["word", "sentence"])
@pytest.mark.parametrize("texts", [["", "Go."], [["", ""], ["Go."]]])
def test_an_empty_sentence_gets_empty_cells(nlp, texts, per):
    measures = spacy_rnng.surprisal(texts, nlp, per=per, predictors=True).loc[:, "surprisal":]
    assert measures[:-1].isna().all(axis=None) and measures[-1:].notna().all(axis=None)


def test_a_cell_too_long_for_a_workbook_is_refused_before_the_search(tmp_path, monkeypatch):
    monkeypatch.delattr("spacy_rnng.analysis.surprisal.table.read_passages")
    (tmp_path / "a.csv").write_text(f"sentence,note\nGo.,{'a' * 32768}\n")
    result = rnng("surprisal", tmp_path / "a.csv", "-o", tmp_path / "a.xlsx", status=1)
    assert "32,767 characters" in result.stderr and not (tmp_path / "a.xlsx").exists()
    story = "region\n" + f"{'a' * 20000}\n" * 2
    rnng("surprisal", "-", "--per", "sentence", "-o", tmp_path / "a.xlsx", input=story, status=1)
    write_excel(pd.DataFrame({"note": ["a" * 32767]}), file := io.BytesIO())
    assert len(openpyxl.load_workbook(file).active["A2"].value) == 32767


def test_the_flags_of_a_message_work_as_they_are_printed():
    content = "Item No.,my kind,word\n1,a,old\n1,a,men\n1,b,some\n1,b,cats\n"
    lines = rnng("surprisal", "-", input=content, status=1).stderr.splitlines()[1:-1]
    ends = []
    for line in lines:
        result = rnng("surprisal", "-", *shlex.split(line, comments=True), input=content)
        ends.append(sum(pd.read_csv(io.StringIO(result.stdout))["end_surprisal"] > 0))
        assert f"passages: {ends[-1]}," in line
    assert ends == [1, 2, 4]


def test_foreign_stimuli_stop_the_command_and_made_up_words_do_not():
    german = "Die Katze meiner Nachbarin hat gestern eine kleine Maus gefangen."
    assert "--any-language" in rnng("surprisal", "-", input=german, status=1).stderr
    rnng("surprisal", "-", "--any-language", input=german)
    rnng("surprisal", "-", input="wug\nblick\nflarn\nsproot\ndaxen\nglorp\nzibber\nplome")
    rnng("surprisal", "-", input="The slithy toves did gyre and gimble in the mimsy wabe of frabs.")


def test_the_users_text_stays_text(tmp_path):
    table = tmp_path / "words.csv"
    table.write_text("item,condition,word\n007,$\\x$ <b>,=1+1\n007,$\\x$ <b>,NA\n")
    result = rnng("surprisal", table, "--plot", tmp_path / "plot.svg")
    rows = [row[::2][:2] for row in csv.reader(io.StringIO(result.stdout))]
    assert rows[1:] == [["007", "'=1+1"], ["007", "NA"]]
    assert ",=1+1," in rnng("surprisal", table, "--raw-cells").stdout
    assert "$\\x$ &lt;b&gt;" in (tmp_path / "plot.svg").read_text("utf-8")
    rnng("surprisal", table, "--output", tmp_path / "out.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [(cell.value, cell.data_type) for cell in sheet["C"][1:]] == [("=1+1", "s"), ("NA", "s")]
    assert sheet["D2"].value > 0
    assert "also an input" in rnng("surprisal", table, "--output", table, status=1).stderr


def test_the_tutorial_finds_the_garden_path(tmp_path, monkeypatch):
    shutil.copytree(tiny.ROOT / "docs" / "tutorial", tmp_path / "docs" / "tutorial")
    monkeypatch.chdir(tmp_path)
    # The rest of the page needs GPT-2, and is run with the tests of the hub's models.
    page, _ = (tiny.ROOT / "docs" / "tutorial.md").read_text("utf-8").split("## Beside GPT-2")
    names = {}
    for language, code in re.findall(r"```(bash|python)\n(.*?)```", page, re.DOTALL):
        if language == "bash":
            rnng(*shlex.split(code)[2:])
        else:
            exec(code, names)
    assert (tmp_path / "garden-paths.png").read_bytes().startswith(b"\x89PNG")
    assert names["means"]["no comma"] > names["means"]["comma"] + 2
    # What the page says of its second plot.
    before, after = (token._.partial_trees[0].brackets for token in names["doc"][5:7])
    assert "ate (NP the soup" in before and "(VP ate))) (NP the soup) (VP grew" in after
    assert (tmp_path / "analyses.png").read_bytes().startswith(b"\x89PNG")


def test_only_passage_surprisal_knows_the_sentences_before(bundled):
    table = spacy_rnng.surprisal(["The huntsman slept. The huntsman woke."], bundled["beam"])
    plain, cached = table["surprisal"], table["passage_surprisal"]
    assert list(cached[:3]) == pytest.approx(list(plain[:3]))
    assert plain[4] == pytest.approx(plain[1], abs=1e-3) and cached[4] < plain[4] - 5


def test_the_cache_keeps_the_probabilities_summing_to_one():
    def probability(token):
        cache = Cache(weight=0.5, half=2)
        cache.read(["a", "b", "a", "a", "c"], [2.0] * 5)
        return 2 ** -cache.read(["a", token], [2.0, 2.0])[1]

    assert sum(map(probability, "abcd")) == pytest.approx(1)
    assert probability("b") > probability("d") > 0


def test_a_marked_target_has_the_surprisal_of_the_plain_word(nlp):
    marked = spacy_rnng.surprisal(
        ["Eat the *cake* now. <eos>", "Eat *the* cake now."], nlp, marker="*"
    )
    plain = spacy_rnng.surprisal(["Eat the cake now."] * 2, nlp)
    assert list(marked["word"][marked["target"]]) == ["cake", "the"]
    assert list(marked["surprisal"]) == pytest.approx(list(plain["surprisal"]))


@pytest.mark.parametrize("option", ["--output", "--plot"])
def test_an_output_that_cannot_be_written_stops_the_command_before_the_search(
    tmp_path, monkeypatch, option
):
    monkeypatch.delattr("spacy_rnng.analysis.surprisal.table.read_passages")
    (tmp_path / "file").touch()
    result = rnng("surprisal", "-", option, tmp_path / "file" / "a.svg", input="Go.", status=1)
    assert "Cannot write" in result.stderr


def test_a_failed_plot_does_not_cost_the_table(tmp_path, monkeypatch, nlp):
    def fail(*arguments, **options):
        raise RuntimeError("no font")

    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fail)
    output, plot = tmp_path / "a.csv", tmp_path / "a.png"
    with pytest.warns(UserWarning, match="no font"):
        assert len(spacy_rnng.surprisal(["Go on."], nlp, plot=plot)) == 2
    result = rnng("surprisal", "-", "-o", output, "--plot", plot, input="Go on.", status=3)
    assert "no font" in result.stderr and len(pd.read_csv(output)) == 2
    assert list(tmp_path.iterdir()) == [output]
