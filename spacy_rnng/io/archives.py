"""The files inside a folder or an archive, in one order whichever it is."""

from __future__ import annotations

import io
import os
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath
from typing import IO

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.bz2", ".tbz2")

Members = Iterator[tuple[str, IO[bytes]]]
"""Relative paths and open files. Each file is closed when the next is asked for."""


def is_collection(path: Path) -> bool:
    """Whether it is a folder, or an archive that `members` can read."""
    return path.is_dir() or path.name.lower().endswith((*_TAR_SUFFIXES, ".zip"))


def members(archive: Path, wanted: Callable[[str], bool]) -> Members:
    """Yield the visible files of an archive whose base name is `wanted`, by path."""
    return (_zip_members if archive.suffix.lower() == ".zip" else _tar_members)(archive, wanted)


def folder_names(folder: Path, wanted: Callable[[str], bool]) -> list[str]:
    """Return the visible files under `folder` whose base name is `wanted`."""
    names: list[str] = []
    visited: set[str] = set()
    for parent, folders, files in os.walk(folder, onerror=_raise, followlinks=True):
        real_path = os.path.realpath(parent)
        if real_path in visited:  # A link back to a folder that was read already.
            folders.clear()
            continue
        visited.add(real_path)
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        names += (Path(parent, name).relative_to(folder).as_posix() for name in files)
    return _choose(names, wanted)


def _zip_members(path: Path, wanted: Callable[[str], bool]) -> Members:
    with zipfile.ZipFile(path) as archive:
        names = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        for name in _choose(names, wanted):
            try:
                stream = archive.open(name)
            except RuntimeError as error:  # A password, or an unsupported compression method.
                raise zipfile.BadZipFile(str(error)) from error
            with stream:
                yield name, stream


def _tar_members(path: Path, wanted: Callable[[str], bool]) -> Members:
    with tarfile.open(path) as archive:
        entries = {entry.name: entry for entry in archive if not entry.isdir()}
        _check_end(archive)
        names = _choose(list(entries), wanted)
        # Seeking backwards decompresses from the start again, so go through the archive once
        # and hold in memory the files that come before their turn.
        stored = iter(sorted(names, key=lambda name: entries[name].offset))
        early: dict[str, bytes] = {}
        for name in names:
            if name in early:
                yield name, io.BytesIO(early.pop(name))
                continue
            while (upcoming := next(stored)) != name:
                early[upcoming] = _open_entry(archive, entries[upcoming]).read()
            yield name, _open_entry(archive, entries[name])


def _open_entry(archive: tarfile.TarFile, entry: tarfile.TarInfo) -> IO[bytes]:
    try:
        return archive.extractfile(entry) or io.BytesIO()
    except KeyError:
        raise tarfile.ReadError(f"{entry.name} links to a file outside the archive") from None


def _check_end(archive: tarfile.TarFile) -> None:
    """tarfile takes a damaged header for the end of the archive. Only padding may follow."""
    while archive.fileobj and (block := archive.fileobj.read(1 << 16)):
        if any(block):
            raise tarfile.ReadError("a file header is damaged")


def _choose(names: list[str], wanted: Callable[[str], bool]) -> list[str]:
    paths = sorted((PurePosixPath(name).parts, name) for name in names)
    return [name for parts, name in paths if not any(map(_is_hidden, parts)) and wanted(parts[-1])]


def _is_hidden(name: str) -> bool:
    return (name.startswith(".") and name != "..") or name == "__MACOSX"


def _raise(error: OSError) -> None:
    raise error
