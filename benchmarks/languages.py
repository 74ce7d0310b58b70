"""A model's scores on UD treebanks: `python -m benchmarks.languages FILES --model MODEL`.

A file's name begins with its language, as in `de_pud-ud-test.conllu`. F1, tags, function tags and
UAS are on the treebank's words. Raw text is five sentences at a time, which the commands' tokenizer
and sentence rules cut. Punctuation counts in none of them but the tags.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import typer
from spacy.language import Language
from spacy.util import minibatch

from spacy_rnng.cli._options import INFERENCE
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.doc.records import doc_from_words, read_trees
from spacy_rnng.doc.texts import make_doc
from spacy_rnng.doc.views import views_of
from spacy_rnng.io.sources import read_lines
from spacy_rnng.pipeline.catalogue import find_model
from spacy_rnng.pipeline.loading import blank_for, find_parser, load_pipeline
from spacy_rnng.trees.labels import UNIVERSAL_PUNCTUATION
from spacy_rnng.trees.reading.formats.conllu import conllu_sentences
from spacy_rnng.trees.reading.report import Report
from spacy_rnng.trees.scoring.annotation import AnnotationScorer
from spacy_rnng.trees.scoring.brackets import BracketScorer
from spacy_rnng.trees.tree import Tree
from spacy_rnng.trees.universal.phrases import to_phrases
from spacy_rnng.trees.universal.retokenising import retokenised
from spacy_rnng.trees.universal.sentences import whole_sentences
from spacy_rnng.trees.universal.words import Word, text_of

SENTENCES_IN_A_TEXT = 5
#: What stands between two sentences, if not a space. Thai has no mark for a sentence's end.
_BETWEEN = {"zh": "", "ja": "", "th": "\n\n"}


@reporting_errors()
def main(
    treebanks: list[Path] = typer.Argument(..., help="CoNLL-U files, one for each language."),
    model: str = typer.Option(..., help="A model's name or folder."),
    inference: str | None = INFERENCE,
    every: int = typer.Option(1, min=1, help="Take one sentence in so many."),
    raw: bool = typer.Option(True, help="Score raw text too."),
    joined: bool = typer.Option(False, help="For that, join gold words that share a token."),
) -> None:
    """Print a row of scores for each treebank."""
    shared = load_pipeline(model, inference=inference)
    print("| Language | F1 | Tags | Function tags | UAS |" + " Raw text, F1 |" * raw)
    for path in treebanks:
        found = conllu_sentences(read_lines(path, encoding="utf-8"), str(path))
        sentences = list(whole_sentences(found, Report()))[::every]
        language, scores = path.name.partition("_")[0], list(_on_words(shared, sentences))
        if raw:
            nlp = blank_for(find_model(model), language)
            nlp.add_pipe(find_parser(shared)[0], source=shared)
            scores.append(_on_text(nlp, sentences, joined))
        print(f"| {language} |", *(f"{100 * score:.1f} |" for score in scores), flush=True)


def _on_words(nlp: Language, sentences: Sequence[list[Word]]) -> Iterator[float]:
    brackets, functions, attached = BracketScorer(), AnnotationScorer(), []
    docs = nlp.pipe(doc_from_words(nlp.vocab, [w.text for w in words]) for words in sentences)
    for words, doc in zip(sentences, docs):
        gold, parsed = [to_phrases(words).tree], read_trees(doc)
        for scorer in (brackets, functions):
            scorer.add(gold, parsed)
        (view,) = views_of(doc)
        assert view.heads, "The model gives no heads."
        attached += [
            head == (number if word.head < 0 else word.head)
            for number, (word, head) in enumerate(zip(words, view.heads.of_words))
            if word.tag != UNIVERSAL_PUNCTUATION
        ]
    yield from (brackets.scores()[name] for name in ("brackets_f", "tag_acc"))
    yield from (functions.scores()["functions_f"], sum(attached) / len(attached))


def _on_text(nlp: Language, sentences: Sequence[list[Word]], joined: bool) -> float:
    def gold(words: list[Word]) -> Tree:
        if joined:
            return retokenised(words, lambda text: [token.text for token in make_doc(nlp, text)])
        return to_phrases(words).tree

    scorer, groups = BracketScorer(), list(minibatch(sentences, SENTENCES_IN_A_TEXT))
    between = _BETWEEN.get(nlp.vocab.lang, " ")
    texts = (between.join(text_of(words).strip() for words in group) for group in groups)
    for group, doc in zip(groups, nlp.pipe(make_doc(nlp, text) for text in texts)):
        scorer.add(list(map(gold, group)), read_trees(doc))
    return scorer.scores()["brackets_f"]


if __name__ == "__main__":
    typer.run(main)
