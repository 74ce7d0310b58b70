"""The setting `language_model`, with a tiny random one."""

import json
import math
import pickle
import shutil

import hub
import numpy as np
import pandas as pd
import pytest
import spacy
import torch
from commands import rnng
from spacy.tokens import DocBin
from transformers import AutoModelForCausalLM, AutoTokenizer

import spacy_rnng
from spacy_rnng.errors import InputError, InputWarning
from spacy_rnng.nn.pretrained.base import Base
from spacy_rnng.nn.pretrained.causal import LETTER, Reader, Text
from spacy_rnng.nn.pretrained.language_model import GRAMMAR_SHARE
from spacy_rnng.pipeline.fingerprint import fingerprint
from spacy_rnng.pipeline.loading import load

TEXT = 'The cat said, "No."'
PASSAGE = f"It rained all day. {TEXT}"
BITS = 1 / math.log(2)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return hub.causal(tmp_path_factory.mktemp("causal"))


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return hub.causal(tmp_path_factory.mktemp("other"), seed=1)


def with_model(pipeline, name):
    return spacy.load(pipeline, config={"components.rnng_parser.language_model": str(name)})


@pytest.fixture(scope="module")
def nlp(trained, folder):
    return with_model(trained / "pipeline", folder)


@pytest.fixture(scope="module")
def parser_alone(trained):
    return spacy.load(trained / "discriminative" / "model")


def parse(nlp, text=PASSAGE, **settings):
    return nlp(text, component_cfg={"rnng_parser": settings})


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_the_rnng_gives_the_trees_and_the_language_model_the_scores(nlp, folder, inference):
    doc, alone = (parse(nlp, inference=inference, language_model=name) for name in (None, ""))
    assert doc._.trees == alone._.trees and doc._.attention_heads == alone._.attention_heads
    assert doc._.lm_score == pytest.approx(hub.by_definition(folder, PASSAGE)[0].sum(), abs=1e-3)
    assert sum(token._.lm_surprisal for token in doc) == pytest.approx(-BITS * doc._.lm_score)
    sampled = parse(nlp, language_model="")
    gain = (doc._.lm_score - sampled._.lm_score) / len(doc)
    assert doc._.fluency == pytest.approx(sampled._.fluency + gain)
    assert alone[0]._.lm_surprisal is None


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
def test_any_text_has_a_finite_score(nlp, inference):
    texts = ["", " \n", "🙂 \x00 " + "x" * 300, '." )', "a <s> b"]
    docs = list(nlp.pipe(texts, component_cfg={"rnng_parser": {"inference": inference}}))
    assert [len(doc._.trees) for doc in docs[:2]] == [0, 0]
    assert all(-math.inf < doc._.lm_score < 0 for doc in docs[2:])


def test_a_table_has_both_models_and_its_columns_add_up(nlp, folder):
    stimuli = pd.DataFrame({"context": ["It rained all day."], "sentence": [TEXT]})
    table = spacy_rnng.surprisal(stimuli, nlp)
    found = table[["surprisal", "lm_surprisal_uncorrected", "lm_entropy"]].to_numpy().T
    assert found == pytest.approx(BITS * abs(hub.by_definition(folder, PASSAGE))[:, 4:], abs=1e-3)
    assert list(table["surprisal"]) == list(table["lm_surprisal"]) and not any(
        table["end_surprisal"]
    )
    assert list(table["passage_surprisal"]) == pytest.approx(list(table["surprisal"]))

    alone = spacy_rnng.surprisal(stimuli, nlp, language_model="")
    assert not {"grammar_surprisal", "lm_surprisal", "lm_entropy"} & set(alone)
    for name in ("surprisal", "end_surprisal"):
        assert list(table[f"grammar_{name}"]) == pytest.approx(list(alone[name]), abs=1e-6)
    shared = ["syntactic_surprisal", "lexical_surprisal", "revision", "actions", "entropy", "depth"]
    assert table[shared].equals(alone[shared])


def test_the_blend_mixes_the_two_models_after_each_space(nlp, folder):
    table = spacy_rnng.surprisal(["We said the dogs"], nlp)
    corrected, pieces, _ = hub.by_definition(folder, "We said the dogs")
    space_before = np.append(0, np.cumsum(corrected - pieces)[:-1])
    after_space, grammar = np.exp(pieces - space_before), 2 ** -table["grammar_surprisal"]
    mixed = (1 - GRAMMAR_SHARE) * after_space + GRAMMAR_SHARE * grammar
    expected = table["surprisal"] - np.log2(mixed / after_space)
    assert list(table["blended_surprisal"]) == pytest.approx(list(expected), abs=1e-3)
    assert (expected < table["surprisal"] - 0.01).any()


