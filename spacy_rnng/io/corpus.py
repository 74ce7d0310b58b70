"""The one reader of corpora: the texts of files, folders and archives, whatever their format."""

from __future__ import annotations

import io
import json
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import CountedWarning, IncompleteWarning, InputError
from . import documents, tables
from .archives import is_collection
from .sources import COMPRESSIONS, Opener, open_files, opened_lines, shown, warn_of_left_out
from .texts import numbered_texts

_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = (*tables.TEXT_SUFFIXES, *tables.EXCEL_SUFFIXES)
_MARKED_UP: dict[str, Callable[[str], Iterator[str]]] = {
    **dict.fromkeys([".html", ".htm", ".xhtml"], documents.html_paragraphs),
    **dict.fromkeys([".md", ".markdown"], documents.markdown_paragraphs),
    **dict.fromkeys([".srt", ".vtt", ".ass", ".ssa"], documents.subtitle_paragraphs),
}
_STRUCTURED = (*_JSON_LINES, *_TABLES, *_MARKED_UP, ".docx")
#: Formats that hold text but are not read, and how to get it.
_ADVICE = {
    ".cha": "Get a CHAT file's utterances as plain text with CLAN's `flo` or with pylangacq.",
    ".pdf": "Get a PDF's text with `pdftotext FILE.pdf`, and name the .txt file.",
    **dict.fromkeys([".doc", ".rtf", ".odt", ".pages"], "Save a document as .docx or .txt."),
    **dict.fromkeys([".xls", ".xlsb", ".ods", ".numbers"], "Save a table as .xlsx or .csv."),
    **dict.fromkeys([".ppt", ".pptx"], "Save the slides' outline as .txt."),
    **dict.fromkeys(
        [".epub", ".tex", ".rst"], "Get its text with `pandoc FILE -t plain -o FILE.txt`."
    ),
    **dict.fromkeys([".eaf", ".textgrid"], "Export the tier as a table with a column `text`."),
    ".json": "If each line is an object, name it .jsonl. `jq -c '.[]'` makes such lines of a list.",
}
_HAS_NO_TEXT = re.compile(r"~\$.*|.*\.(png|jpe?g|gif|svg|webp|tiff?|mp[34]|wav|flac|ogg)", re.I)
#: Bytes that could not be decoded are read as lone surrogates.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_IS_RULE = re.compile(r"[-=_*~][-=_*~ ]{2,}").fullmatch
#: Of a file's unreadable records, so many are named. All are counted.
_NAMED = 10
_UNREADABLE = "Records and files that could not be read"


class Text(NamedTuple):
    """A paragraph, a line, a record or a row."""

    id: str | int
    text: str
    #: A row's other cells, by their columns' names.
    columns: dict[str, Any] | None = None


class TextFile(NamedTuple):
    """One file of a corpus. Use up its texts before asking for the next."""

    name: str
    texts: Iterator[Text]
    #: Whether each text stands by itself, as a row does, and is no part of one document.
    has_records: bool


class _NoTextColumn(InputError):
    pass


def suffix_of(name: str) -> str:
    """Return the suffix that says a file's format, in lower case: `.csv` for `a.CSV.gz`."""
    path = Path(name.lower())
    return (path.with_suffix("") if path.suffix in COMPRESSIONS else path).suffix


def has_document_name(name: str) -> bool:
    """Whether the name is that of a format other than plain text, read or not."""
    return suffix_of(name) in (*_STRUCTURED, *_ADVICE)


def is_readable(name: str) -> bool:
    """Whether a folder's file of this name is read."""
    return suffix_of(name) in (".txt", *_STRUCTURED) and not _HAS_NO_TEXT.fullmatch(name)


def may_hold_text(name: str) -> bool:
    """Whether leaving the file out leaves a gap, as a picture or Word's lock file does not."""
    return not _HAS_NO_TEXT.fullmatch(name)


