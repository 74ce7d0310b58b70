"""From a path to the lines of the files that it stands for."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import IncompleteWarning, InputError, InputWarning
from .archives import folder_names, is_collection, members
from .formats import peek_format

#: The suffix of each kind of compressed file, and how to open it.
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}


def _names(pattern: str) -> Callable[[str], re.Match[str] | None]:
    """Return a test for file names that fit the pattern, compressed or not."""
    return re.compile(f"(?:{pattern})({'|'.join(map(re.escape, COMPRESSIONS))})?", re.I).fullmatch


has_treebank_name = _names(
    r".*\.(mrg|trees?|psd|ptb|penn|parse|brackets|dbr|discbracket|export|negra|conllu"
    r"|(v\d_)?gold_conll)"
)
_has_conllu_name = _names(r".*\.conllu")
is_documentation = _names(r"(readme|licen[cs]e|copying|changelog)([-_.].*)?")
#: These may hold a treebank, but are not opened inside a folder or another archive.
is_archive = _names(r".*\.(zip|tar|tgz|txz|tbz2|7z|rar|zst)")
#: These may be a treebank, but brackets in them are no sign of one.
_has_shared_name = _names(r".*\.(xml|conll)")
_has_other_name = _names(
    # Beside its gold files, CoNLL-2012 has them without words and with a parser's trees.
    r".*(_skel|auto_conll)"
    r"|.*\.(html?|pdf|ps|md|rst|tex|docx?|xlsx?|json|ya?ml|[ct]sv|conllx|py|pl|sh|jar"
    r"|png|jpe?g|gif|svg|spacy)"
)
#: Of the files that were left out, a warning names this many.
_NAMED = 10
# A bracket at the very start, or two nested ones anywhere: a damaged treebank still has them.
_LOOKS_BRACKETED = re.compile(rb"\A\s*\(|\(\s*[^\s()]*\s*\(\s*[^\s()]+[\s(]")
_PEEK_BYTES = 1 << 16
_READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)

#: Opens a file, and decompresses it.
Opener = Callable[[], AbstractContextManager[io.BufferedReader]]


class Source(NamedTuple):
    """One treebank file. Use up its lines before asking for the next source."""

    name: str
    lines: Iterator[str]


def find_sources(
    path: str | Path,
    *,
    encoding: str,
    select: Callable[[str], object] | None,
    left_out: list[str] | None = None,
) -> Iterator[Source]:
    """Yield the files at `path`: a file, a folder, an archive, or `-` for standard input.

    select: decides from its base name whether a file is read. Without it, a folder or an archive
        gives the files that look like a treebank, and the others' base names go into `left_out`.
        So do CoNLL-U files beside other treebank files, whose sentences they mostly repeat.
    """
    path, left_out = str(Path(path)), [] if left_out is None else left_out

    def is_wanted(name: str) -> bool:
        if select:
            return bool(select(name))
        is_other = is_documentation(name) or is_archive(name) or _has_other_name(name)
        if is_other and not has_treebank_name(name):
            left_out.append(name)
            return False
        return True

    if path == "-" or not is_collection(Path(path)):
        for name, opener in open_files(path, is_wanted):
            if name == "-" or select is None or select(Path(name).name):
                yield Source(shown(name), opened_lines(opener, name, encoding))
        return
    dependencies: set[str] = set()
    has_phrases = False
    for name, opener in open_files(path, is_wanted):
        try:
            with opener() as stream:
                if not select and _has_dependencies(stream, name):
                    dependencies.add(name)
                elif select or has_treebank_name(name) or _has_trees(stream, name):
                    has_phrases = True
                    yield Source(name, _lines(stream, name, encoding))
                else:
                    left_out.append(Path(name).name)
        except InputError as error:
            yield Source(name, _failing(error))
    base_names = [Path(name).name for name in dependencies]
    if has_phrases:
        left_out += base_names
    elif dependencies:
        for name, opener in open_files(path, set(base_names).__contains__):
            if name in dependencies:
                yield Source(name, opened_lines(opener, name, encoding))


def _failing(error: InputError) -> Iterator[str]:
    """Raise the error once lines are asked for, so that a caller can go on to the next file."""
    raise error
    yield


def open_files(path: str, select: Callable[[str], bool]) -> Iterator[tuple[str, Opener]]:
    """Yield the file at `path`, or those of a folder or an archive whose base name is selected.

    Each comes with the function that opens it, so that one which fails does not stop the others.
    """
    with _reading(path):
        if path != "-":
            Path(path).stat()
        if path == "-" or not is_collection(Path(path)):
            yield path, partial(_opened, path)
        elif Path(path).is_dir():
            for member in folder_names(Path(path), select):
                name = str(Path(path, member))
                yield name, partial(_opened, name)
        else:
            for member, stream in members(Path(path), select):
                name = f"{Path(path)}/{Path(member)}"
                yield name, partial(_opened, name, stream)


def shown(name: str) -> str:
    """Return what a message calls the file."""
    return "standard input" if name == "-" else name


@contextmanager
def _opened(name: str, member: IO[bytes] | None = None) -> Iterator[Any]:
    """Open a file, standard input or an archive's `member`, and decompress it."""
    if name == "-":
        yield sys.stdin.buffer
        return
    with _reading(name), member or open(name, "rb") as stream:
        decompress = COMPRESSIONS.get(Path(name).suffix.lower())
        inner: Any = decompress(stream) if decompress else stream
        yield io.BufferedReader(inner, _PEEK_BYTES)


