"""`spacy rnng dependencies`: trees to CoNLL-U."""

from collections.abc import Iterable
from pathlib import Path

import typer
from spacy.tokens import Doc

from ..pipeline.loading import find_parser, load_pipeline
from ..trees.dependencies.conversion import Rules
from ..trees.parses import Parse
from ._options import ENCODING, MODEL, OUTPUT, PRESET, TREES
from ._support import open_output, progress, reporting_errors


@reporting_errors()
def dependencies(
    trees: str = TREES,
    rules: Rules = typer.Option(Rules.stanford, help="Which heads. Only attention needs a model."),
    model: str | None = MODEL,
    output: Path | None = OUTPUT,
    preset: str = PRESET,
    encoding: str = ENCODING,
) -> None:
    """Convert trees to dependencies, in CoNLL-U."""
    from ..doc.dependencies import choose_rules
    from ..doc.export import to_conllu
    from ..doc.records import doc_from_words, write_parses
    from ..pipeline.corpus import read_any_trees
    from ..search.fixed_trees import attend

    nlp = load_pipeline(model, attention=rules is Rules.attention)
    choose_rules(rules, nlp.vocab.lang)
    given = progress(read_any_trees(trees, preset=preset, encoding=encoding), unit="trees")
    parses: Iterable[Parse] = map(Parse, given)
    if rules is Rules.attention:
        parses = attend(find_parser(nlp)[1].networks()[1], given)

    def as_doc(parse: Parse) -> Doc:
        doc = doc_from_words(nlp.vocab, parse.tree.words)
        write_parses(doc, [(range(len(doc)), parse)])
        return doc

    with open_output(output, [trees]) as file:
        file.writelines(f"{line}\n" for line in to_conllu(map(as_doc, parses), rules))
