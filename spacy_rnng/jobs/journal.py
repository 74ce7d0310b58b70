"""The finished chunks of an output, in a folder beside it, so that a killed job loses none.

A chunk's file is named by a hash of the job and its records. So no state has to be kept in step
with the files, and a chunk of other text, settings or weights is never taken for this one.
"""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..io.atomic import remove_abandoned, replacing
from .inputs import Text
from .workers import Runner

FORMAT_VERSION = 1


class Journal:
    def __init__(self, output: Path, fingerprint: str) -> None:
        self.folder = output.with_name(f"{output.name}.parts")
        self._fingerprint = fingerprint
        self._paths: list[Path] = []

    def fill(
        self, chunks: Iterable[list[Text]], parse: Callable[[list[Text]], bytes], run: Runner
    ) -> None:
        """Parse the chunks that have no file yet."""

        def tasks() -> Iterator[Callable[[], tuple[str, bytes]]]:
            for chunk in chunks:
                content = json.dumps([FORMAT_VERSION, self._fingerprint, chunk]).encode()
                self._paths.append(self.folder / f"{hashlib.sha256(content).hexdigest()[:32]}.part")
                if not self._paths[-1].exists():
                    yield partial(_named, self._paths[-1].name, parse, chunk)

        for name, part in run(tasks()):
            with replacing(self.folder / name) as file:
                file.write(part)

    def parts(self) -> Iterator[bytes]:
        return map(Path.read_bytes, self._paths)

    def remove(self) -> None:
        """Files that no job wrote stay, and so does their folder."""
        for path in self.folder.glob("?" * 32 + ".part"):
            path.unlink()
        remove_abandoned(self.folder)
        with suppress(OSError):
            self.folder.rmdir()


def _named(name: str, parse: Callable[[list[Text]], bytes], chunk: list[Text]) -> tuple[str, bytes]:
    return name, parse(chunk)
