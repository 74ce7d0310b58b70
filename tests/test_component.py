"""`nlp.add_pipe("rnng_parser")` with the bundled model, on the text that users bring."""

import math
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest
import spacy
import tiny
from commands import CONFIG
from spacy.tokens import Doc, DocBin

import spacy_rnng
from spacy_rnng import InputError
from spacy_rnng.doc.records import read_trees
from spacy_rnng.pipeline import catalogue
from spacy_rnng.pipeline.factory import DEFAULT_MODEL

TEXTS = ["Birds sing.", "The old dog slept. Then it barked at the postman.", "", "Who left?"]


@pytest.fixture(params=["sampling", "greedy"])
def nlp(request, bundled):
    return bundled[request.param]


def make(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("rnng_parser", config=config)
    return nlp


def assert_same_parse(doc, other):
    shapes = [[(tree.tags, tree.phrases) for tree in read_trees(d)] for d in (doc, other)]
    assert shapes[0] == shapes[1]
    assert doc._.lm_score == pytest.approx(other._.lm_score, abs=1e-3)


def test_the_first_example(nlp):
    doc = nlp("The hungry cat meows.")
    assert [(phrase.label_, phrase.text) for phrase in doc._.constituents] == [
        ("S", "The hungry cat meows."),
        ("NP", "The hungry cat"),
        ("VP", "meows"),
    ]
    assert [token.tag_ for token in doc] == ["DT", "JJ", "NN", "VBZ", "."]


@pytest.mark.parametrize(
    ("text", "roots"),
    [
        ("Did the ferry leave on time?", "SQ"),
        ("can you send me the file", "SQ"),
        ("Where did you put the keys?", "SBARQ"),
        ("WHAT DO YOU WANT?", "SBARQ"),
        ("Close the door behind you.", "S"),
        ("Please don't feed the ducks", "S"),
        ("Not now.", "FRAG ADVP"),
        ("In the kitchen.", "FRAG PP"),
        ("A Short History of the Bicycle", "NP"),
        ("TERMS OF USE", "NP"),
    ],
)
def test_each_kind_of_sentence_gets_its_root(nlp, text, roots):
    (tree,) = nlp(text)._.trees
    assert tree.label() in roots.split()


def test_scores_and_heads_by_inference(bundled):
    text = "The hungry cat sleeps."
    sampled, greedy = bundled["sampling"](text), bundled["greedy"](text)
    assert sampled._.perplexity == pytest.approx(math.exp(-sampled._.lm_score / 5))
    assert sum(token._.attention_head == token for token in sampled) == 1
    assert sum(sampled[:3]._.attention) == pytest.approx(1)
    assert greedy._.lm_score is None and greedy._.attention_heads is None
    with_heads = make(inference="greedy", attention=True)(text)
    assert with_heads._.attention_heads == sampled._.attention_heads


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("She put the book on the table.", "Table the on put book she the."),
        ("We saw a walrus.", "We saw a xqzkvw."),
        ("WE SAW THE DOG.", "WE SAW THE QZX."),
    ],
)
def test_the_score_prefers_english(bundled, better, worse):
    assert bundled["sampling"](better)._.lm_score > bundled["sampling"](worse)._.lm_score


@pytest.mark.parametrize(("text", "count"), [("", 0), ("\n", 0), ("Hi.  \n\n  Bye.  ", 2)])
def test_whitespace_is_no_error_and_no_tree(nlp, text, count):
    assert len(nlp(text)._.trees) == count


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("The old\n dog slept.", "The old dog slept."),
        ("“I don’t know — really…” she said.", '"I don\'t know -- really..." she said.'),
    ],
)
def test_spacing_and_typography_change_only_the_leaves(nlp, typed, plain):
    doc = nlp(typed)
    assert_same_parse(doc, nlp(plain))
    assert doc._.trees[0].leaves() == [token.text for token in doc if not token.is_space]


@pytest.mark.parametrize(
    "words",
    [
        ["List", "the", "author(s", ")", "here", "."],
        ["Fine", ":-(", "8)"],
        ["I", "like", "ice cream"],
        ["a", "x" * 100_000, "\0", "😀", "猫", "İß", "\\"],
    ],
)
def test_any_token_is_one_leaf(nlp, words):
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1)))
    assert doc._.trees[0].leaves() == words
    assert len(nltk.Tree.fromstring(read_trees(doc)[0].to_brackets()).leaves()) == len(words)
    assert doc._.lm_score is None or math.isfinite(doc._.lm_score)


@pytest.mark.parametrize("text", ["i think we should go home now", "THE MAYOR OPENS A NEW SCHOOL"])
def test_speech_and_capitals_get_a_subject_and_a_predicate(nlp, text):
    [tree] = nlp(text)._.trees
    assert [tree.label(), *(child.label() for child in tree)] == ["S", "NP", "VP"]


@pytest.mark.parametrize(
    "long", ["We saw " + "a cat and " * 300 + "a dog.", "Ann said that " * 140 + "it rained."]
)
@pytest.mark.slow
def test_a_long_sentence_gets_a_tree_and_leaves_its_neighbours_alone(nlp, long):
    first, middle, last = nlp(f"Birds sing. {long} Birds sing.").sents
    assert middle._.tree.leaves() == [token.text for token in middle] and not middle._.is_fallback
    for neighbour in (first, last):
        assert_same_parse(neighbour.as_doc(copy_user_data=True), nlp("Birds sing."))