@dataclass
class Reader:
    """Reads texts, and warns of each record or file that it has to leave out."""

    encoding: str
    by_line: bool = False
    text_field: str = "text"
    id_field: str = "id"
    #: Whether a file is JSON Lines whatever its name.
    is_json: bool = False
    #: How many records and files it has left out as unreadable.
    faults: int = field(default=0, init=False)

    def read(self, sources: Sequence[str]) -> Iterator[Text]:
        """Yield the texts of all the sources. Among several files, a number follows its file."""
        has_text = False
        for source in sources:
            others: list[str] = []
            has_file = False
            names_file = len(sources) > 1 or is_collection(Path(source))
            for file in self.files(source, others, names_file=names_file):
                has_file = True
                for text in file.texts:
                    has_text = True
                    yield text
            self.warn_of_others(source, others)
            if not has_file:
                raise InputError(f"{source} holds no file in a format that can be read.")
        if self.faults and not has_text:
            raise InputError("No text could be read.")

    def files(
        self,
        source: str,
        others: list[str],
        select: Callable[[str], object] = is_readable,
        *,
        names_file: bool = False,
    ) -> Iterator[TextFile]:
        """Yield the file `source`, or those of a folder or an archive that are to be `select`ed.

        others: takes the names of the rest, and of a folder's tables that have no text.
        names_file: whether an id that is a line's or a row's number follows the file's name.
        """
        is_inside = is_collection(Path(source))

        def is_wanted(name: str) -> bool:
            if not (wanted := bool(select(name))):
                others.append(name)
            return wanted

        for name, opener in open_files(source, is_wanted):
            found = self._read(name, opener, f"{name}:" * names_file)
            texts = self._without_faults(name, found, others if is_inside else None)
            yield TextFile(name, texts, self._suffix(name) in (*_JSON_LINES, *_TABLES))

    def warn_of_others(
        self, source: str, names: list[str], is_missed: Callable[[str], object] = may_hold_text
    ) -> None:
        """Name the files of a folder or an archive that were not read, and say how to read them."""
        advice = dict.fromkeys(self._advice(name) for name in names if is_missed(name))
        warn_of_left_out(source, names, is_missed, " ".join(advice))

    def _suffix(self, name: str) -> str:
        return ".jsonl" if self.is_json else suffix_of(name)

    def _advice(self, name: str) -> str:
        if suffix_of(name) in _TABLES:
            return f"A table needs a column {self.text_field!r}, or --text-field."
        return _ADVICE.get(suffix_of(name), "To read a plain text of another suffix, name it.")

    def plain(self, name: str, lines: Iterable[str]) -> TextFile:
        """Return a plain text whose lines are being read already."""
        return TextFile(
            name, self._without_faults(name, self._paragraphs(name, lines, ""), None), False
        )

    def _without_faults(
        self, name: str, found: Iterator[Text | str], others: list[str] | None
    ) -> Iterator[Text]:
        """Yield the texts, and warn of each string, which says what is unreadable and why."""
        before = self.faults

        def report(fault: str) -> None:
            self.faults += 1
            if self.faults - before <= _NAMED:
                warnings.warn(f"Left out {fault}", IncompleteWarning, stacklevel=1)
            warnings.warn(CountedWarning(_UNREADABLE, 1), stacklevel=1)

        try:
            for item in found:
                if isinstance(item, Text):
                    yield item
                else:
                    report(item)
        except InputError as error:
            if isinstance(error, _NoTextColumn) and others is not None:
                others.append(Path(name).name)
            else:
                report(str(error) if str(error).startswith(shown(name)) else f"{name}: {error}")

    def _read(self, name: str, opener: Opener, prefix: str) -> Iterator[Text | str]:
        suffix, lines = self._suffix(name), partial(opened_lines, opener, name, self.encoding)
        if suffix in _ADVICE:
            raise InputError(f"{suffix} files are not read. {_ADVICE[suffix]}")
        if suffix in _JSON_LINES:
            yield from self._records(name, lines(strict=False), prefix)
        elif suffix in _TABLES:
            yield from self._rows(name, opener, prefix)
        elif suffix in _STRUCTURED:
            paragraphs = (
                documents.word_paragraphs(_InMemory(name, opener))
                if suffix == ".docx"
                else _MARKED_UP[suffix]("".join(lines()))
            )
            yield from (Text(f"{prefix}{n}", text) for n, text in enumerate(paragraphs, 1))
        else:
            yield from self._paragraphs(name, lines(strict=False), prefix)

    def _paragraphs(self, name: str, lines: Iterable[str], prefix: str) -> Iterator[Text | str]:
        for line, text in numbered_texts(lines, by_line=self.by_line):
            if self.by_line or not _IS_RULE(text):
                yield self._undecoded(name, line, text) or Text(f"{prefix}{line}", text)

    def _undecoded(self, name: str, line: int, text: str) -> str | None:
        if not (bad := _NOT_TEXT.search(text)):
            return None
        line += text.count("\n", 0, bad.start())
        cause = f"the bytes are not valid {self.encoding} text. Check --encoding."
        return f"{shown(name)}, line {line}: {cause}"

    def _records(self, name: str, lines: Iterable[str], prefix: str) -> Iterator[Text | str]:
        for line, text in numbered_texts(lines, by_line=True):
            try:
                yield self._undecoded(name, line, text) or self._from_json(text, f"{prefix}{line}")
            except InputError as error:
                yield f"{shown(name)}, line {line}: {error}"

    def _from_json(self, line: str, number: str) -> Text:
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not JSON ({getattr(error, 'msg', error)}).") from None
        if not isinstance(fields, dict) or not isinstance(fields.get(self.text_field), str):
            raise InputError(f"no object with a string in {self.text_field!r}. Check --text-field.")
        given = fields.get(self.id_field)
        record = Text(number if given is None else given, fields[self.text_field])
        if not isinstance(record.id, str | int):
            raise InputError(f"{self.id_field!r} is no string or whole number. Check --id-field.")
        if _NOT_TEXT.search(f"{record.id}{record.text}"):
            raise InputError("it holds a null character or half of a surrogate pair.")
        return record

    def _rows(self, name: str, opener: Opener, prefix: str) -> Iterator[Text]:
        is_text, is_id = (partial(_is_named, key) for key in (self.text_field, self.id_field))
        if suffix_of(name) in tables.EXCEL_SUFFIXES:
            frame = tables.read_excel(_InMemory(name, opener), is_text)
        else:
            lines = list(opened_lines(opener, name, self.encoding))
            frame = tables.read_delimited(lines, name, is_text, has_paragraphs=True)
        if frame is None:
            raise _NoTextColumn(
                f"it has no column {self.text_field!r}. Name one with --text-field."
            )
        text_column = next(filter(is_text, frame))
        if f"{text_column} (2)" in frame:
            raise InputError(f"it has two columns named {text_column!r}. Rename one.")
        id_column = next(filter(is_id, frame), "")
        for number, cells in enumerate(frame.itertuples(index=False), 1):
            row = dict(zip(frame, map(tables.cell_text, cells)))
            text = row.pop(text_column)
            yield Text(row.get(id_column) or f"{prefix}{number}", text, row)

    def column_names(self, sources: Sequence[str]) -> list[str]:
        """Return the tables' columns other than the text and the id, ahead of reading them."""
        names: dict[str, Any] = {}
        for source in sources:
            for name, opener in open_files(source, is_readable):
                if self._suffix(name) in _TABLES:
                    with suppress(InputError, StopIteration):  # Reading will name any fault.
                        names |= next(self._rows(name, opener, "")).columns or {}
        return [name for name in names if not _is_named(self.id_field, name)]


class _InMemory(io.BytesIO):
    """A file's bytes, which a message calls by the file's name."""

    def __init__(self, name: str, opener: Opener) -> None:
        with opener() as stream:
            super().__init__(stream.read())
        self._name = name

    def __str__(self) -> str:
        return self._name


def _is_named(name: str, column: str) -> bool:
    return tables.plain_name(column) == tables.plain_name(name)
