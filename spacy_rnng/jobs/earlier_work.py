"""Whether work that a job finished under earlier rules for tokens and sentences still holds."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ..doc.records import read_trees
from ..pipeline.loading import find_parser
from ..pipeline.outline import Outline
from ..trees.tree import unescape

#: Raise it with any change to where tokens or sentences end. Stored jobs hold it, from 2 on.
SENTENCE_RULES = 3
_LEAF = re.compile(r"\((?!-NONE- )[^\s()]+ ([^\s()]+)\)")
_CONLLU_TREE = "# constituency = "


def sentences_in(content: bytes, output_format: str) -> list[Sequence[str]] | None:
    """Return each sentence's words, or `None` for a table, which does not list them."""
    if output_format == "spacy":
        docs = DocBin().from_bytes(content).get_docs(Vocab())
        return [tree.words for doc in docs for tree in read_trees(doc)]
    lines = content.decode().split("\n")[:-1]
    if output_format == "jsonl":
        return [json.loads(line)["words"] for line in lines]
    if output_format == "conllu":
        lines = [line for line in lines if line.startswith(_CONLLU_TREE)]
    elif output_format not in ("brackets", "full"):
        return None
    return [list(map(unescape, _LEAF.findall(line))) for line in lines]


def has_todays_sentences(
    nlp: Language, docs: Iterable[Doc], stored: Iterable[Sequence[str]]
) -> bool:
    """Whether the models would now be given just the `stored` sentences of these unparsed Docs."""
    parser, today = find_parser(nlp)[1], []
    for doc in docs:
        outline = Outline(doc, parser.line_breaks, parser.span_keys, parser.max_length)
        if outline.too_long:
            return False
        parts = (part for parts in outline.parts for part in parts)
        today += [[outline.layout.words[token] for token in part] for part in parts]
    return today == list(map(list, stored))