def test_the_blend_leaves_a_word_without_a_space_to_the_language_model(nlp):
    ((_, record),) = parse(nlp, TEXT, inference="beam")._.rnng_records
    is_same = np.isclose(record["blended_surprisals"], record["lm_surprisals"])
    assert is_same.tolist() == [False, False, False, True, False, True, True, True]


def test_a_region_has_the_entropy_before_its_first_word(nlp):
    words = spacy_rnng.surprisal(["The cat saw us."], nlp)["lm_entropy"]
    regions = spacy_rnng.surprisal([["The cat", "", "saw us."]], nlp)["lm_entropy"]
    assert list(regions) == pytest.approx([words[0], math.nan, words[2]], nan_ok=True)


def test_context_is_a_setting_that_the_output_names(nlp):
    alone, after, apart = (
        list(parse(nlp, text, context=context).sents)[-1]
        for text, context in [(TEXT, "doc"), (PASSAGE, "doc"), (PASSAGE, "sentence")]
    )
    assert (after._.lm_context, apart._.lm_context) == ("doc", "sentence")
    assert apart._.lm_score == pytest.approx(alone._.lm_score, abs=1e-3)
    assert after._.lm_score != pytest.approx(alone._.lm_score, abs=0.1)


def test_a_parser_without_a_generative_model_has_only_a_language_model_s_scores(
    parser_alone, nlp, folder
):
    assert parse(parser_alone)._.lm_score is None
    doc = parse(parser_alone, language_model=folder)
    assert doc._.lm_score == pytest.approx(parse(nlp)._.lm_score) and doc._.fluency is None
    table = spacy_rnng.surprisal([PASSAGE], parser_alone, language_model=folder)
    whole = spacy_rnng.surprisal([PASSAGE], nlp)
    assert "lm_entropy" in table and not {"grammar_surprisal", "actions"} & set(table)
    pd.testing.assert_frame_equal(table, whole[table.columns])
    table = spacy_rnng.surprisal([PASSAGE], parser_alone, language_model=folder, spillover=1)
    assert table["nodes_top_down"][0] > 0 and not {"log_frequency", "beam_tree"} & set(table)
    with pytest.warns(InputWarning, match="reached max_words"):
        (drawn,) = spacy_rnng.generate("The", parser_alone, max_words=4, language_model=folder)
    assert drawn._.trees[0].leaves()[0] == "The"


def test_markup_costs_nothing_in_any_column(nlp):
    marked, plain = (spacy_rnng.surprisal([text], nlp) for text in ("A `cat` ran.", "A cat ran."))
    columns = [name for name in plain if "surprisal" in name or name == "lm_entropy"]
    pd.testing.assert_frame_equal(marked[columns], plain[columns])


def test_stored_docs_keep_every_value(nlp):
    doc = parse(nlp, inference="beam")
    (copy,) = (
        DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    )
    assert [token._.measures for token in copy] == [token._.measures for token in doc]
    assert [token._.surprisal for token in copy] == [token._.lm_surprisal for token in doc]
    assert json.dumps(copy._.rnng_records) == json.dumps(doc._.rnng_records)


def test_a_saved_pipeline_holds_its_language_model(trained, folder, other, tmp_path):
    nlp = with_model(trained / "pipeline", shutil.copytree(folder, tmp_path / "causal"))
    score = nlp(TEXT)._.lm_score
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(tmp_path / "causal")
    rnng("assemble", trained / "pipeline", tmp_path / "saved", "-o", tmp_path / "joined")
    from_bytes = with_model(trained / "pipeline", tmp_path / "causal").from_bytes(nlp.to_bytes())
    copies = [from_bytes, pickle.loads(pickle.dumps(nlp))]
    copies += [spacy.load(tmp_path / name) for name in ("saved", "joined")]
    assert [copy(TEXT)._.lm_score for copy in copies] == pytest.approx([score] * 4)
    assert nlp.meta["requirements"][0].startswith("spacy-rnng[pretrained]")
    expected = hub.by_definition(other, TEXT)[0].sum()
    assert with_model(tmp_path / "saved", other)(TEXT)._.lm_score == pytest.approx(expected)


def test_a_packaged_model_pins_its_language_model(nlp, folder, other, tmp_path):
    nlp.to_disk(tmp_path / "saved")
    options = "--name", "en_tiny", "--no-project", "--base-model", folder
    rnng("package", tmp_path / "saved", "--output", tmp_path / "model", *options)
    assert load(tmp_path / "model")(TEXT)._.lm_score == pytest.approx(nlp(TEXT)._.lm_score)
    wrong = spacy.blank("en")
    wrong.add_pipe(
        "rnng_parser", config={"pretrained": str(tmp_path / "model"), "base_model": other}
    )
    with pytest.raises(InputError, match="other weights"):
        wrong(TEXT)


