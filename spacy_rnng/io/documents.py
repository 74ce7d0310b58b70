"""The paragraphs of Word files, Markdown, HTML and subtitles, without their markup and code."""

from __future__ import annotations

import html
import re
import warnings
from collections.abc import Iterator
from typing import IO

from ..errors import InputError

#: What a reader of the page does not see, what is code, and the links to and from footnotes.
_NO_PROSE = (
    "title, script, style, template, noscript, svg, math, pre, nav, select, textarea, rt, "
    '[hidden], a.headerlink, sup:has(a[href^="#"]), a[href^="#footnote-ref"], '
    'a[href^="#endnote-ref"]'
)
_BLOCKS = (
    "p, div, h1, h2, h3, h4, h5, h6, li, dt, dd, td, th, caption, figcaption, blockquote, hr, ul, "
    "ol, table, address, article, aside, details, summary, footer, header, main, section, pre, "
    "figure, center, form, fieldset, legend, nav, button"
)
#: Stand-ins for the two kinds of break, while HTML's runs of whitespace become one space.
_PARAGRAPH, _LINE = "\u2029", "\u2028"
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\n\w[\w-]* ?[:=].*?\n\1\n", re.DOTALL)
#: A subtitle that comes so many milliseconds after the one before it starts a paragraph.
_PAUSE = 2000
#: A cue of WebVTT from its times on, and the time of a word within it.
_CUE, _WORD_TIME = re.compile(r"^.*-->.*(?:\n.+)*", re.MULTILINE), re.compile(r"<[\d:.]+>")
_IS_SOUND = re.compile(r"\[.*\]|\(.*\)|[♪♫].*", re.DOTALL).fullmatch


def html_paragraphs(source: str) -> Iterator[str]:
    """Yield the text of each block. Code within a sentence stays, as it is part of that."""
    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # It advises its callers on other parsers.
        page = BeautifulSoup(source, "html.parser")
    for element in page.select(_NO_PROSE):
        element.clear()
    for block in page.select(_BLOCKS):
        block.insert(0, _PARAGRAPH)
        block.append(_PARAGRAPH)
    for line_break in page.select("br"):
        line_break.append(_LINE)
    for block_text in page.get_text().split(_PARAGRAPH):
        lines = (" ".join(line.split()) for line in block_text.split(_LINE))
        yield from filter(None, map(str.strip, "\n".join(lines).split("\n\n")))


def markdown_paragraphs(markdown: str) -> Iterator[str]:
    """Yield the text of each block, with its line breaks, and without any front matter."""
    from markdown_it import MarkdownIt

    renderer = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    return html_paragraphs(renderer.render(_FRONT_MATTER.sub("", markdown)))


def word_paragraphs(file: IO[bytes]) -> Iterator[str]:
    """Yield the paragraphs of a .docx file with its changes accepted, and then its notes."""
    import mammoth

    try:
        converted = mammoth.convert_to_html(file, convert_image=lambda image: [])
    except Exception as error:  # It passes on whatever a damaged archive or its XML raises.
        raise InputError(f"it is no readable Word file ({error}).") from None
    return html_paragraphs(converted.value)


def subtitle_paragraphs(subtitles: str) -> Iterator[str]:
    """Yield what is said between two pauses. A sentence may run across several subtitles."""
    import pysubs2

    # pysubs2 reads WebVTT like SubRip, and would take its notes and cue names for speech.
    if subtitles.lstrip().startswith("WEBVTT"):
        subtitles = _WORD_TIME.sub("", "\n\n".join(["WEBVTT", *_CUE.findall(subtitles)]))
    try:
        events = pysubs2.SSAFile.from_string(subtitles).events if subtitles.strip() else []
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise InputError(f"it holds no readable subtitles ({error}).") from None
    cues = [(event, html.unescape(event.plaintext).strip()) for event in events if event.is_text]
    # Without punctuation, only the subtitles' edges say where a sentence may end.
    is_punctuated = any(text.endswith(tuple(".!?。！？")) for _, text in cues)
    paragraph, previous_end, was_sound = "", 0, False
    for event, text in filter(lambda cue: cue[1], cues):
        is_sound = bool(_IS_SOUND(text))
        has_paused = event.start - previous_end > _PAUSE and not text[0].islower()
        if paragraph and (has_paused or is_sound or was_sound or not is_punctuated):
            yield paragraph.strip()
            paragraph = ""
        for line in text.splitlines():
            # A dash marks another speaker.
            paragraph += re.sub(r"^ [-–] ?(?=\D)", "\n- ", f" {line.strip()}")
        previous_end, was_sound = event.end, is_sound
    if paragraph:
        yield paragraph.strip()
