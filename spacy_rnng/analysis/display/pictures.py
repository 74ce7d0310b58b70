"""Trees as pictures, as LaTeX, and as the steps that build them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from pathlib import Path

from svgwrite import Drawing

from ...doc.queries.arguments import AnyTrees, parses_of
from ...doc.queries.glossary import FUNCTIONS
from ...errors import InputError
from ...io.atomic import replacing
from ...trees.annotation.notation import FullTree, full_tree
from ...trees.labels import base_label, without_indices
from ...trees.parses import Parse
from ...trees.transitions.steps import steps
from . import typed
from .diagram import ROOT, SUBSCRIPTS, Node, fold, nodes_of
from .latex import forest
from .layout import lay_out
from .painting import paint, to_svg

FORMATS = ("svg", "png", "pdf", "tex")
_NO_ATTENTION = 'These trees have no attention. Parse with the setting "attention": true.'


class Picture:
    """One or more trees, each below the last. It shows itself in a notebook."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self._roots = roots

    def saveas(self, filename: str | Path) -> None:
        """Write the picture as SVG, PNG, PDF or LaTeX, whichever the file's name ends in."""
        data = self.to_bytes(format_of(filename))
        with replacing(Path(filename)) as file:
            file.write(data)

    def to_bytes(self, format: str) -> bytes:
        """Return the picture as a file in one of the `FORMATS`."""
        if format == "tex":
            return "\n".join(f"{forest(root)}\n" for root in self._roots).encode()
        if format == "svg":
            return self._repr_svg_().encode()
        paint(lay_out(self._roots), file := BytesIO(), format)
        return file.getvalue()

    def get_svg(self) -> Drawing:
        """Return the picture as an `svgwrite` drawing."""
        return to_svg(lay_out(self._roots))

    def _repr_svg_(self) -> str:
        return self.get_svg().tostring()


def format_of(filename: str | Path) -> str:
    """Return the one of the `FORMATS` that a file's name asks for. With no ending, it is SVG."""
    format = Path(filename).suffix.lower()[1:] or "svg"
    if format not in FORMATS:
        raise InputError(
            f"A picture's name must end in .svg, .png, .pdf or .tex, unlike {filename}."
        )
    return format


def draw(
    phrase: AnyTrees,
    *,
    attention: bool = False,
    functions: bool = False,
    traces: bool = False,
    fold: str | Iterable[str] = (),
    arrows: bool = True,
) -> Picture:
    """Return a picture that shows itself in a notebook, and has `saveas("tree.svg")`.

    The file's name may also end in `.png`, `.pdf` or `.tex`. A string in square brackets is drawn
    as it is typed.

    attention: write the weights on the edges, and mark the path to the head.
    functions: show the function tags, as in `NP-SBJ`.
    traces: show the empty elements and their indices.
    fold: labels, or phrases' words. Each such phrase becomes a triangle.
    arrows: join each trace that is shown to its antecedent.
    """
    roots = diagrams(phrase, attention=attention, functions=functions, traces=traces)
    return Picture(for_handout(roots, fold, arrows))


def to_latex(
    phrase: AnyTrees,
    *,
    functions: bool = False,
    traces: bool = False,
    fold: str | Iterable[str] = (),
    arrows: bool = True,
) -> str:
    """Return a `forest` environment for each tree, for `\\usepackage[linguistics]{forest}`.

    The arguments are those of `draw`.
    """
    picture = draw(phrase, functions=functions, traces=traces, fold=fold, arrows=arrows)
    return picture.to_bytes("tex").decode().rstrip()


def trace(phrase: AnyTrees, *, generative: bool = False) -> str:
    """Return a table of the stack, the words and the action at each step, with SHIFT or GEN."""
    header = "Stack", "Generated" if generative else "Buffer", "Action"
    trees = (parse.tree for parse, _ in _parses(phrase))
    return "\n\n".join(_aligned([header, *steps(tree, generative=generative)]) for tree in trees)


def in_notation(parse: Parse, functions: bool, traces: bool, *, is_typed: bool = False) -> FullTree:
    """Return the tree with as much of the treebank's notation as is asked for.

    is_typed: a user wrote the tree. Then the `bar` of `N-bar` is part of its label, and only the
        Penn Treebank's function tags count as such.
    """
    tree = parse.tree.as_written()
    for name, is_lacking in [
        ("function tags", functions and tree.functions is None),
        ("traces", traces and tree.empties is None),
    ]:
        if is_lacking and not parse.is_fallback:
            raise InputError(f"These trees have no {name}. Parse with a model that has them.")

    def shown(tags: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(tag for tag in tags if functions or (is_typed and tag not in FUNCTIONS))

    empties = [node._replace(functions=shown(node.functions)) for node in tree.empties or ()]
    tags = tuple(map(shown, tree.functions or ()))
    return full_tree(replace(tree, functions=tags, empties=tuple(empties) if traces else ()))


def diagrams(given: AnyTrees, **shown: bool) -> list[Node]:
    """Return the root of each tree's diagram. `shown` has the options of `diagram`."""
    if not (isinstance(given, str) and typed.is_typed(given)):
        return [diagram(parse, is_typed=not lang, **shown) for parse, lang in _parses(given)]
    if shown["attention"]:
        raise InputError(_NO_ATTENTION)
    return typed.read_typed(given)


def diagram(
    parse: Parse, *, attention: bool, functions: bool, traces: bool, is_typed: bool = False
) -> Node:
    """Return the root of one tree's diagram. The options are as in `draw` and `in_notation`."""
    if attention and parse.attention is None and not parse.is_fallback:
        raise InputError(_NO_ATTENTION)
    shown = in_notation(parse, functions, traces, is_typed=is_typed)
    return nodes_of(shown, parse.attention if attention else None)[ROOT]


def for_handout(roots: list[Node], folded: str | Iterable[str], arrows: bool) -> list[Node]:
    """Return the diagrams, with triangles for the phrases that `folded` names, as in `draw`."""
    phrases = [node for root in roots for node, _ in root.walk() if node.kind == "phrase"]
    chosen: set[Node] = set()
    for name in [folded] if isinstance(folded, str) else folded:
        if not (found := {node for node in phrases if "".join(name.split()) in _names(node)}):
            raise InputError(f"No phrase has the label or the words {name!r}, so none is folded.")
        chosen |= found
    for root in roots:
        fold(root, chosen, arrows=arrows)
    return roots


def _names(phrase: Node) -> set[str]:
    """Return a phrase's label, whole and in part, and its spoken words without their spaces."""
    words = "".join(leaf.text for leaf in phrase.leaves() if leaf.kind != "empty")
    label = phrase.text.rstrip("".join(SUBSCRIPTS.values()))
    return {phrase.text, without_indices(label), base_label(label), words.replace(" ", "")}


def _parses(given: AnyTrees) -> list[tuple[Parse, str]]:
    if parses := list(parses_of(given)):
        return parses
    raise InputError("There is no tree to show.")


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
