"""From the lines of a text file to Docs, without holding the whole file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc

from .storage import doc_from_words

#: A paragraph of more characters is cut after the next line that ends like a sentence,
#: and one of ten times as many after any line.
LONG_PARAGRAPH = 20_000


def read_docs(
    nlp: Language, lines: Iterable[str], *, by_line: bool, pretokenized: bool
) -> Iterator[Doc]:
    """One Doc for each paragraph, or for each line. Blank lines give none."""
    for text in read_texts(lines, by_line=by_line or pretokenized):
        # spaCy's own limit on length guards components that this one does not need.
        yield doc_from_words(nlp.vocab, text.split()) if pretokenized else nlp.tokenizer(text)


def read_texts(lines: Iterable[str], *, by_line: bool) -> Iterator[str]:
    return filter(None, map(str.strip, lines) if by_line else _paragraphs(lines))


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    size = 0
    for line in lines:
        held.append(line)
        size += len(line)
        limit = LONG_PARAGRAPH if line.rstrip().endswith((".", "!", "?")) else 10 * LONG_PARAGRAPH
        if line.isspace() or size > limit:
            yield "".join(held).strip()
            held, size = [], 0
    yield "".join(held).strip()
