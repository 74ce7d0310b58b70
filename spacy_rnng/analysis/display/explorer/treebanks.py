"""The page's treebank: a tree as its line in the download, and a file that the user opens."""

from __future__ import annotations

import warnings
from dataclasses import replace
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ....errors import InputError, InputWarning
from ....trees.annotation.notation import full_tree
from ....trees.heads import with_head_marks
from ....trees.tree import Tree
from ....trees.treebank import read_treebank

#: The list lives in the browser's storage, which holds about 5 MB.
MAX_TREES, MAX_BYTES = 2000, 2_000_000


def to_brackets(tree: Tree) -> str:
    """Return the tree on one line, with its function tags, its traces and any heads."""
    shown, origins = full_tree(tree.as_written())
    if tree.heads:
        places = [node.number for node in origins if node.is_word]
        heads = [phrase.start for phrase in shown.phrases]  # For the phrases without a word.
        for node, origin in origins.items():
            if not node.is_word:
                heads[node.number] = places[tree.heads[origin.number]]
        shown = with_head_marks(replace(shown, heads=tuple(heads)))
    return shown.to_brackets()


def read_file(name: str, data: bytes) -> dict[str, Any]:
    """Return each tree's words and brackets, and whatever the reader warns of."""
    with TemporaryDirectory() as folder, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", InputWarning)
        # The reader tells a compressed file by its name.
        path = Path(folder, "".join(["trees", *Path(name).suffixes[-2:]]))
        path.write_bytes(data)
        try:
            trees = list(islice(read_treebank(path), MAX_TREES + 1))
        except InputError as error:
            raise InputError(str(error).replace(str(path), name)) from None
    if len(trees) > MAX_TREES:
        raise InputError(f"{name} has more than the {MAX_TREES:,} trees that the list holds.")
    # The page parts words at spaces, so one inside a word is written as in brackets.
    words = ([word.replace(" ", "_") for word in tree.words] for tree in trees)
    return {
        "trees": [{"words": each, "brackets": to_brackets(t)} for each, t in zip(words, trees)],
        "warnings": [str(warning.message).replace(str(path), name) for warning in caught],
    }