def test_sentences_past_the_limit_get_a_fallback_and_one_warning():
    nlp = make(max_length=5)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        doc = nlp("Birds sing. This one has too many words. And so does this other one.")
    assert [sentence._.is_fallback for sentence in doc.sents] == [False, True, True]
    assert ["more than 5 words" in str(warning.message) for warning in caught] == [True]


def test_upstream_tags_and_boundaries_are_kept_and_change_nothing(nlp):
    doc = nlp.make_doc("Birds sing dogs bark")
    doc[0].tag_ = "NEVER-SEEN"
    for token in doc:
        token.is_sent_start = token.i % 2 == 0
    first, _ = nlp(doc).sents
    assert doc[0].tag_ == "NEVER-SEEN" and all(token.tag_ for token in doc)
    assert_same_parse(first.as_doc(copy_user_data=True), nlp("Birds sing"))


@pytest.mark.threads
def test_batches_side_by_side_give_the_results_of_one(nlp, monkeypatch):
    texts = [" ".join(tree.words) for tree in tiny.sample_trees()[:24]]
    expected = [doc._.trees for doc in nlp.pipe(texts)]
    monkeypatch.setattr("spacy_rnng.search.batching.MAX_BATCH_WORDS", 60)
    assert [doc._.trees for doc in nlp.pipe(texts)] == expected


def test_settings_for_one_call_leave_the_pipeline_and_other_calls_alone(bundled):
    nlp, seen = bundled["greedy"], []

    def watch(docs, count):
        seen.append(nlp("Birds sing.")._.lm_score)
        return docs

    table = spacy_rnng.surprisal(["Birds sing."], nlp, watch=watch)
    assert seen == [None] and table["surprisal"].sum() > 0
    with pytest.raises(InputError, match="Unknown setting 'beam'"):
        nlp("Hi.", component_cfg={"rnng_parser": {"beam": 3}})


@pytest.mark.threads
def test_batches_threads_and_a_doc_bin_give_the_same_results(nlp):
    stored = DocBin(docs=nlp.pipe(TEXTS), store_user_data=True).to_bytes()
    with ThreadPoolExecutor(2) as pool:
        threaded = list(pool.map(nlp, TEXTS * 4))
    for docs in (threaded, list(DocBin().from_bytes(stored).get_docs(nlp.vocab)) * 4):
        for doc, text in zip(docs, TEXTS * 4, strict=True):
            assert_same_parse(doc, nlp(text))


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.threads
def test_two_processes_after_the_parent_has_parsed(method):
    program = f"""
import multiprocessing, spacy
multiprocessing.set_start_method({method!r})
nlp = spacy.blank("en")
nlp.add_pipe("rnng_parser")
for n in (1, 2):
    docs = nlp.pipe({TEXTS * 20!r}, n_process=n, batch_size=20)
    print(ascii([(doc._.trees, doc._.attention_heads, round(doc._.lm_score)) for doc in docs]))
"""
    one, two = subprocess.check_output([sys.executable, "-c", program], timeout=200).splitlines()
    assert one == two and b"postman" in one


def test_a_saved_pipeline_does_not_need_the_bundle(bundled, tmp_path, monkeypatch):
    make().to_disk(tmp_path)
    expected = bundled["sampling"](TEXTS[1])
    monkeypatch.setattr(catalogue, "FOLDER", tmp_path / "missing")
    assert_same_parse(spacy.load(tmp_path)(TEXTS[1]), expected)


def test_damaged_cut_and_mismatched_weights_are_named(trained, tmp_path):
    shutil.copytree(trained / "pipeline", tmp_path, dirs_exist_ok=True)
    path = tmp_path / "rnng_parser" / "model"
    whole, other = path.read_bytes(), (trained / "generative/model/rnng_parser/model").read_bytes()
    for data in [whole.replace(b"header.json", b"header.jsox"), whole[:-9], whole[:50], b"", other]:
        path.write_bytes(data)
        with pytest.raises(InputError, match=r"rnng_parser.* cut short.* damaged"):
            spacy.load(tmp_path)
    path.write_bytes(whole)
    with pytest.raises(InputError, match="width is 64 in the config but 32 in the weights"):
        spacy.load(tmp_path, config={"components.rnng_parser.model.generative.width": 64})


@pytest.mark.parametrize(
    ("language", "config", "message"),
    [
        ("de", {"pretrained": "en_sm"}, "for English"),
        ("en", {"model": {"generative": {"width": 64}}}, "width is 64 in the config"),
        ("en", {"inference": "best"}, "Unknown inference"),
        ("en", {"samples": 0}, "at least 1"),
    ],
)
def test_settings_that_cannot_work_raise(language, config, message):
    with pytest.raises(InputError, match=message):
        make(language, **config)("Birds sing.")


def test_the_default_config_trains_the_bundled_architecture():
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(CONFIG), auto_fill=True)
    assert nlp.config.interpolate()["components"]["rnng_parser"]["model"] == DEFAULT_MODEL
