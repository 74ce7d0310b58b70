"""Sentence boundaries: kept where a Doc has them, and found by rule elsewhere."""

import random
import time

import pytest
import spacy
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_rnng.doc.sentences import split_sentences

nlp = spacy.blank("en")

# A bar stands where a sentence starts.
ENGLISH = [
    "Birds sing. |Do cats? |They do! |Really?! |Yes.",
    "no punctuation at all",
    '"Stop!" he said. |"Why?" |She ran.',
    '"Stop!" Mrs. Lee shouted. |"Why?" I asked. |"Go!" |He said nothing.',
    'He said, "Go." |"No." |She stayed.',
    "He said, 'Go.' |'No.' |The girls' dog stayed.",
    "“She said ‘go.’” |“Did she?” he asked. |‘Yes.’",
    "\"She said 'go.'\" |Nobody moved.",
    "It rained. |(We stayed in.) |It stopped (at last!) on Monday.",
    "We met (guess who!) Ann there.",
    'He asked "why?", and left.',
    "Well... maybe. |I waited… |Nothing came.",
    "The rule . . . applies here. |So it ended . . . . |Then we left.",
    "... And then it rained.",
    "Dr. Lee met Sgt. Park and J. R. Smith at 5 p.m. on Friday.",
    "She lives in the U.S. |The next town is far.",
    "The U.S. Senate met on Main St. |It was late.",
    "We chose plan B. |It failed. |So did I. |Ann laughed.",
    "See Fig. 3 and No. 5 in Lee et al. (2003). |He said no. |Ann agreed.",
    "Bring pens, ink, etc. and paper, e.g. The Times. |Bring maps, etc. |Ann has none.",
    "It cost $3.50. |It was 1999. |20 people came.",
    "It was 20°C. |Ann swam.",
    "Yahoo! is a company.",
    "1. Mix the flour. |2. Bake it. |iii. Eat.",
    "Steps:\n|1. Mix the flour\n|2. Bake it",
    "Steps:\n|a) mix\n|b) bake",
    "Buy:\n|- eggs\n|- milk",
    "The count rose to\n12. |Then it fell.",
    "i got home. |it was late. |did you call? |so did i. |mr. lee did too.",
    "THE END CAME. |WE LEFT.",
    "We left.|Then it rained.",
    "We left.|Ann stayed, and used Java.Net there.",
    "It is old.[1] |It is big.",
    "Great! :) |See you. 😀 |Bye.",
    "A heading\n\n|the text\r\n\r\n|more text\n \t\n|the end\u2029|really",
    "Ask Mr.\n\n|Lee",
    "The old\n dog slept.",
    "She spoke of\r\nAnn and left.",
    "\n\n  Hi.  \n\n  |Bye.  ",
]


def marked_text(doc):
    sentences = split_sentences(doc)
    assert sentences == [[token.i for token in span if not token.is_space] for span in doc.sents]
    return "|".join(span.text_with_ws for span in doc.sents)


@pytest.mark.parametrize("text", ENGLISH)
def test_english(text):
    assert marked_text(nlp(text.replace("|", ""))) == text


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("zh", "你好。|他说：“走吧！”|“好。”|真的吗？|是。"),
        ("zh", "「行こう！」と言った。|雨だ。"),
        ("de", "Er kam am 3. Oktober 1990. |Sie rief: „Halt!“ |Er ging z.B. nach Bonn."),
        ("de", "Wir kauften Brot, Milch usw. |Dann gingen wir zu Dr. Weber bzw. Anna."),
        ("de", "Das weiß Herr Dr. Sieben. |Er kommt."),
        ("ru", "Она поймала мышь, т. е. грызуна. |Потом ушла."),
        ("ru", "она ушла в сад. |потом спала."),
        ("fr", "Il aime les fruits, p. ex. les pommes. |Elle non."),
        ("sv", "Där kom hon. |Anna log."),
        ("es", "Vino la Sra. Ruiz. |Vio el mar. |20 niños nadaban."),
        ("fr", "Il dit : « Viens ! » |« Pourquoi ? » |Elle part."),
        ("es", "Llegó. |¿Quién? |¡Ana!"),
        ("hi", "वह आया। |वह गया।"),
        ("ar", "هل جاء؟ |نعم. |ذهب."),
    ],
)
def test_other_languages(language, text):
    assert marked_text(spacy.blank(language)(text.replace("|", ""))) == text


