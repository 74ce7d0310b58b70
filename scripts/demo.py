"""Parse a text with the bundled model, and print each sentence's tree, heads and score."""

import textwrap

import nltk
import typer
from spacy.tokens import Span

from spacy_rnng.cli._options import ENCODING
from spacy_rnng.cli._support import open_output, reporting_errors
from spacy_rnng.doc.texts import read_docs
from spacy_rnng.io.sources import read_lines
from spacy_rnng.pipeline.loading import load_pipeline

WIDTH = 100


@reporting_errors()
def main(file: str, encoding: str = ENCODING) -> None:
    nlp = load_pipeline(None)
    docs = read_docs(nlp, read_lines(file, encoding=encoding))
    with open_output(None) as output:
        for doc in nlp.pipe(docs):
            for sentence in doc.sents:
                print(describe(sentence), file=output, end="\n\n")


def describe(sentence: Span) -> str:
    tree: nltk.Tree = sentence._.tree
    lines = [textwrap.fill(" ".join(sentence.text.split()), WIDTH), "", tree.pformat(WIDTH), ""]
    if sentence._.is_fallback:
        return "\n".join([*lines, "This sentence is too long to parse."])
    arcs = [
        f"{token}→{'ROOT' if token._.attention_head == token else token._.attention_head}"
        for token in sentence
        if not token.is_space
    ]
    lines.append(textwrap.fill(f"Heads: {' '.join(arcs)}", WIDTH, subsequent_indent=" " * 7))
    lines.append(
        f"Score: log p = {sentence._.lm_score:.1f}, perplexity {sentence._.perplexity:.0f}"
    )
    return "\n".join(lines)


if __name__ == "__main__":
    typer.run(main)
