"""Trees as SVG, as LaTeX, and as the steps that build them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import svgling.core
import svgling.figure

from ...doc.queries.arguments import AnyTrees, parses_of
from ...errors import InputError
from ...io.texts import printable
from ...trees.annotation.notation import FullTree, full_tree
from ...trees.parses import Parse
from ...trees.transitions.steps import steps
from ...trees.tree import Tree
from .layout import lay_out

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def draw(
    phrase: AnyTrees, *, attention: bool = False, functions: bool = False, traces: bool = False
) -> svgling.core.TreeLayout | Pictures:
    """A picture that shows itself in a notebook, and has `saveas("tree.svg")`.

    attention: write the weights on the edges, and mark the path to the head.
    functions: show the function tags, as in `NP-SBJ`.
    traces: show the empty elements and their indices.
    """
    pictures = []
    for parse in _parses(phrase):
        if attention and parse.attention is None and not parse.is_fallback:
            raise InputError(
                'These trees have no attention. Parse with the setting "attention": true.'
            )
        shown = in_notation(parse, functions, traces)
        pictures.append(lay_out(shown, parse.attention if attention else None))
    return pictures[0] if len(pictures) == 1 else Pictures(*pictures)


def to_latex(phrase: AnyTrees, *, functions: bool = False, traces: bool = False) -> str:
    """A `forest` environment for each tree, for the LaTeX package of that name.

    functions: show the function tags, as in `NP-SBJ`.
    traces: show the empty elements and their indices.
    """
    return "\n\n".join(forest(in_notation(own, functions, traces).tree) for own in _parses(phrase))


def trace(phrase: AnyTrees, *, generative: bool = False) -> str:
    """A table of the stack, the words and the action at each step, with SHIFT or with GEN."""
    header = "Stack", "Generated" if generative else "Buffer", "Action"
    tables = ([header, *steps(own.tree, generative=generative)] for own in _parses(phrase))
    return "\n\n".join(map(_aligned, tables))


class Pictures(svgling.figure.RowByRow):
    """Several trees, one below the other."""

    def saveas(self, filename: str | Path, **options: Any) -> None:
        self.get_svg().saveas(filename, **options)


def _parses(given: AnyTrees) -> list[Parse]:
    if parses := [parse for parse, _ in parses_of(given)]:
        return parses
    raise InputError("There is no tree to show.")


def in_notation(parse: Parse, functions: bool, traces: bool) -> FullTree:
    """The tree with as much of the treebank's notation as is asked for."""
    tree = parse.tree
    for name, is_lacking in [
        ("function tags", functions and tree.functions is None),
        ("traces", traces and tree.empties is None),
    ]:
        if is_lacking and not parse.is_fallback:
            raise InputError(f"These trees have no {name}. Parse with a model that has them.")
    empties = tree.empties or () if traces else ()
    if not functions:
        empties = tuple(own._replace(functions=()) for own in empties)
    return full_tree(
        replace(tree, functions=tree.functions if functions else None, empties=empties)
    )


def forest(tree: Tree) -> str:
    parts = []
    for node in tree.walk():
        if node is None:
            parts.append("]")
        elif not node.is_word:
            parts.append(f" [{_latex(tree.label_of(node))}")
        else:
            word, tag = f" [{_latex(tree.words[node.number])}]", tree.label_of(node)
            parts.append(f" [{_latex(tag)}{word}]" if tag else word)
    return f"\\begin{{forest}}\n{''.join(parts)[1:]}\n\\end{{forest}}"


def _aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("   ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _latex(text: str) -> str:
    # The braces keep forest from reading commas, equals signs and square brackets.
    return f"{{{printable(text).translate(_LATEX)}}}"
