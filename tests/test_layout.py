"""Layout is not syntax: line breaks, markup, and the commands' tokenizer."""

import math
import pickle
import textwrap

import nltk
import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.tokens import DocBin, Span

import spacy_rnng
from spacy_rnng.doc.layout.tokens import read_layout
from spacy_rnng.doc.records import doc_from_words
from spacy_rnng.doc.sentences import split_sentences
from spacy_rnng.doc.texts import make_doc
from spacy_rnng.io.texts import LineBreaks
from spacy_rnng.trees.assembling import join_parses, with_markup, without_markup
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.tree import Phrase, Tree

blank = spacy.blank("en")

# A broken bar stands where a sentence starts.
LAYOUTS = [
    "# Installation\n¦The package needs Python.",
    "Refund policy\n¦Customers get their money back.",
    "Usage\n=====\n¦call it twice.\n\n---\n\n¦Done",
    "## 2. Setting up\n¦- [x] clone it\n¦- [ ] build it, which takes\n  a minute\n¦then relax",
    "You need:\n¦* flour\n¦* two eggs, and\n¦* milk",
    "| Name | Role |\n|---|---|\n¦| Ann | leads the team |\n¦| Bo | cooks |",
    "name\trole\n¦ann\tleads the team\n¦bo\tcooks.",
    "Ann: are you there\n¦Bo: yes, on my way to the\n¦Ann: the what?",
    "[10:02] <ann> it broke again\n¦[10:03] <bo> which one",
    "hey are you there\n¦yeah what are you up to\n¦nothing much\n¦want to eat?\n¦sure.",
    "Dear Ann,\n¦Thanks for the book.\n¦Best wishes,\n¦Bo",
    "> Can you come\n> on Monday?\n¦yes i can",
    "> It rained.\n>\n¦> We left.\n> >\n¦Bye",
    "Buy milk\n¦call the bank\n¦pay the rent",
    "(2) a. Who did you see?\n    ¦b. *Who did you see Ann and?\n    ¦c. ??Who left",
    "(1) a. Ann left. ¦b. *Left Ann. ¦c. ??Ann did left.",
    "It rained.\n¦(3)\na. Ann left.\n¦b. Bo stayed.",
    "**It rained.** ¦**We left.**[2] ¦Ann stayed.",
    "It rained.\u200b ¦\u200bWe left.\n\u200b\n¦Ann stayed.",
    "I thought that the train\nhad already left.",
    "The rain came down upon the hill,\nAnd all the birds were very still.",
    "The letter was signed by\nAnn Lee on Monday.",
    "We asked Mr.\nLee about it.",
    "The total rose to\n12. ¦Then it fell.",
    "The town council approved a new budget for its schools\n¦The vote was close.",
    "The shop closed in 2019.¦The owner left. ¦Was it hard?¦Nobody knows.",
    'We missed the bread.¦"It was the best," she said. ¦"Go!"¦Ann ran.',
]
PROSE = (
    "The committee met on Monday in Leeds, where Ann Lee of the Harbour Trust presented the plan "
    "that the City Council had asked for in March. It would cost about 12 million pounds - more "
    "than the Treasury expected - and take 3 years. Several members of Parliament objected, but "
    "Mr. Park said that the North Sea would not wait. The vote is planned for Friday, 14 June."
)


def marked(doc, line_breaks=LineBreaks.auto):
    starts = [doc[first].idx for first, *_ in split_sentences(doc, read_layout(doc, line_breaks))]
    return "¦".join(doc.text[a:b] for a, b in zip([0, *starts[1:]], [*starts[1:], None]))


