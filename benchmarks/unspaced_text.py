"""Scores from raw text in a language without spaces: the pipeline finds words and sentences too.

python -m benchmarks.unspaced_text training/sinica/pipeline corpus/sinica/test.spacy
"""

from collections.abc import Sequence
from pathlib import Path

import typer

from spacy_rnng.doc.records import read_trees
from spacy_rnng.pipeline.corpus import TreeCorpus
from spacy_rnng.pipeline.loading import load_pipeline
from spacy_rnng.pipeline.scorer import scorer_settings
from spacy_rnng.trees.scoring.brackets import BracketScorer
from spacy_rnng.trees.scoring.characters import text_spans
from spacy_rnng.trees.tree import Tree

TREES_IN_A_TEXT = 50


def main(model: str, corpus: Path) -> None:
    nlp, trees = load_pipeline(model), list(TreeCorpus(corpus))
    scorer = BracketScorer(**scorer_settings(nlp))
    matched = total = 0
    for start in range(0, len(trees), TREES_IN_A_TEXT):
        gold = trees[start : start + TREES_IN_A_TEXT]
        parsed = read_trees(nlp("".join(word for tree in gold for word in tree.words)))
        scorer.add(gold, parsed)
        wanted, found = _words(gold), _words(parsed)
        matched, total = matched + len(wanted & found), total + len(wanted) + len(found)
    print(f"Word F1 {200 * matched / total:.2f}")
    print(f"Labelled F1 {100 * scorer.scores()['brackets_f']:.2f}")


def _words(trees: Sequence[Tree]) -> set[tuple[int, int]]:
    return {(start, end) for _, start, end in text_spans(trees).words}


if __name__ == "__main__":
    typer.run(main)
