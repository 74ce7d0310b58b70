"""`spacy rnng dependencies`: trees to CoNLL-U."""

from collections.abc import Iterable
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc

from ..errors import InputError
from ..pipeline.loading import find_parser, load_pipeline
from ..trees.dependencies.conversion import Rules
from ..trees.parses import Parse
from ..trees.tree import are_penn
from ._options import ANY_LANGUAGE, ENCODING, LANG, MODEL, OUTPUT, PRESET, TREES
from ._support import open_output, progress, reporting_errors


@reporting_errors()
def dependencies(
    trees: str = TREES,
    rules: Rules = typer.Option(Rules.stanford, help="Which heads. Only attention needs a model."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    preset: str = PRESET,
    encoding: str = ENCODING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Convert trees to dependencies, in CoNLL-U."""
    from ..doc.export import to_conllu
    from ..doc.records import doc_from_words, write_parses
    from ..pipeline.corpus import read_any_trees
    from ..pipeline.language_check import check_language
    from ..search.fixed_trees import attend

    given = list(read_any_trees(trees, preset=preset, encoding=encoding))
    parses: Iterable[Parse] = map(Parse, progress(given, unit="trees"))
    if rules is Rules.attention:
        nlp = load_pipeline(model, language=language, attention=True)
        check_language(nlp, (" ".join(tree.words) for tree in given), any_language)
        if (generative := find_parser(nlp)[1].networks()[1]) is None:
            raise InputError("Attention over given trees needs a generative model.")
        parses = attend(generative, progress(given, unit="trees"))
    elif are_penn(given):
        nlp = spacy.blank("en")
    else:
        raise InputError(
            f"The {rules} rules need the labels and tags of the English Penn Treebank, and {trees} "
            "has others. Use --rules attention, with a --model that was trained on its kind."
        )

    def as_doc(parse: Parse) -> Doc:
        doc = doc_from_words(nlp.vocab, parse.tree.words)
        write_parses(doc, [(range(len(doc)), parse)])
        return doc

    with open_output(output, [trees]) as file:
        file.writelines(f"{line}\n" for line in to_conllu(map(as_doc, parses), rules))
