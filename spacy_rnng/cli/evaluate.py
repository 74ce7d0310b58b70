"""`spacy rnng evaluate`: a pipeline's scores on gold trees."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import typer

from ..pipeline.loading import find_parser, load_pipeline
from ._options import (
    ANY_LANGUAGE,
    ENCODING,
    GPU_ID,
    INFERENCE,
    LANG,
    LANGUAGE_MODEL,
    MODEL,
    OUTPUT,
    PRESET,
    SAMPLES,
    TREES,
)
from ._support import open_output, progress, reporting_errors

_PERCENTAGES = {
    "brackets_p": "Labelled precision",
    "brackets_r": "Labelled recall",
    "brackets_f": "Labelled F1",
    "unlabelled_p": "Unlabelled precision",
    "unlabelled_r": "Unlabelled recall",
    "unlabelled_f": "Unlabelled F1",
    "exact_match": "Exact match",
    "rnng_tag_acc": "Tagging",
    "functions_f": "Function tags, F1",
    "traces_f": "Traces, F1",
    "antecedents_f": "With antecedents, F1",
}
_TABLES = {
    "brackets": "Label",
    "functions": "Function",
    "traces": "Trace",
    "antecedents": "Antecedent",
}


@reporting_errors()
def evaluate(
    gold: str = TREES,
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    as_json: bool = typer.Option(False, "--json", help="Write every score as JSON."),
    inference: str | None = INFERENCE,
    samples: int | None = SAMPLES,
    preset: str = PRESET,
    encoding: str = ENCODING,
    ignore_label: list[str] = typer.Option([], help="A label to leave out, such as NML."),
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
    gpu_id: int = GPU_ID,
    language_model: str | None = LANGUAGE_MODEL,
) -> None:
    """Parse the gold words, and score the trees as EVALB does."""
    from ..pipeline.corpus import make_example, read_any_trees
    from ..pipeline.language_check import check_language
    from ..pipeline.scorer import make_scorer, scorer_settings

    with open_output(output, [gold]) as file:
        trees = list(read_any_trees(gold, preset=preset, encoding=encoding))
        nlp = load_pipeline(
            model,
            gpu_id,
            language,
            inference=inference,
            samples=samples,
            language_model=language_model,
        )
        check_language(nlp, (" ".join(tree.words) for tree in trees), any_language)
        _, parser = find_parser(nlp)
        examples = [
            # The words' function tags are no part of the tags that are scored.
            make_example(nlp.vocab, replace(tree, word_functions=()).as_written())
            for tree in trees
        ]
        nlp("Loading the weights is not timed.")
        started_at = time.perf_counter()
        docs = nlp.pipe(example.predicted for example in examples)
        for example, doc in zip(examples, progress(docs, unit="trees", total=len(trees))):
            example.predicted = doc
        words = sum(len(tree.words) for tree in trees)
        speed = words / (time.perf_counter() - started_at)

        settings = scorer_settings(nlp)
        settings["ignore_labels"] = [*settings.get("ignore_labels", ()), *ignore_label]
        scores = {
            "sentences": len(trees),
            "words": words,
            "inference": parser.search_settings.inference,
        }
        scores |= make_scorer(**settings)(examples) | {"words_per_second": speed}
        print(json.dumps(scores, indent=2) if as_json else "\n".join(_report(scores)), file=file)


def _report(scores: dict[str, Any]) -> Iterator[str]:
    yield f"{scores['sentences']:,} sentences, {scores['words']:,} words, {scores['inference']}\n"
    for key, name in _PERCENTAGES.items():
        if scores[key] is not None:
            yield f"{name:<22}{100 * scores[key]:>9.2f}"
    if scores["perplexity"] is not None:
        yield f"{'Perplexity':<22}{scores['perplexity']:>9.1f}"
    if "lm_perplexity" in scores and not math.isclose(
        scores["lm_perplexity"], scores["perplexity"]
    ):
        yield f"{'  language model alone':<22}{scores['lm_perplexity']:>9.1f}"
    yield f"{'Words per second':<22}{scores['words_per_second']:>9,.0f}"
    for kind, title in _TABLES.items():
        if rows := scores[f"{kind}_per_type"]:
            yield f"\n{title:<14}{'Gold':>8}{'P':>8}{'R':>8}{'F1':>8}"
            for name, row in sorted(rows.items(), key=lambda pair: -pair[1]["gold"]):
                cells = "".join(f"{100 * row[key]:>8.2f}" for key in "prf")
                yield f"{name:<14}{row['gold']:>8}{cells}"
