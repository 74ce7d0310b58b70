"""What can be said of the shipped models without a model from the hub."""

import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest
import spacy
import srsly
import tiny
from commands import rnng
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_rnng
from spacy_rnng import InputError
from spacy_rnng.nn.pretrained import base
from spacy_rnng.pipeline import catalogue
from spacy_rnng.pipeline.catalogue import find_model
from spacy_rnng.pipeline.loading import find_parser, load
from spacy_rnng.trees.dependencies.attention import attention_heads
from spacy_rnng.trees.spacing import spaces_before
from spacy_rnng.trees.tree import Phrase, Tree


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config=config)
    return nlp


@pytest.mark.parametrize(
    ("name", "limit"), [("en_sm", 40), ("en_trf", 25), ("en_lm", 0), ("xx_trf", 15), ("id_trf", 20)]
)
def test_a_model_is_within_its_size_and_has_a_card(name, limit):
    own_package = tiny.ROOT / "models" / name / name
    model = find_model(str(own_package) if own_package.exists() else name)
    assert set(model.folder.glob("*.safetensors")) == set(map(model.file, model.parts))
    assert model.name == name and model.size <= limit * 1e6
    assert f"{model.size / 1e6:.1f} MB" in (model.folder / "README.md").read_text("utf-8")
    assert all(
        len(base["revision"]) == 40 and base["identity"] for base in model.base_models.values()
    )


@pytest.mark.parametrize("name", ["en_trf", "en_lm", "xx_trf"])
def test_without_the_extra_one_message_says_what_to_do(name, monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"pip install \"spacy-rnng\[pretrained\]\""):
        load(name)("Birds sing.")
    listed = rnng("info").output
    assert name in listed and "lacks transformers and peft" in listed


def test_the_multilingual_model_is_the_default_outside_english():
    defaults = [catalogue.default_model(code) for code in ("en", "de", "zh", "xx")]
    assert [model.name for model in defaults] == ["en_sm", *["xx_trf"] * 3]
    assert defaults[1].license in (tiny.ROOT / "setup.cfg").read_text("utf-8")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"pretrained": "en_lg"}, "Choose from: en_lm, en_sm, en_trf"),
        ({"base_model": "folder"}, "en_sm needs none"),
        ({"pretrained": "en_trf", "model": {"tok2vec": {"width": 64}}}, "brings its own tok2vec"),
        ({"context": "story"}, "Choose from: doc, sentence"),
        ({"span_weight": -1}, "at least 0"),
    ],
)
def test_a_config_that_cannot_work_is_refused(config, message):
    with pytest.raises(InputError, match=message):
        pipeline(**config)


def test_a_saved_pipeline_keeps_the_settings_that_were_tuned_for_it(monkeypatch, bundled):
    search_settings, saved = (
        find_parser(bundled["sampling"])[1].search_settings,
        bundled["sampling"].to_bytes(),
    )
    later = {"proposal_weight": 0.9, "span_weight": 0.7, "calibration": (2.0, 1.0)}
    retuned = replace(find_model("en_sm"), settings=later)
    monkeypatch.setattr(catalogue, "default_model", lambda _: retuned)
    nlp = pipeline(span_weight=0.05)
    assert find_parser(nlp)[1].search_settings.proposal_weight == 0.9
    # spaCy's JSON reader can change a float's last bit.
    as_read = srsly.json_loads(srsly.json_dumps(search_settings.proposal_weight))
    assert find_parser(nlp.from_bytes(saved))[1].search_settings == search_settings.but(
        span_weight=0.05, proposal_weight=as_read
    )


def test_fluency_forgives_a_rare_word_and_not_a_string_of_common_ones(bundled):
    nlp = bundled["sampling"]
    rare, nonsense = nlp("I loved the tiramisu."), nlp("the the the the the the")
    assert rare._.fluency > 0 > nonsense._.fluency
    both = nlp("I loved the tiramisu. It was sweet.")
    first, second = both.sents
    assert first._.fluency == pytest.approx(rare._.fluency, abs=1e-3)
    assert both._.fluency == pytest.approx((5 * first._.fluency + 4 * second._.fluency) / 9)
    assert bundled["greedy"]("It was sweet.")._.fluency is None
    assert both._.lm_context == "sentence" and both[0]._.lm_surprisal is None


@pytest.mark.parametrize(
    ("words", "tags", "head"),
    [
        ("Go .", "VB .", 0),
        ("( so )", "-LRB- RB -RRB-", 1),
        ("走 。", "VA PU", 0),
        ("5 %", "CD NN", 1),
        ("? !", ". .", 1),
    ],
)
def test_a_punctuation_mark_is_no_head_while_a_word_is_there(words, tags, head):
    size = len(words.split())
    tree = Tree(tuple(words.split()), tuple(tags.split()), (Phrase("X", 0, size),))
    assert attention_heads(tree, [[0.0] * (size - 1) + [1.0]]).of_phrases == [head]


