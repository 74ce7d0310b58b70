"""Whether `lm_score` prefers sentences to their shuffled words: `python -m benchmarks.shuffled`."""

from pathlib import Path
from random import Random

import typer

from spacy_rnng.cli._options import MODEL
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.doc.records import doc_from_words
from spacy_rnng.pipeline.corpus import TreeCorpus
from spacy_rnng.pipeline.loading import load_pipeline


@reporting_errors()
def main(corpus: Path, model: str | None = MODEL, min_words: int = 8, seed: int = 0) -> None:
    """Shuffle each sentence once. A tie counts against the model."""
    nlp, random = load_pipeline(model, inference="sampling"), Random(seed)
    sentences = [tree.words for tree in TreeCorpus(corpus) if len(tree.words) >= min_words]
    shuffled = [random.sample(words, len(words)) for words in sentences]
    scores = [
        [doc._.lm_score for doc in nlp.pipe(doc_from_words(nlp.vocab, words) for words in version)]
        for version in (sentences, shuffled)
    ]
    wins = sum(original > other for original, other in zip(*scores))
    print(f"The sentence wins {wins:,} of {len(sentences):,} times: {wins / len(sentences):.1%}.")


if __name__ == "__main__":
    typer.run(main)
