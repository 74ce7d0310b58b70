"""`spacy rnng finetune`: a model that gives the trees of a small treebank."""

import re
import warnings
from itertools import islice
from pathlib import Path

import typer

from ..errors import IncompleteWarning, InputError
from ._options import ANY_LANGUAGE, ENCODING, EXISTING, GPU_ID, LANG, MODEL, PRESET, Existing
from ._support import progress, reporting_errors
from .package import check_output

#: More trees than this are better served by a run with a dev set, which can also resume.
MAX_TREES = 2000
_MAX_SENTENCES = 5000


@reporting_errors()
def finetune(
    treebank: str = typer.Argument(..., help="The trees to learn, such as the page's download."),
    output: Path = typer.Option(..., "--output", "-o", help="The folder for the new model."),
    model: str | None = MODEL,
    text: str | None = typer.Option(
        None, help="Plain text whose parses are to stay as they are. Default: generated sentences."
    ),
    rounds: int = typer.Option(40, min=1, help="How often to train and parse the trees, at most."),
    seed: int = typer.Option(0, min=0, help="The random seed."),
    preset: str = PRESET,
    encoding: str = ENCODING,
    existing: Existing = EXISTING,
    gpu_id: int = GPU_ID,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Teach a model a few corrected trees, and keep its other parses as they are."""
    from ..doc.texts import read_docs
    from ..doc.views import views_of
    from ..io.sources import find_sources
    from ..pipeline.language_check import check_language
    from ..pipeline.loading import BUNDLED, DEFAULT_LANGUAGE, load_pipeline, named_model, pipe_with
    from ..pipeline.manifest import MANIFEST, Manifest
    from ..training.finetuning import FineTuning, missed
    from ..training.outputs import save_pipeline
    from ..training.packaging import write_model
    from ..trees.treebank import read_treebank

    source = named_model(model, language or DEFAULT_LANGUAGE)
    check_output(output, output / (MANIFEST if source else "config.cfg"), existing)
    trees = list(islice(read_treebank(treebank, preset=preset, encoding=encoding), MAX_TREES + 1))
    if len(trees) > MAX_TREES:
        raise InputError(f"For over {MAX_TREES:,} trees, train with configs/finetune.cfg.")

    nlp = load_pipeline(model, gpu_id, language)
    check_language(nlp, (" ".join(tree.words) for tree in trees), any_language)
    files = find_sources(text, encoding=encoding, select=None) if text else ()
    docs = (doc for _, lines in files for doc in read_docs(nlp, lines))
    parsed = pipe_with(nlp, docs, inference="greedy", attention=False)
    found = (view.parse for doc in parsed for view in views_of(doc))
    sentences = islice((p.tree.words for p in found if not p.is_fallback), _MAX_SENTENCES)
    tuning = FineTuning(nlp, model or BUNDLED, trees, list(sentences), seed)
    before = sum(tree not in tuning.missed for tree in trees)
    for _ in progress(tuning.rounds(rounds), unit="rounds", always=True):
        pass
    agreement, count = tuning.agreement()

    if source:
        name = re.sub(r"\W", "_", output.resolve().name)
        about = f"{source.name}, fine-tuned on {Path(treebank).name}"
        draft = Manifest(output, name, source.languages, about, source.license)
        write_model(nlp, draft, borrow=None, base_model=None)
    else:
        save_pipeline(nlp, output)
    # The weights are rounded as they are saved, so it is the saved model that counts.
    left = missed(load_pipeline(str(output.resolve()), gpu_id, language), trees)
    after = len(trees) - len(left)
    typer.echo(f"{output} gives {after} of the {len(trees)} trees. Before, it was {before}.")
    if count:
        typer.echo(f"In {count} other sentences, {agreement:.1%} of the phrases stay as they were.")
    flag = f" --lang {language}" if language else ""
    typer.echo(f"Try it with `spacy rnng serve --model {output}{flag}`.")
    if left:
        examples = "".join(f"\n  {' '.join(tree.words)}" for tree in left[:10])
        message = f"Trees that it still misses: {len(left)}. Do they contradict others?{examples}"
        warnings.warn(message, IncompleteWarning, stacklevel=1)
