"""Reading treebanks: find the files, parse their brackets, clean the trees."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from ...errors import InputError
from ...io.sources import Source, find_sources
from ..tree import Tree
from .brackets import parse_brackets
from .cleaning import clean_tree
from .presets import Preset, get_preset


def read_treebank(
    paths: Sequence[str | Path],
    *,
    preset: str = "penn",
    encoding: str = "utf-8",
    keep_function_tags: bool = False,
    select: Callable[[str], bool] | None = None,
) -> Iterator[Tree]:
    """Stream cleaned trees, each with exactly one root phrase.

    paths: files, `.gz` files, folders, tar or zip archives, or `-` for standard input.
    preset: a key of `presets.PRESETS`.
    keep_function_tags: read `NP-SBJ-1` as `NP-SBJ` instead of `NP`.
    select: decides from its base name whether a file is read, be it one of `paths` or inside
        one. Without it, folders and archives give every file that looks like a treebank.

    Faulty input raises `InputError` when the reading reaches it, and so does finding no tree.
    """
    if isinstance(paths, (str, Path)):
        paths = [paths]
    sources = (s for path in paths for s in find_sources(path, encoding=encoding, select=select))
    found = False
    for tree in read_sources(sources, preset=preset, keep_function_tags=keep_function_tags):
        found = True
        yield tree
    if not found:
        where = ", ".join(map(str, paths[:5])) + (", ..." if len(paths) > 5 else "")
        among = "the selected files of " if select else ""
        raise InputError(f"No trees found in {among}{where or 'an empty list of paths'}.")


def read_sources(
    sources: Iterable[Source], *, preset: str, keep_function_tags: bool = False
) -> Iterator[Tree]:
    """The cleaned trees of files that `find_sources` has found."""
    rules = get_preset(preset)
    for name, lines in sources:
        for written in parse_brackets(_repaired(lines, rules), name):
            tree = clean_tree(written, rules, keep_function_tags=keep_function_tags)
            if tree is not None:
                yield tree


def _repaired(lines: Iterable[str], preset: Preset) -> Iterator[str]:
    for line in lines:
        for faulty, mended in preset.repairs:
            line = line.replace(faulty, mended)
        yield "\n" if preset.has_markup and line.lstrip().startswith("<") else line
