"""The unit of work: some records in, and their part of the output back."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache, partial
from itertools import count, groupby
from pathlib import Path
from threading import Lock
from typing import BinaryIO
from uuid import UUID, uuid4

from spacy.language import Language
from spacy.tokens import Doc, DocBin

from ..doc import export
from ..doc.queries.frames import COLUMNS, rows
from ..doc.texts import make_doc
from ..io.atomic import is_stream
from ..io.corpus import Text
from ..io.spreadsheets import write_table
from ..io.tables import distinct_names
from ..io.texts import LineBreaks, read_texts
from ..pipeline.fingerprint import model_fingerprint, require_model
from ..pipeline.loading import find_parser, load_pipeline
from ..trees.dependencies.conversion import Rules
from .docbins import write_docbin
from .earlier_work import has_todays_sentences, sentences_in
from .journal import Part
from .omissions import collecting_omissions

#: How often a format's content has changed. Chunks from before a change are not reused.
REVISIONS = {"conllu": 2, "spacy": 1, "predicates": 1}


@dataclass(frozen=True)
class Job:
    """All that a worker needs besides the records. Its `repr` goes into stored chunks' names."""

    model: str | None
    gpu_id: int
    inference: str | None
    samples: int | None
    output_format: str
    rules: Rules
    by_line: bool
    pretokenized: bool
    #: The most words and characters in a segment, if either is limited.
    limits: tuple[int | None, ...] = field(default=(), repr=False)
    #: Stored chunks' names have these two by way of the pipeline's config.
    line_breaks: LineBreaks | None = field(default=None, repr=False)
    language: str | None = field(default=None, repr=False)
    #: The other columns of the input's tables.
    columns: tuple[str, ...] = field(default=(), repr=False)
    #: Stored chunks' names have it by way of its weights.
    language_model: str | None = field(default=None, repr=False)
    #: A worker may outlive a job, and the model's files may change before the next.
    run: UUID = field(default_factory=uuid4, repr=False)
    #: The fingerprint that a worker's model must have, if any.
    expected_model: str = field(default="", repr=False)

    @property
    def is_table(self) -> bool:
        """Whether its output is a table."""
        return self.output_format in COLUMNS

    def would_cut_alike(self, records: Iterable[Text], content: bytes) -> bool:
        """Whether a chunk's earlier output has the very tokens and sentences that it would now."""
        stored = sentences_in(content, self.output_format)
        return bool(stored and has_todays_sentences(self.pipeline(), self._docs(records), stored))

    def for_workers(self) -> Job:
        """Return the job for other processes, which refuse any model but the one loaded here."""
        return replace(self, expected_model=model_fingerprint(self.pipeline()))

    def pipeline(self) -> Language:
        """Return the pipeline, which a process loads once, however many threads ask."""
        lock, load = _loader(self)
        with lock:
            return load()

    def parse(self, records: Iterable[Text]) -> Part:
        """Return a chunk's part of the output, and the warnings of what that lacks."""
        with collecting_omissions() as omissions:
            return Part(self._formatted(self.pipeline().pipe(self._docs(records))), omissions)

    def _formatted(self, docs: Iterable[Doc]) -> bytes:
        if self.output_format == "spacy":
            return DocBin(docs=docs, store_user_data=True).to_bytes()
        if self.is_table:
            by_cells = groupby(docs, lambda doc: doc.user_data.get(export.CELLS))
            found = (
                [*row, cells] if cells else row
                for cells, group in by_cells
                for row in rows(group, self.output_format, *self.limits)
            )
            return "".join(f"{json.dumps(row)}\n" for row in found).encode()
        settings = {"rules": self.rules} if self.output_format == "conllu" else {}
        lines = getattr(export, f"to_{self.output_format}")(docs, **settings)
        return "".join(f"{line}\n" for line in lines).encode()

    def write(
        self, parts: Iterable[bytes], file: BinaryIO, output: Path | None, raw_cells: bool
    ) -> None:
        """Join the parts' contents. The output's suffix picks the kind of a table."""
        if self.is_table:
            header = distinct_names([*COLUMNS[self.output_format], *self.columns])
            chunks = (map(self._table_row, part.splitlines()) for part in parts)
            suffix = output.suffix if output else ""
            write_table(header, chunks, file, suffix, title=self.output_format, raw=raw_cells)
            return
        if self.output_format == "spacy":
            write_docbin(parts, file, output.parent if output and not is_stream(output) else None)
            return
        numbers = count(1)
        for part in parts:
            if self.output_format == "conllu":
                part = re.sub(
                    rb"(?m)^(# sent_id = )\d+", lambda m: m[1] + b"%d" % next(numbers), part
                )
            file.write(part)
            file.flush()

    def _table_row(self, line: bytes) -> list[object]:
        """Read a part's line of JSON. One that came from a table ends with that row's cells."""
        row = json.loads(line)
        cells = row.pop() if len(row) > len(COLUMNS[self.output_format]) else {}
        return [*row, *map(cells.get, self.columns)]

    def _docs(self, records: Iterable[Text]) -> Iterator[Doc]:
        nlp, by_line = self.pipeline(), self.by_line or self.pretokenized
        for name, whole, cells in records:
            for text in read_texts(whole.split("\n"), by_line=True) if by_line else [whole]:
                doc = make_doc(nlp, text, pretokenized=self.pretokenized)
                doc.user_data[export.ID] = name
                if cells:
                    doc.user_data[export.CELLS] = cells
                yield doc


@lru_cache(maxsize=2)
def _loader(job: Job) -> tuple[Lock, Callable[[], Language]]:
    """Each job has a lock, so that one which loads does not hold up another on the same worker."""
    return Lock(), cache(partial(_load, job))


def _load(job: Job) -> Language:
    attention = (job.output_format == "conllu" and job.rules is Rules.attention) or None
    nlp = load_pipeline(
        job.model,
        job.gpu_id,
        job.language,
        line_breaks=job.line_breaks,
        inference=job.inference,
        samples=job.samples,
        attention=attention,
        language_model=job.language_model,
    )
    find_parser(nlp)[1].networks()  # This loads the weights.
    require_model(nlp, job.model, job.expected_model)
    return nlp
