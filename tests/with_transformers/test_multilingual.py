"""xx_trf as a user meets it. The first run downloads its encoder from the hub."""

import re

import pytest
import spacy
import tiny
from spacy.tokens import Span

import spacy_rnng
from spacy_rnng.pipeline.loading import blank_for, named_model


@pytest.fixture(scope="module")
def german():
    """The pipeline of the docs' example, which has been run."""
    page = (tiny.ROOT / "docs" / "models.md").read_text("utf-8")
    code, printed = re.search(r"```py\n(.*?)```", page, re.S)[1], []
    names = {"print": printed.append, "spacy": spacy, "spacy_rnng": spacy_rnng}
    exec(code, names)
    assert f"# {printed[0]}\n" in code
    return names["nlp"]


@pytest.mark.parametrize(
    ("language", "text", "subject", "noun"),
    [
        ("fr", "Le vieux chat a mangé la souris.", "Le vieux chat", "la souris"),
        ("ru", "Старая кошка поймала серую мышь.", "Старая кошка", "серую мышь"),
        ("pl", "Stary kot złapał szarą mysz.", "Stary kot", "szarą mysz"),
        ("zh", "我的邻居买了三本书。", "我的邻居", "三本书"),
        ("ko", "고양이가 생선을 먹었다.", "고양이가", "생선을"),
    ],
)
def test_one_script_finds_subjects_and_objects(german, language, text, subject, noun):
    nlp = blank_for(named_model("xx_trf"), language)
    nlp.add_pipe("rnng_parser", source=german)
    doc = nlp(text)
    (predicate,) = spacy_rnng.predicates(doc)
    assert [phrase.text for phrase in (predicate.subject, *predicate.objects)] == [subject, noun]
    assert noun in map(str, doc.noun_chunks)


def test_it_has_heads_alternatives_and_segments_but_no_scores(german):
    doc = german("Der alte Mann liest ein Buch, weil es draußen regnet.")
    assert doc[2]._.attention_head.text == "liest" and doc[1]._.attention_head.text == "Mann"
    assert len(doc[:]._.k_best) > 1 and 0.5 < doc[:3]._.confidence < 1
    assert [part[0].text for part in spacy_rnng.segments(doc)] == ["Der", "weil"]
    assert doc._.lm_score is None and doc._.perplexity is None


def test_it_keeps_to_a_required_span(german, monkeypatch):
    parser = german.get_pipe("rnng_parser")
    monkeypatch.setattr(parser, "span_keys", parser.span_keys._replace(required="must"))
    doc = german.make_doc("Sie sah den Mann mit dem Fernglas.")
    doc.spans["must"] = [Span(doc, 3, 5, "NP")]
    assert "Mann mit" in map(str, spacy_rnng.find(german(doc), "NP"))