def test_no_phrase_crosses_a_pair_of_brackets(bundled):
    doc = bundled["sampling"]("The agency (a unit of the ministry) measured ozone (O3) last year.")
    assert all(span.text.count("(") == span.text.count(")") for span in doc._.constituents)


@pytest.mark.parametrize(
    "text",
    [
        'He said, "I don\'t like well-known songs (or/and poems)."',
        "The dogs' bowls cost $5, or 10% less; she's gonna pay.",
        "So -- well -- 'odd'...",
    ],
)
def test_tokens_become_natural_text_again(text):
    words = [token.text for token in spacy.blank("en")(text)]
    assert (
        "".join(" " * space + word for space, word in zip(spaces_before(words), words))[1:] == text
    )


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", '"', "-", "$", "5", ",", "("]), st.booleans()))
)
def test_no_space_is_put_where_the_writer_left_none(tokens):
    words, typed = ["a", *(word for word, _ in tokens)], [True, *(space for _, space in tokens)]
    spaces = spaces_before(words, typed)
    assert len(spaces) == len(words) and all(now <= was for now, was in zip(spaces, typed))


def test_a_context_is_read_and_not_scored(bundled):
    nlp, sentence = bundled["beam"], "The zorblax slept."
    table = pd.DataFrame({"Context": ["We met a zorblax today.", ""], "sentence": [sentence] * 2})
    found = spacy_rnng.surprisal(table, nlp)
    assert list(found["word"]) == sentence.split() * 2 and "is not scored" in found.attrs["layout"]
    assert found["surprisal"][1] == pytest.approx(found["surprisal"][4], abs=1e-3)
    assert found["passage_surprisal"][1] < found["passage_surprisal"][4] - 10
    # A context that ends no sentence is continued.
    table = pd.DataFrame({"context": ["The keys to the cabinet"], "sentence": ["are here."]})
    whole = spacy_rnng.surprisal(["The keys to the cabinet are here."], nlp)["surprisal"]
    assert list(spacy_rnng.surprisal(table, nlp)["surprisal"]) == pytest.approx(list(whole[5:]))


def test_a_context_of_labels_is_left_alone_and_one_that_changes_is_refused(bundled):
    table = pd.DataFrame({"context": ["high constraint"], "sentence": ["Birds sing."]})
    found = spacy_rnng.surprisal(table, bundled["beam"])
    assert "seems to hold labels" in found.attrs["layout"]
    assert list(found["passage_surprisal"]) == list(found["surprisal"])
    table = pd.DataFrame(
        {"item": 1, "before": ["It is May.", "It is June."], "word": ["We", "sing."]}
    )
    with pytest.raises(InputError, match="different contexts"):
        spacy_rnng.surprisal(table, bundled["beam"], by="item", context_column="before")


def test_spillover_follows_the_reading_order_within_each_passage(bundled):
    rows = [(1, 3, "slept."), (1, 1, "The"), (2, 1, "We"), (1, 2, "“walrus”"), (2, 2, "left.")]
    table = pd.DataFrame(rows, columns=["item", "position", "word"])
    found = spacy_rnng.surprisal(table, bundled["beam"], by="item", order="position", spillover=2)
    assert list(found["length"]) == [5, 3, 2, 6, 4]
    assert list(found["length_prev1"].fillna(0)) == [6, 0, 0, 3, 2]
    assert found["surprisal_prev2"][0] == found["surprisal"][1]
    assert found["log_frequency"][1] > 4 > found["log_frequency"][0] > found["log_frequency"][3]
    assert "length" not in spacy_rnng.surprisal(["We left."], bundled["beam"])


@pytest.mark.slow
def test_the_first_tree_waits_for_no_more_of_nltk_than_it_needs():
    program = """
import sys
from spacy_rnng.trees.nltk_tree import Tree
tree = Tree("S", ["a"])
assert str(tree) == "(S a)" and not {"nltk.parse", "scipy"} & set(sys.modules)
import nltk
from nltk.tokenize import TreebankWordTokenizer
assert isinstance(tree, nltk.Tree) and nltk.ChartParser and TreebankWordTokenizer().tokenize("a b")
print(*sorted(dir(nltk)))
"""
    found, plain = (
        subprocess.check_output([sys.executable, "-c", code], text=True).split()
        for code in (program, "import nltk; print(*sorted(dir(nltk)))")
    )
    assert found == plain
