"""The syntax of bracketed trees. Labels and words come out exactly as they are written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...errors import InputError
from ..labels import ROOT_WRAPPERS
from ..tree import Phrase, Tree

# Only ASCII whitespace ends a word: treebanks hold words with no-break and hair spaces inside.
TOKEN = re.compile(r"[()]|[^\s()]+(?:[^\S \t\r\n\f\v]+[^\s()]+)*")
# `*x*` starts the lines of the copyright banner in parts of the Penn Treebank.
_COMMENT_MARKS = ("#", "%%", "*x*")
_UNCLOSED = "unbalanced bracket: the tree that starts here is still open"


def parse_brackets(lines: Iterable[str], name: str) -> Iterator[Tree]:
    """Yield the uncleaned trees of the file `name`. A bare root has the label `""`."""
    words: list[str] = []
    tags: list[str] = []
    phrases: list[Phrase] = []
    path: list[int] = []
    # What follows the latest "(", until the next bracket shows it to be a leaf or a phrase.
    pending: list[str] | None = None
    start_line = margin = 0
    after_gap = True

    def error(line_number: int, cause: str) -> InputError:
        return InputError(f"{name}, line {line_number}: {cause}")

    def malformed(cause: str) -> InputError:
        return error(number, f"{cause}, in the tree that starts on line {start_line}")

    for number, line in enumerate(lines, 1):
        tokens = TOKEN.findall(line)
        if not tokens or (pending is None and tokens[0].startswith(_COMMENT_MARKS)):
            after_gap = True
            continue
        if pending is None and not path and tokens[0] == "(":
            # After one ")" too many, the indented rest of a tree looks like further trees.
            indent = line.index("(")
            if after_gap or indent <= margin:
                start_line, margin = number, indent
        elif words and _repeats_root(tokens, phrases[0].label) and line.index("(") <= margin:
            raise error(start_line, f"{_UNCLOSED} when line {number} starts another")
        after_gap = False
        for token in tokens:
            if token == "(":
                if pending is not None:
                    if len(pending) > 1:
                        raise malformed(_mixed(pending[0], pending[1]))
                    label = pending[0] if pending else ""
                    path.append(len(phrases))
                    phrases.append(Phrase(label, len(words), -1))
                pending = []
            elif token != ")":
                if pending is not None:
                    pending.append(token)
                elif path:
                    raise malformed(_mixed(phrases[path[-1]].label, token))
                else:
                    hint = ". The preset chinese skips SGML." if token[0] == "<" else ""
                    raise error(
                        number,
                        f"not a bracketed treebank: expected '(' but found {token[:40]!r}{hint}",
                    )
            else:
                if pending is not None:
                    if len(pending) != 2:
                        leaf = " ".join(pending)[:60]
                        if not path:
                            raise error(number, f"not a bracketed treebank: ({leaf}) is no tree")
                        raise malformed(f"malformed leaf ({leaf}), expected (TAG word)")
                    tags.append(pending[0])
                    words.append(pending[1])
                    pending = None
                elif path:
                    index = path.pop()
                    label, start, _ = phrases[index]
                    phrases[index] = Phrase(label, start, len(words))
                else:
                    raise error(
                        start_line or number,
                        "unbalanced bracket: the tree that starts here has one ')' too many, "
                        f"found on line {number}",
                    )
                if not path:
                    yield Tree(tuple(words), tuple(tags), tuple(phrases))
                    words, tags, phrases = [], [], []
    if path or pending is not None:
        raise error(start_line, f"{_UNCLOSED} at the end of the file")


def _repeats_root(tokens: list[str], root: str) -> bool:
    return root in ROOT_WRAPPERS and tokens[:2] == ["(", root or "("]


def _mixed(label: str, word: str) -> str:
    return (
        f"the phrase ({label} ...) mixes subtrees with the bare word {word[:40]!r}: "
        "a tag or a bracket is missing"
    )
