"""`spacy rnng draw`: trees or sentences as a picture, or as LaTeX."""

import os
import re
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from ..errors import InputError
from ._options import ANY_LANGUAGE, ENCODING, LANG, MODEL, PRESET
from ._support import is_standard_stream, open_binary, refuse_overwriting, reporting_errors

if TYPE_CHECKING:
    from ..trees.parses import Parse

#: One picture holds them all, each below the last.
MAX_TREES, MAX_CHARACTERS = 100, 1_000_000
_TOO_MUCH = f"A picture holds at most {MAX_TREES} trees. Put those that you want in a file."
#: Brackets that nest, or one pair around everything. `(1) Birds sing.` is a sentence.
_TREE = re.compile(r"\s*([(\[][^()\[\]]*[(\[]|[(\[].*[)\]]\s*$)", re.DOTALL)
#: It ends in ASCII, unlike a sentence without spaces that has a slash or a decimal point.
_FILE_NAME = re.compile(r"[^\s(\[]*(/[\w.-]*|\.\w+)", re.ASCII)


class Format(Enum):
    svg = "svg"
    png = "png"
    pdf = "pdf"
    tex = "tex"


@reporting_errors()
def draw(
    source: str = typer.Argument(
        ..., help="A sentence, a tree in round or square brackets, a file of either, or -."
    ),
    output: Path | None = typer.Option(
        None, "--output", "-o", help="A .svg, .png, .pdf or .tex file. Default: standard output."
    ),
    format: Format | None = typer.Option(None, help="Default: the output's ending, or svg."),
    fold: list[str] | None = typer.Option(
        None, help="A label, or a phrase's words, to put under a triangle. Repeat it for more."
    ),
    functions: bool | None = typer.Option(None, help="Show function tags. Default: if given."),
    traces: bool | None = typer.Option(None, help="Show empty elements. Default: if given."),
    arrows: bool = typer.Option(True, help="Join each trace to its antecedent."),
    attention: bool = typer.Option(False, help="Show a parse's attention weights."),
    is_text: bool = typer.Option(False, "--text", help="Parse the input, even if it has brackets."),
    model: str | None = MODEL,
    preset: str = PRESET,
    encoding: str = ENCODING,
    language: str | None = LANG,
    any_language: bool = ANY_LANGUAGE,
) -> None:
    """Draw trees, or the parses of sentences, as SVG, PNG, PDF or LaTeX."""
    from ..analysis.display import pictures
    from ..analysis.display.typed import COMMENT, is_typed
    from ..io.atomic import check_writable
    from ..io.formats import peek_format
    from ..io.sources import Source
    from ..trees.parses import Parse
    from ..trees.reading.single_tree import read_given
    from ..trees.treebank import read_sources

    output = None if is_standard_stream(output) else output
    chosen = format.value if format else pictures.format_of(output or "")
    if output:
        refuse_overwriting(output, [source])
        check_writable(output)
    text = _read(source, encoding)
    has_brackets = bool(_TREE.match(COMMENT.sub("", text)))
    lines = text.splitlines(keepends=True)
    are_trees = not is_text and (has_brackets or bool(peek_format(iter(lines))[0]))
    shown = {
        "attention": attention,
        "functions": are_trees if functions is None else functions,
        "traces": are_trees if traces is None else traces,
    }
    if not are_trees:
        parses = _parse(lines, model, language, attention, any_language)
        roots = [pictures.diagram(parse, **shown) for parse in parses]
    elif is_typed(text):
        roots = pictures.diagrams(text, **shown)
    else:
        of_file = read_sources([Source(source, iter(lines))], preset=preset)
        trees = read_given(text) if has_brackets and preset == "penn" else of_file
        first = islice(trees, MAX_TREES + 1)
        roots = [pictures.diagram(Parse(tree), is_typed=True, **shown) for tree in first]
    if not 0 < len(roots) <= MAX_TREES:
        raise InputError(_TOO_MUCH if roots else "There is no tree to show.")
    picture = pictures.Picture(pictures.for_handout(roots, fold or (), arrows))
    data = picture.to_bytes(chosen)
    with open_binary(output) as file:
        file.write(data)


def _read(source: str, encoding: str) -> str:
    """Return the text of the file that `source` names, or else `source` itself."""
    from ..io.sources import find_sources

    if source != "-" and not os.path.exists(source):
        if _FILE_NAME.fullmatch(source):
            raise InputError(f"{source}: No such file or directory.")
        return source
    parts, size = [], 0
    for _, lines in find_sources(source, encoding=encoding, select=None):
        for line in lines:
            parts.append(line)
            if (size := size + len(line)) > MAX_CHARACTERS:
                raise InputError(_TOO_MUCH)
        parts.append("\n\n")
    return "".join(parts)


def _parse(
    lines: list[str], model: str | None, language: str | None, attention: bool, any_language: bool
) -> "list[Parse]":
    """Return the parses of the text's sentences, or of just too many of them."""
    from ..doc.texts import read_docs
    from ..doc.views import views_of
    from ..pipeline.language_check import check_language
    from ..pipeline.loading import load_pipeline

    nlp = load_pipeline(model, language=language, attention=attention or None)
    docs = nlp.pipe(read_docs(nlp, check_language(nlp, lines, any_language)), batch_size=MAX_TREES)
    return list(islice((view.parse for doc in docs for view in views_of(doc)), MAX_TREES + 1))