def test_a_folder_that_is_missing_is_named_as_one(nlp, tmp_path):
    with pytest.raises(InputError, match="There is no folder"):
        parse(nlp, language_model=tmp_path / "missing")


def test_a_job_s_fingerprint_tells_language_models_apart(trained, folder, other):
    pipelines = (with_model(trained / "pipeline", name) for name in ("", folder, other))
    assert len({fingerprint(nlp, None, []) for nlp in pipelines}) == 3


def test_only_the_usual_language_model_and_the_last_stay_in_memory(nlp, folder, other, tmp_path):
    third = str(shutil.copytree(other, tmp_path / "third"))
    for name in (folder, other, third):
        parse(nlp, language_model=name)
    assert set(nlp.get_pipe("rnng_parser").language_models.loaded) == {folder, third}


def test_it_draws_sentences_and_parses_them(nlp):
    def drawn(count):
        return spacy_rnng.generate("The cat", nlp, count=count, max_words=6)

    with pytest.warns(InputWarning, match="reached max_words"):
        docs, fewer = drawn(4), drawn(2)
    texts = [doc.text for doc in docs]
    assert texts[:2] == [doc.text for doc in fewer] and len(set(texts)) > 1
    assert all(doc[:2].text == "The cat" and len(doc) <= 6 and doc._.trees for doc in docs)


def test_the_next_words_are_the_language_model_s(nlp, folder):
    shares = dict(spacy_rnng.next_words("The cat", nlp, count=600))
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    assert 0 < sum(shares.values()) < 1
    # No letter continues the prefix's last word, nor the next one.
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(folder),
        AutoTokenizer.from_pretrained(folder),
    )
    is_letter = nlp.get_pipe("rnng_parser").language_model().reader.joins == LETTER

    def following(text):
        ids = torch.tensor([[tokenizer.bos_token_id, *tokenizer.encode(text)]])
        return model(ids).logits[0, -1].softmax(0).detach().numpy()

    first, (piece,) = following("The cat"), tokenizer.encode(" the")
    expected = first[piece] / first[~is_letter].sum() * following("The cat the")[~is_letter].sum()
    assert shares["the"] == pytest.approx(expected, rel=0.02)
    assert dict(spacy_rnng.next_words("It rained.", nlp))[None] > 0.1 > shares.get(None, 0)
    assert None not in dict(spacy_rnng.next_words("", nlp, count=600))


def test_the_commands_take_the_flag_and_say_which_model_they_drew_from(trained, folder, tmp_path):
    model = "--model", trained / "pipeline", "--any-language"
    options = *model, "--language-model", folder
    for command in (["generate", "--max-words", 3, "-n", 1], ["next-words"]):
        assert folder in rnng(*command, *options).stderr
        assert "the generative RNNG" in rnng(*command, *model).stderr
    (tmp_path / "pairs.csv").write_text("good,bad\nThe dogs bark.,The dogs barks.\n")
    with_it, without = (
        json.loads(rnng("pairs", tmp_path / "pairs.csv", "--json", *each).stdout)
        for each in (options, model)
    )
    assert with_it["grammar_alone"] == without and with_it["lm_alone"]["mean"] == with_it["mean"]
    (tmp_path / "text.txt").write_text(TEXT)
    for inference in ("greedy", "beam"):
        flags = "--format", "jsonl", "--inference", inference
        parsed = json.loads(rnng("parse", tmp_path / "text.txt", *flags, *options).stdout)
        assert parsed["lm_score"] == pytest.approx(hub.by_definition(folder, TEXT)[0].sum())
    assert "grammar_surprisal" in rnng("surprisal", tmp_path / "text.txt", *options).stdout


def test_a_long_passage_is_read_in_windows_that_overlap_by_half(folder):
    reader, text = Reader(Base(folder, {}, causal=True), window=8), list(range(300, 321))
    (whole,) = reader.score_pieces([text], lambda layers, _: [layers[-1]])
    for start, first, end in [(0, 0, 8), (4, 8, 12), (16, 20, 21)]:
        (alone,) = reader.score_pieces([text[start:end]], lambda layers, _: [layers[-1]])
        states = whole.features[0][first:end], alone.features[0][first - start :]
        np.testing.assert_allclose(*states, atol=5e-3)
    assert len(whole.following) == 21 and (whole.following[:-1] < 0).all()


def test_text_that_spells_a_special_piece_is_text(folder):
    reader = Reader(Base(folder, {}, causal=True), window=99)
    assert reader.start not in reader.cut(Text(["a", "<s>"]), is_first=True)[0]
    assert reader.joins[reader.tokenizer.encode("a")[0]] == LETTER