def opened_lines(opener: Opener, name: str, encoding: str, strict: bool = True) -> Iterator[str]:
    """Yield the lines of a file from `open_files`.

    Unless `strict`, bytes that cannot be decoded become lone surrogates, for the caller to find.
    """
    with opener() as stream:
        yield from _lines(stream, shown(name), encoding, strict)


def warn_of_left_out(
    path: str | Path, names: Sequence[str], is_missed: Callable[[str], object], advice: str = ""
) -> None:
    """Name the files under `path` that were not read. Any that `is_missed` leaves a gap."""
    missed = [name for name in names if is_missed(name) and not is_documentation(name)]
    others = [name for name in names if not is_missed(name) or is_documentation(name)]
    for group, category, ending in (
        (others, InputWarning, ""),
        (missed, IncompleteWarning, advice),
    ):
        if group:
            listed = ", ".join(sorted(group)[:_NAMED]) + " and more" * (len(group) > _NAMED)
            files = f"{len(group):,} file{'s' * (len(group) > 1)}"
            message = f"Left out {files} of {path}: {listed}. {ending}"
            warnings.warn(message.rstrip(), category, stacklevel=1)


def read_lines(path: str | Path, *, encoding: str) -> Iterator[str]:
    """Yield the lines of one text file, compressed or not, or of standard input for `-`."""
    return opened_lines(partial(_opened, str(path)), str(path), encoding)


def _start(stream: io.BufferedReader) -> bytes:
    # The signs of a format are ASCII. Without its zero bytes, UTF-16 has them too.
    return stream.peek(_PEEK_BYTES).replace(b"\0", b"")


def _format(stream: io.BufferedReader) -> str | None:
    text = _start(stream).decode(errors="replace").lstrip("\ufeff\ufffd")
    return peek_format(iter(text.splitlines()))[0]


def _has_dependencies(stream: io.BufferedReader, name: str) -> bool:
    if has_treebank_name(name):
        return bool(_has_conllu_name(name))
    return _format(stream) == "conllu"


def _has_trees(stream: io.BufferedReader, name: str) -> bool:
    if _format(stream):
        return True
    return not _has_shared_name(name) and bool(_LOOKS_BRACKETED.search(_start(stream)))


def _lines(stream: IO[bytes], name: str, encoding: str, strict: bool = True) -> Iterator[str]:
    try:
        text = io.TextIOWrapper(stream, encoding, "strict" if strict else "surrogateescape")
    except LookupError:
        raise InputError(f"Unknown text encoding {encoding!r}. Check --encoding.") from None
    number = 1
    try:
        with _reading(name):
            for line in text:
                # UTF-16 without a byte order mark can be valid UTF-8.
                if "\0" in line and (strict or number == 1):
                    raise UnicodeError
                yield line.lstrip("\ufeff")  # Joined files have a mark at each one's start.
                number += 1
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # Text is decoded a block ahead of the lines.
            number += error.object[: error.start].count(b"\n")
        raise InputError(
            f"{name}, line {number}: the bytes are not valid {encoding}. "
            "If this is a text file, name its encoding with --encoding."
        ) from None
    finally:
        if not text.closed:  # The stream is its opener's to close, and may be standard input.
            text.detach()


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{error.filename or name}: {error.strerror}") from None
        cause = str(error).splitlines()[0].rstrip(":") if str(error) else type(error).__name__
        raise InputError(f"{name}: damaged or unreadable file ({cause})") from None
