"""The pages are written to be read in the repository too. This fits them to the site."""

import re
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters import HtmlFormatter

#: The model card ships with the weights, so it lies outside docs/.
CARD = "../spacy_rnng/bundled/README.md"
CARD_PAGE = "model-card.md"


def on_files(files: Files, config: MkDocsConfig) -> Files:
    text = Path(config.docs_dir, CARD).read_text("utf-8")
    files.append(File.generated(config, CARD_PAGE, content=text.replace("](../../docs/", "](")))
    colours = HtmlFormatter().get_style_defs(".highlight")
    files.append(File.generated(config, "pygments.css", content=colours))
    return files


def on_page_markdown(markdown: str, **_: Any) -> str:
    markdown = markdown.replace(f"]({CARD}", f"]({CARD_PAGE}")
    return re.sub(r"^\|.*", _without_escapes_in_code, markdown, flags=re.M)


def _without_escapes_in_code(row: re.Match[str]) -> str:
    """Repository browsers need a backslash before a bar in a table's code. MkDocs would show it."""
    return re.sub(r"(`+).+?\1", lambda code: code[0].replace(r"\|", "|"), row[0])


class ArgumentLists(griffe.Extension):
    """A docstring's lines of `argument: meaning` become a list."""

    def on_instance(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring:
            obj.docstring.value = re.sub(r"^(\w+): ", r"- `\1`: ", obj.docstring.value, flags=re.M)
