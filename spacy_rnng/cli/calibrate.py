"""`spacy rnng calibrate`: the setting that makes a model's confidences match gold trees."""

from pathlib import Path

from ..errors import InputError
from ..pipeline.loading import find_parser, load_pipeline, pipe_with
from ._options import ANY_LANGUAGE, ENCODING, GPU_ID, LANG, MODEL, OUTPUT, PRESET, SAMPLES, TREES
from ._support import open_output, progress, reporting_errors


@reporting_errors()
def calibrate(
    gold: str = TREES,
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    samples: int | None = SAMPLES,
    preset: str = PRESET,
    encoding: str = ENCODING,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Fit the `calibration` setting to dev trees, and give the expected calibration error."""
    import numpy as np

    from ..doc.records import doc_from_words
    from ..doc.views import views_of
    from ..pipeline.corpus import read_any_trees
    from ..pipeline.language_check import check_language
    from ..search.sampling.posterior import Calibration, calibration_error

    with open_output(output, [gold]) as file:
        trees = list(read_any_trees(gold, preset=preset, encoding=encoding))
        nlp = load_pipeline(model, gpu_id, language, inference="sampling", samples=samples)
        check_language(nlp, (" ".join(tree.words) for tree in trees), any_language)
        present = Calibration(*find_parser(nlp)[1].search_settings.calibration)
        docs = (doc_from_words(nlp.vocab, tree.words) for tree in trees)
        parsed = pipe_with(nlp, docs, calibration=Calibration())
        rows = [
            (confidence, phrase in tree.phrases)
            for tree, doc in zip(trees, progress(parsed, unit="trees", total=len(trees)))
            for view in views_of(doc)
            for phrase, confidence in zip(view.parse.tree.phrases, view.parse.confidence or ())
        ]
        if not rows:
            raise InputError("Every sentence is longer than the parser's max_length.")
        raw, is_right = np.array(rows).T
        print(f"{len(rows):,} phrases, {is_right.mean():.1%} of them right\n", file=file)
        print(f"{'':<10}{'calibration':<20}Expected error", file=file)
        fitted = Calibration.fit(raw, is_right)
        compared = {"None": Calibration(), "Present": present, "Fitted": fitted}
        for name, calibration in compared.items():
            error = calibration_error(calibration(raw), is_right)
            print(f"{name:<10}{list(calibration)!s:<20}{error:.4f}", file=file)
