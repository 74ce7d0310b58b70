"""The pages are written to be read in the repository too. This fits them to the site."""

import posixpath
import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters import HtmlFormatter

#: The model cards ship with the weights, so they lie outside docs/. Each has a page of the site.
CARDS = {
    "../spacy_rnng/bundled/en_sm/README.md": "model-card.md",
    "../spacy_rnng/bundled/en_trf/README.md": "model-card-en_trf.md",
    "../spacy_rnng/bundled/en_lm/README.md": "model-card-en_lm.md",
    "../spacy_rnng/bundled/xx_trf/README.md": "model-card-xx_trf.md",
    "../models/id_trf/id_trf/README.md": "model-card-id_trf.md",
}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Add the cards and the colours of code to the site."""
    for card, page in CARDS.items():
        text = Path(config.docs_dir, card).read_text("utf-8")
        files.append(File.generated(config, page, content=_linked_from_docs(text, card)))
    colours = HtmlFormatter().get_style_defs(".highlight")
    files.append(File.generated(config, "pygments.css", content=colours))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    """Point a page's links to the cards at their pages, and mend the code in its tables."""
    for card, page in CARDS.items():
        markdown = markdown.replace(f"]({card}", f"]({page}")
    return re.sub(r"^\|.*", _without_escapes_in_code, markdown, flags=re.M)


def _linked_from_docs(text: str, card: str) -> str:
    def moved(link: re.Match[str]) -> str:
        return posixpath.normpath(f"{posixpath.dirname(card)}/{link[0]}").removeprefix("../docs/")

    return re.sub(r"(?<=\]\()[\w./-]+\.md", moved, text)


def _without_escapes_in_code(row: re.Match[str]) -> str:
    """Drop the backslash that repository browsers need before a bar in a table's code."""
    return re.sub(r"(`+).+?\1", lambda code: code[0].replace(r"\|", "|"), row[0])


class ArgumentLists(griffe.Extension):
    """A docstring's lines of `argument: meaning` become a list."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"^(\w+): ", r"- `\1`: ", obj.docstring.value, flags=re.M)