@pytest.mark.parametrize("text", LAYOUTS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_layouts(text, newline):
    text = text.replace("\n", newline)
    assert marked(make_doc(blank, text.replace("¦", ""))) == text


@pytest.mark.parametrize("width", range(24, 124, 3))
def test_wrapped_prose_runs_on_under_its_heading(width):
    found = marked(blank("A new pier\n" + textwrap.fill(PROSE, width)))
    sentences = [" ".join(part.split()) for part in found.split("¦")]
    assert sentences == ["A new pier", *(part.strip() for part in marked(blank(PROSE)).split("¦"))]
    assert len(sentences) == 5


def test_wrapped_speech_without_punctuation_runs_on():
    speech = "".join(filter(lambda sign: sign not in ".,-", PROSE.lower()))
    assert "¦" not in marked(blank(textwrap.fill(speech, 72)))


def test_a_long_chat_has_a_sentence_for_each_line():
    turns = ["ok", "did you see the match last night", "no i was at work", "lol", "it was great"]
    assert marked(blank("\n".join(turns * 24))).count("¦") == 119


@pytest.mark.parametrize(("setting", "count"), [("auto", 3), ("always", 4), ("never", 2)])
def test_the_setting_overrides_the_rule(setting, count):
    nlp = spacy.blank("en")
    nlp.add_pipe("rnng_parser", config={"inference": "greedy", "line_breaks": setting})
    assert len(nlp("Pets\nThe old\ndog slept.\n\nIt snored.")._.trees) == count


def test_an_unknown_setting_is_refused():
    with pytest.raises(spacy_rnng.InputError, match="auto, always or never"):
        spacy.blank("en").add_pipe("rnng_parser", config={"line_breaks": "yes"})


def shape(doc):
    """The phrases below the root, by their letters."""
    return [
        (span.label_, "".join(filter(str.isalpha, span.text))) for span in doc._.constituents[1:]
    ]


@pytest.mark.parametrize(
    "text",
    [
        *(f"{marker}The old dog slept." for marker in ["- ", "• ", "# ", "> ", "3. ", "(2) a. "]),
        *(f"{marker}The old dog slept." for marker in ["*", "??", "(4b) ?*", "[09:15] <bo> "]),
        "The **old dog** slept.",
        "**The old dog** _slept_.",
        "The old `dog`[3] slept.[4][5]",
        "The o\xadld d\u200bog \u200bsle\u200dpt.\ufeff",
    ],
)
@pytest.mark.parametrize("inference", ["sampling", "beam"])
def test_markup_changes_neither_the_phrases_nor_the_scores(bundled, inference, text):
    nlp = bundled[inference]
    plain, doc = nlp("The old dog slept."), nlp(make_doc(nlp, text))
    (sentence,) = doc.sents
    assert doc.text == text and shape(doc) == shape(plain)
    assert len(nltk.Tree.fromstring(sentence._.parse_string).leaves()) == len(doc)
    assert doc._.perplexity == pytest.approx(plain._.perplexity, rel=1e-3)
    assert spacy_rnng.l2sca(doc) == spacy_rnng.l2sca(sentence) == spacy_rnng.l2sca(plain)
    assert sentence._.attention_head.text.isalpha() or "\u200b" in text
    if inference == "beam":
        bits = sum(token._.surprisal for token in doc) + sentence._.end_surprisal
        assert bits == pytest.approx(-doc._.lm_score / math.log(2), abs=0.01)


def test_a_dates_day_is_no_list_marker(bundled):
    tags = [bundled["greedy"](text)[0].tag_ for text in ("25. Sep, 2010", "25. March on.")]
    assert tags[0] != tags[1] == "NFP"


def test_spacys_tokens_are_parsed_without_their_markup_too(bundled):
    doc = bundled["greedy"]("**Note:** the **bridge** opened in 1932.[2] It is old.")
    assert len(doc._.trees) == 2 and spacy_rnng.predicates(doc)[-2].subject.text == "the **bridge**"


def test_given_words_are_all_parsed(bundled):
    nlp = bundled["sampling"]
    scores = [nlp(doc_from_words(nlp.vocab, [*first, "Go", "."]))._.lm_score for first in ("-", "")]
    assert scores[0] < scores[1]


@pytest.mark.parametrize("inference", ["greedy", "sampling", "beam"])
@pytest.mark.parametrize("gap", ["\n\n", "\n"])
def test_no_phrase_crosses_a_break_within_an_earlier_components_sentence(bundled, inference, gap):
    nlp, heading, body = bundled[inference], "Refund policy", "Customers were paid by the shop."
    doc = nlp(spacy.pipeline.Sentencizer()(nlp.make_doc(heading + gap + body)))
    (doc,) = DocBin(docs=[doc], store_user_data=True).get_docs(nlp.vocab)
    (sentence,) = doc.sents
    apart = [nlp(heading)[:], nlp(body)[:]]
    assert sentence._.parse_string == f"(X {' '.join(part._.parse_string for part in apart)})"
    assert sentence._.full_tree[1] == apart[1]._.full_tree
    assert spacy_rnng.predicates(doc)[0].subject.text == "Customers"
    if inference != "greedy":
        assert doc._.lm_score == pytest.approx(sum(part._.lm_score for part in apart), abs=0.01)
        assert sum(sentence._.attention) == pytest.approx(1)


def test_a_rows_cells_are_parsed_apart(bundled):
    doc = bundled["greedy"]("| Red apples | The shop sells them |")
    assert [str(child) for child in doc[:]._.children][1::2] == [
        "Red apples",
        "The shop sells them",
    ]


def test_spans_that_touch_markup_still_constrain_the_tree():
    nlp = spacy.blank("en")
    keys = {"required_spans": "required", "uncrossed_spans": "uncrossed"}
    nlp.add_pipe("rnng_parser", config={"inference": "greedy", **keys})
    doc = nlp.make_doc("- The *old* dog slept.\n- It snored")
    doc.spans["required"], doc.spans["uncrossed"] = [Span(doc, 2, 6, "NP")], [doc[:1], doc[9:10]]
    assert "*old* dog" in [span.text for span in spacy_rnng.find(nlp(doc), "NP")]


PIECES = [
    *"*_`#->|[]().?!:\n\n \t\xad\u200b•",
    "**",
    "1.",
    "(2)",
    "a.",
    "[3]",
    "](x)",
    "---",
    "The",
]
PIECES += ["dog", "Ann:", "slept", " ", " ", "2019.The", '"', "\r\n"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(TEXTS, st.booleans(), st.booleans())
@settings(max_examples=300, deadline=None, derandomize=True)
def test_any_text_keeps_its_characters_and_each_token_is_one_leaf(bundled, text, ours, upstream):
    nlp = bundled["sampling"]
    doc = make_doc(nlp, text) if ours else nlp.make_doc(text)
    doc = nlp(spacy.pipeline.Sentencizer()(doc) if upstream else doc)
    leaves = [leaf for tree in doc._.trees for leaf in tree.leaves()]
    assert doc.text == text and leaves == [token.text for token in doc if not token.is_space]
    for phrase in doc._.constituents:
        assert sum(phrase._.attention) == pytest.approx(1, abs=1e-3) and phrase._.full_tree


@pytest.mark.parametrize(
    "tokens",
    [
        "in |2019|.|The |shop",
        "Was |it |hard|?|Nobody |did|n't|.|I |did",
        "in |1932|.|[|2|] |two |lanes|,|[|3|]|[|4|] |a |footpath|[|5|]",
        "*|*|Note|:|*|* |do|n't\u200b |sto\xadp|.\u200b",
        "see |https://example.org/a.The?b=1 |or |ann.Lee@example.org |in |the |U.S. |at |3.50",
        "St.|Petersburg |has |a |Ph.D.",
    ],
)
def test_the_commands_tokens(tokens):
    doc = make_doc(blank, tokens.replace("|", ""))
    assert "|".join(token.text_with_ws for token in doc) == tokens


def test_one_line_gives_a_pipeline_that_tokenizer_for_good(tmp_path):
    nlp = spacy.blank("en")
    spacy_rnng.use_tokenizer(nlp)
    spacy_rnng.use_tokenizer(nlp)
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = next(copy.pipe(["gimme 2019.The can't"]))
        assert [token.norm_ for token in doc] == ["gim", "me", "2019", ".", "the", "can", "not"]


def test_a_treebanks_heads_stay_on_their_words():
    def part(*words):
        phrases = (Phrase("NP", 0, len(words)),)
        return Parse(Tree(words, ("NOUN",) * len(words), phrases, heads=(len(words) - 1,)))

    joined = join_parses([part("Pets"), part("The", "dog")])
    parse = with_markup(joined, ["#", "Pets", "The", "*", "dog", "*"], [1, 2, 4], {}, "PUNCT")
    assert parse.tree.heads == (4, 1, 4) and without_markup(parse).heads == (2, 0, 2)
