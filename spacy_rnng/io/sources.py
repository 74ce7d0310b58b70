"""From a path to the lines of the files that it stands for."""

from __future__ import annotations

import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..errors import InputError
from .archives import TAR_SUFFIXES, folder_members, tar_members, zip_members
from .formats import peek_format

_TREEBANK_NAME = re.compile(
    r".*\.(mrg|trees?|psd|ptb|penn|parse|brackets|export|negra|(v\d_)?gold_conll)(\.gz)?", re.I
)
#: These may hold a treebank, but brackets in them are no sign of one.
_SHARED_NAME = re.compile(r".*\.(xml|conll)(\.gz)?", re.I)
_OTHER_NAME = re.compile(
    r"(readme|licen[cs]e|copying|changelog)([-_.].*)?"
    # Beside its gold files, CoNLL-2012 has them without words and with a parser's trees.
    r"|.*(_skel|auto_conll)(\.gz)?"
    r"|.*\.(html?|pdf|ps|md|rst|tex|docx?|xlsx?|json|ya?ml|[ct]sv|conll[ux]|py|pl|sh|jar"
    r"|png|jpe?g|gif|svg|spacy|zip|tar|tgz|txz|tbz2|xz|bz2)(\.gz)?",
    re.I,
)
# A bracket at the very start, or two nested ones anywhere: a damaged treebank still has them.
_LOOKS_BRACKETED = re.compile(rb"\A\s*\(|\(\s*[^\s()]*\s*\(\s*[^\s()]+[\s(]")
_PEEK_BYTES = 1 << 16
_READ_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


class Source(NamedTuple):
    """One treebank file. Use up its lines before asking for the next source."""

    name: str
    lines: Iterator[str]


def find_sources(
    path: str | Path, *, encoding: str, select: Callable[[str], bool] | None
) -> Iterator[Source]:
    """The treebank files at `path`: a file, a folder, an archive, or `-` for standard input."""
    if str(path) == "-":
        yield Source("standard input", _lines(sys.stdin.buffer, "standard input", encoding))
        return
    path = Path(path)
    with _reading(str(path)):
        path.stat()
        wanted = select or _may_be_treebank
        if path.is_dir():
            members = folder_members(path, wanted)
        elif path.name.lower().endswith(TAR_SUFFIXES):
            members = tar_members(path, wanted)
        elif path.suffix.lower() == ".zip":
            members = zip_members(path, wanted)
        else:
            if select is None or select(path.name):
                with open(path, "rb") as file:
                    buffered = _decompressed(file, path.name)
                    yield Source(str(path), _lines(buffered, str(path), encoding))
            return
        for member, stream in members:
            name = f"{path}/{Path(member)}"
            with _reading(name):
                buffered = _decompressed(stream, member)
                if select or _TREEBANK_NAME.fullmatch(member) or _has_trees(buffered, member):
                    yield Source(name, _lines(buffered, name, encoding))


def read_lines(path: str | Path, *, encoding: str, strict: bool = True) -> Iterator[str]:
    """The lines of one text file, plain or `.gz`, or of standard input for `-`.

    Unless `strict`, bytes that cannot be decoded become lone surrogates, for the caller to find.
    """
    if str(path) == "-":
        yield from _lines(sys.stdin.buffer, "standard input", encoding, strict)
        return
    with _reading(str(path)), open(path, "rb") as file:
        yield from _lines(_decompressed(file, str(path)), str(path), encoding, strict)


def is_named_as_treebank(path: Path) -> bool:
    """Whether it is a folder, an archive, or a file with a suffix such as `.mrg`."""
    is_archive = path.name.lower().endswith((*TAR_SUFFIXES, ".zip"))
    return path.is_dir() or is_archive or bool(_TREEBANK_NAME.fullmatch(path.name))


def _may_be_treebank(name: str) -> bool:
    return bool(_TREEBANK_NAME.fullmatch(name)) or not _OTHER_NAME.fullmatch(name)


def _has_trees(stream: io.BufferedReader, name: str) -> bool:
    # The signs are ASCII. Without its zero bytes, UTF-16 has them too.
    start = stream.peek(_PEEK_BYTES).replace(b"\0", b"")
    text = start.decode(errors="replace").lstrip("\ufeff\ufffd")
    if peek_format(iter(text.splitlines()))[0]:
        return True
    return not _SHARED_NAME.fullmatch(name) and bool(_LOOKS_BRACKETED.search(start))


def _decompressed(stream: IO[bytes], name: str) -> io.BufferedReader:
    inner: Any = gzip.GzipFile(fileobj=stream) if name.lower().endswith(".gz") else stream
    return io.BufferedReader(inner, _PEEK_BYTES)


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
