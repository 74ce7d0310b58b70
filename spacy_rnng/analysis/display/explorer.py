"""The page of `spacy rnng serve`: a text's trees, alternatives, surprisals and derivations."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape
from importlib.resources import files
from string import Template

from spacy.language import Language

from ...doc.records import StoredSentence, read_k_best, read_sentences
from ...doc.texts import make_doc
from ...pipeline.loading import find_parser, pipe_with
from ...trees.measures import Reading
from ...trees.parses import Parse
from ...trees.transitions.steps import steps
from ...trees.tree import Tree
from .pictures import draw_parse

MAX_TOKENS, MAX_CHARACTERS = 100, 1000
EXAMPLE = "The child saw the man with the telescope."


def render(nlp: Language, text: str) -> str:
    if len(text) > MAX_CHARACTERS or len(nlp.tokenizer(text)) > MAX_TOKENS:
        results = (
            f'<p role="alert">This page takes at most {MAX_TOKENS} tokens and {MAX_CHARACTERS} '
            "characters. For more, use <code>spacy rnng parse</code>.</p>"
        )
    else:
        results = "\n".join(_results(nlp, text))
    page = Template(files(__package__).joinpath("explorer.html").read_text("utf-8"))
    return page.substitute(text=escape(text), example=EXAMPLE, results=results)


def _results(nlp: Language, text: str) -> Iterator[str]:
    def parse(inference: str) -> list[StoredSentence]:
        [doc] = pipe_with(nlp, [make_doc(nlp, text)], inference=inference)
        return read_sentences(doc.user_data, doc.text)

    has_generative = find_parser(nlp)[1].model.has_ref("generative")
    sentences = parse("sampling" if has_generative else "greedy")
    for stored, read in zip(sentences, parse("beam") if has_generative else sentences):
        best = stored.parse()
        yield f"<article><h2>{escape(stored.text)}</h2>{_picture(best)}"
        if "k_best" in stored.record:
            yield "<h3>The likeliest trees</h3>"
            for phrases, probability in read_k_best(stored.record):
                tree = best.tree.with_phrases(phrases)
                label = f"<b>{probability:.1%}</b> <code>{escape(_without_tags(tree))}</code>"
                yield f"<details><summary>{label}</summary>{_picture(Parse(tree))}</details>"
        if reading := read.parse().reading:
            yield from _surprisals(best.tree, reading)
        yield from _derivation(best.tree)
        yield "</article>"


def _picture(parse: Parse) -> str:
    return f"<figure>{draw_parse(parse).get_svg().tostring()}</figure>"


def _without_tags(tree: Tree) -> str:
    return list(steps(tree, generative=False))[-1].stack


def _surprisals(tree: Tree, reading: Reading) -> Iterator[str]:
    bits = [*(word.surprisal for word in reading.words), reading.end_surprisal]
    yield '<h3>Surprisal, in bits</h3><table class="surprisal">'
    for word, own in zip([*map(escape, tree.words), "<i>end</i>"], bits):
        bar = f'<div style="width: {100 * own / max(*bits, 20):.1f}%"></div>'
        yield f"<tr><th>{word}</th><td>{own:.1f}</td><td>{bar}</td></tr>"
    yield "</table>"


def _derivation(tree: Tree) -> Iterator[str]:
    yield (
        '<h3>Derivation</h3><section class="derivation"><button data-move="-1">Back</button> '
        '<button data-move="1">Next</button> <output></output>'
    )
    for shifting, generating in zip(steps(tree, generative=False), steps(tree, generative=True)):
        actions = " / ".join(dict.fromkeys([shifting.action, generating.action])) or "done"
        rows = {"Stack": shifting.stack, "Buffer": shifting.words, "Generated": generating.words}
        cells = (rows | {"Action": actions}).items()
        yield f"<dl>{''.join(f'<dt>{name}</dt><dd>{escape(own)}</dd>' for name, own in cells)}</dl>"
    yield "</section>"