@pytest.mark.parametrize(("opening", "closing"), ['""', "''", "“”", ("``", "''")])
def test_quotes_in_a_list_of_words(opening, closing):
    words = ["Hi", ".", opening, "Go", ".", closing, "Bye", "."]
    assert split_sentences(Doc(nlp.vocab, words=words)) == [[0, 1], [2, 3, 4, 5], [6, 7]]


def test_blank_line_in_two_tokens_and_a_bare_vocabulary():
    assert split_sentences(Doc(Vocab(), words=["a", "\n", "\n", "b"])) == [[0], [3]]


@pytest.mark.parametrize("text", ["", "\n", "  \n\n \t"])
def test_whitespace_has_no_sentences(text):
    assert split_sentences(nlp(text)) == []


def test_sentencizer_boundaries_are_kept():
    doc = spacy.pipeline.Sentencizer()(nlp('"Stop!" he said.\n\nA heading\n\nText.  \n'))
    before = doc.to_bytes()
    assert split_sentences(doc) == [[0, 1, 2, 3], [4, 5, 6], [8, 9, 11, 12]]
    assert doc.to_bytes() == before


def test_dependency_boundaries_are_kept():
    words = ["Go", ".", "Now", "run"]
    doc = Doc(nlp.vocab, words=words, heads=[0, 0, 0, 3], deps=["ROOT", "dep", "dep", "ROOT"])
    assert split_sentences(doc) == [[0, 1, 2], [3]]


def test_a_gold_sentence_is_not_cut():
    doc = Doc(nlp.vocab, words=["Go", ".", "Now"], sent_starts=[True, False, False])
    assert split_sentences(doc) == [[0, 1, 2]]


def test_a_sentence_hook_is_respected():
    doc = nlp("Go. Now run")
    doc.user_hooks["sents"] = lambda doc: [doc[:3], doc[3:]]
    assert split_sentences(doc) == [[0, 1, 2], [3]]


def test_partial_marks_are_kept_and_filled_in():
    doc = nlp("One two. Three. Four.\nFive.")
    doc[1].is_sent_start = True
    doc[3].is_sent_start = False
    doc[7].is_sent_start = True
    assert marked_text(doc) == "One |two. Three. |Four.|\nFive."
    assert doc.has_annotation("SENT_START", require_complete=True)


def test_any_tokens_are_partitioned_the_same_way_twice():
    pieces = [*".!?…\"'“”()[]。:-1aI \n", "\n\n", "The", "U.S.", "etc", "2.", "...", "x.[1", "²."]
    generator = random.Random(0)
    for _ in range(2000):
        words = generator.choices(pieces, k=generator.randint(1, 9))
        doc = Doc(nlp.vocab, words=words, spaces=[generator.random() < 0.5 for _ in words])
        sentences = split_sentences(doc)
        assert all(sentences)
        assert [index for sentence in sentences for index in sentence] == [
            token.i for token in doc if not token.is_space
        ]
        assert split_sentences(doc) == sentences


@pytest.mark.parametrize(
    "words", [["."], [".", '"'], ["!", "("], ["A", "."], ["Go", ".", "'"], ["\n", "1", "."], ["]"]]
)
def test_time_is_linear(words):
    doc = Doc(nlp.vocab, words=words * (60_000 // len(words)))
    started = time.process_time()
    split_sentences(doc)
    assert time.process_time() - started < 2
