"""The trees of whatever a command is given: a treebank, stored Docs, or a text to parse."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, starmap, tee
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language

from ..doc.texts import make_doc
from ..doc.views import views_of
from ..errors import InputError
from ..io.archives import is_collection
from ..io.atomic import is_stream
from ..io.corpus import Reader, TextFile, has_document_name, is_readable
from ..io.formats import peek_format
from ..io.sources import (
    Source,
    find_sources,
    has_treebank_name,
    is_archive,
    is_documentation,
    shown,
    warn_of_left_out,
)
from ..trees.parses import Parse
from ..trees.reading.report import Report
from ..trees.treebank import read_sources
from .corpus import is_stored, stored_parses
from .language_check import check_language

_FIRST_LINES = 100
_NESTS_BRACKETS = re.compile(r"\(\s*[^\s()]*\s*\(\s*[^\s()]+[\s(]")
#: Trees open a bracket for most of what stands between two spaces, and prose for hardly any.
_LEAST_BRACKETS = 0.25
_ADVICE = "To read a text, name it. If only the folder's trees are meant, add --trees."


class Document(NamedTuple):
    """A file, or a row or record of one. Use up its trees before asking for the next."""

    file: str
    parses: Iterator[Parse]
    #: Of a row or a record: its id, and a row's other cells.
    id: str | int | None = None
    columns: dict[str, Any] | None = None


@dataclass
class Inputs:
    """Reads a command's sources. The pipeline of `load` parses their texts, if there are any."""

    load: Callable[[], Language]
    reader: Reader
    is_treebank: bool
    preset: str
    any_language: bool
    #: Whether each document gets a result. A folder's texts are then read beside its trees, and a
    #: text that can be read only in part is left out.
    each_counts: bool = False

    def documents(self, source: str) -> Iterator[Document]:
        """Yield the treebank files of `source`, or else its texts. Warn of what is left out."""
        path, report, is_treebank = Path(source), Report(), self.is_treebank
        if is_stored(path):
            yield from starmap(Document, stored_parses(path))
            return
        is_piped, has_many = source == "-" or is_stream(path), is_collection(path)
        found: set[str] = set()
        others: list[str] = []
        may_have_trees = is_treebank or has_many or not has_document_name(source)
        files = find_sources(source, encoding=self.reader.encoding, select=None, left_out=others)
        for name, lines in files if may_have_trees else ():
            is_named = is_treebank or bool(has_treebank_name(name))
            try:
                start = list(islice(lines, _FIRST_LINES))
            except InputError:
                if is_named or is_piped:
                    raise
                start = []  # The reader of texts will name the cause.
            lines = chain(start, lines)
            if is_named or _shows_trees(start):
                trees = read_sources([Source(name, lines)], preset=self.preset, report=report)
                if first := list(islice(trees, 1)):
                    found.add(name)
                    yield Document(name, map(Parse, chain(first, trees)))
                    continue
                is_treebank |= not has_many
            elif is_piped:
                checked = check_language(self.load(), lines, self.any_language)
                yield from self._parsed(self.reader.plain(name, checked))
                return
            others.append(Path(name).name)
        if not is_treebank and (not found or (self.each_counts and has_many)):
            yield from self._texts(source, found)
        elif has_many:
            is_missed, advice = (is_archive, "") if is_treebank else (bool, _ADVICE)
            warn_of_left_out(source, others, is_missed, advice)
        if not found and not self.reader.faults:
            raise InputError(f"No trees found in {shown(source)}.")

    def _texts(self, source: str, found: set[str]) -> Iterator[Document]:
        """Parse the files that are not among those `found` already, and add them to those."""
        reader, treebanks = self.reader, {Path(name).name for name in found}
        with warnings.catch_warnings(action="ignore"):  # The second reading warns.
            # The language is that of all the texts together, and not of one short essay.
            files = replace(reader).files(source, [], _is_text)
            whole = (text.text for file in files if file.name not in found for text in file.texts)
            if start := list(islice(whole, 1)):
                check_language(self.load(), chain(start, whole), self.any_language)
        others: list[str] = []
        for file in reader.files(source, others, _is_text):
            if file.name in found:
                continue
            faults = reader.faults
            texts = list(file.texts if self.each_counts else islice(file.texts, 1))
            if reader.faults == faults or (texts and (file.has_records or not self.each_counts)):
                if texts or not file.has_records:
                    found.add(file.name)
                yield from self._parsed(file._replace(texts=chain(texts, file.texts)))
        reader.warn_of_others(source, [name for name in others if name not in treebanks])

    def _parsed(self, file: TextFile) -> Iterator[Document]:
        nlp, (texts, to_parse) = self.load(), tee(file.texts)
        docs = nlp.pipe(make_doc(nlp, text.text) for text in to_parse)
        parses = ((text, [view.parse for view in views_of(doc)]) for text, doc in zip(texts, docs))
        if file.has_records:
            for text, row in parses:
                yield Document(file.name, iter(row), text.id, text.columns)
        else:
            yield Document(file.name, (parse for _, paragraph in parses for parse in paragraph))


def _is_text(name: str) -> bool:
    return is_readable(name) and not is_documentation(name)


def _shows_trees(lines: list[str]) -> bool:
    """Whether a file that starts with these lines is a treebank, and no text to parse."""
    text = "".join(lines)
    is_dense = text.count("(") > _LEAST_BRACKETS * len(text.split())
    return bool(peek_format(iter(lines))[0] or (is_dense and _NESTS_BRACKETS.search(text)))
