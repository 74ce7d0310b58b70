"""NeGra's export format, versions 3 and 4: a line for each word, and then one for each phrase."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ....errors import InputError
from .graphs import Graph

_PHRASE = re.compile(r"#([5-9]\d\d|\d{4,})")
_FIELD = re.compile(r"[^ \t\r\n]+")


def parse_export(lines: Iterable[str], name: str) -> Iterator[Graph]:
    graph: Graph | None = None
    is_table = False
    for number, line in enumerate(lines, 1):
        place = f"{name}, line {number}"
        fields = _fields(re.sub(r"(^|\s)%%.*", "", line))
        if not fields:
            continue
        if graph is not None:
            if fields[0] == "#BOS":
                raise graph.error(f"has no #EOS before line {number} starts another")
            if fields[0] == "#EOS":
                yield graph
                graph = None
            else:
                _add_node(graph, fields, place)
        elif fields[0] == "#BOS":
            graph = Graph(place)
        elif fields[0] in ("#BOT", "#EOT"):
            is_table = fields[0] == "#BOT"
        elif not is_table and fields[0] != "#FORMAT":
            raise InputError(f"{place}: expected #BOS but found {fields[0][:40]!r}")
    if graph is not None:
        raise graph.error("has no #EOS")


def _fields(line: str) -> list[str]:
    """Between tabs, a word may hold spaces."""
    tabbed = [field for own in line.split("\t") if (field := own.strip())]
    return tabbed if len(tabbed) >= 5 else _FIELD.findall(line)


def _add_node(graph: Graph, fields: list[str], place: str) -> None:
    # Secondary edges come in pairs, so only version 4's lemma makes the count even.
    if len(fields) % 2 == 0:
        del fields[1]
    if len(fields) < 5 or not fields[4].isdecimal():
        raise InputError(f"{place}: expected a word, tag, morphology, edge and parent's number")
    word, tag, _, edge, parent = fields[:5]
    if _PHRASE.fullmatch(word):
        if word in graph.categories:
            raise InputError(f"{place}: the sentence has a second phrase {word}")
        node, graph.categories[word] = word, tag
    else:
        node = str(len(graph.words))
        graph.words[node] = tag, word
    if int(parent):
        graph.edges[node] = f"#{parent}", edge
