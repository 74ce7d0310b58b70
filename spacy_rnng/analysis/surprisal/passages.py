"""Measures for the user's own words, which may each be several of the model's tokens."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice, repeat
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ...doc.records import VERBATIM, read_sentences
from ...doc.sentences import split_sentences
from ...doc.texts import make_doc
from ...pipeline.language_check import check_language
from ...pipeline.loading import find_parser, pipe_with, require_generative
from ...trees.costs.words import Costs, word_costs
from ...trees.measures import Measures
from ...trees.words import normalise
from .columns import END
from .repetition import Cache

#: Wraps the stream of parsed Docs, given their number, to show progress.
Watch = Callable[[Iterable[Doc], int], Iterable[Doc]]
#: Docs are parsed this many at a time, so that progress shows.
_DOCS = 640


@dataclass
class Word:
    """What lies between two spaces, with any punctuation."""

    text: str
    #: What the beam measured at each token. A model without a generative RNNG has none.
    measures: list[Measures] = field(default_factory=list)
    #: The cost of ending any sentence whose last token is one of these, and that to the RNNG alone.
    end_surprisal: float = 0.0
    grammar_end_surprisal: float = 0.0
    #: The tokens' surprisal given the passage's earlier sentences too.
    passage_surprisal: float = 0.0
    #: What the final tree gives each token, and whether that tree is the beam's best.
    costs: list[Costs] = field(default_factory=list)
    is_beam_tree: list[bool] = field(default_factory=list)
    #: With a pretrained language model, each token's surprisal by that alone, and what it read.
    lm_surprisals: list[float] = field(default_factory=list)
    lm_context: str | None = None
    #: With a `language_model`, the word's bits without the charges for spaces, its bits under a
    #: mixture of the two models, and the entropy before it.
    lm_uncorrected: float = 0.0
    blended_surprisal: float = 0.0
    lm_entropy: float | None = None

    @property
    def surprisals(self) -> list[float]:
        """Each token's surprisal. A word in a sentence past `max_length` has none."""
        return [token.surprisal for token in self.measures] or self.lm_surprisals


class Passage(NamedTuple):
    """A text that the model reads from its start."""

    text: str
    #: Read first, and not scored. If it ends no sentence, the text continues it.
    context: str = ""
    #: The numbers of the text's words that are known to begin a sentence.
    starts: tuple[int, ...] = ()
    #: Whether what looks like markup is read as words.
    is_verbatim: bool = False


def check_stimulus_language(nlp: Language, texts: Iterable[str], any_language: bool) -> None:
    """Raise `InputError` if the stimuli are plainly in another language than the model's.

    Stimuli of one word do not count, since lists of made-up words belong to no language.
    """
    distinct = (
        text for text in dict.fromkeys(texts) if len(text.split()) > 1 or not text.isascii()
    )
    check_language(nlp, distinct, any_language)


def parse_texts(
    nlp: Language,
    texts: Sequence[str | Passage],
    *,
    split: bool,
    watch: Watch | None,
    **settings: Any,
) -> Iterable[Doc]:
    """Return each text's parsed Doc, which begins with its context.

    With `split` the usual rules find further sentences. No upstream component decides where.
    Raises `InputError` if the pipeline has no model that gives words a probability.
    """
    if not find_parser(nlp)[1].search_settings.but(**settings).language_model:
        require_generative(nlp)
    passages = (Passage(text) if isinstance(text, str) else text for text in texts)
    unparsed = (_in_sentences(nlp, passage, split) for passage in passages)
    docs = pipe_with(nlp, unparsed, batch_size=_DOCS, **settings)
    return watch(docs, len(texts)) if watch else docs


def _in_sentences(nlp: Language, passage: Passage, split: bool) -> Doc:
    """Return the passage as a Doc whose every sentence boundary is settled."""
    text, context, starts, is_verbatim = passage
    doc = make_doc(nlp, f"{context} {text}".strip())
    doc.user_data[VERBATIM] = is_verbatim
    word_starts = [token.i for token in doc if not token.i or doc[token.i - 1].whitespace_]
    word_starts = [*word_starts[len(context.split()) :], len(doc)]
    if not context or END.search(context):
        starts = (0, *starts)
    first_tokens = {word_starts[word] for word in starts}
    for token in doc[word_starts[0] :]:
        if token.i in first_tokens or not split:
            token.is_sent_start = token.i in first_tokens
    split_sentences(doc)
    return doc


def read_passages(
    nlp: Language,
    passages: Sequence[Sequence[str]],
    *,
    split: bool = True,
    verbatim: bool = False,
    watch: Watch | None = None,
    contexts: Sequence[str] = (),
    starts: Sequence[Sequence[int]] = (),
    **settings: Any,
) -> list[list[list[Word]]]:
    """Return the words of each region of each passage.

    verbatim: whether to read what looks like markup as words.
    contexts: if given, the text that each passage is read after.
    starts: if given, for each passage the numbers of the regions that begin a sentence.
    settings: those of the beam search.
    """
    keys = []
    for regions, context, firsts in zip(passages, contexts or repeat(""), starts or repeat(())):
        offsets = [0, *accumulate(len(region.split()) for region in regions)]
        text, context = (" ".join(each.split()) for each in (" ".join(regions), context))
        keys.append(Passage(text, context, tuple(offsets[region] for region in firsts), verbatim))
    # In this order, texts that begin alike share their search.
    distinct = sorted(set(keys), key=lambda key: (key.context, key))
    settings["inference"] = "beam" if find_parser(nlp)[1].traits.has_generative else "greedy"
    docs = parse_texts(nlp, distinct, split=split, watch=watch, **settings)
    words = {
        key: _words(f"{key.context} {key.text}", doc)[len(key.context.split()) :]
        for key, doc in zip(distinct, docs)
    }
    return [
        [list(islice(remaining, len(region.split()))) for region in regions]
        for regions, remaining in zip(passages, (iter(words[key]) for key in keys))
    ]


def _words(text: str, doc: Doc) -> list[Word]:
    """Return the words of `text`, each with the values of its tokens in the parsed `doc`."""
    words = list(map(Word, text.split()))
    ends = list(accumulate(len(word) + 1 for word in doc.text.split()))
    cache = Cache()
    for sentence in read_sentences(doc.user_data, doc.text):
        parse = sentence.parse()
        if parse.lm_score is None:
            continue
        tokens, reading = list(map(normalise, parse.tree.words)), parse.reading
        measured = reading.words if reading else ()
        in_passage = [measures.surprisal for measures in measured] or [*(parse.lm_surprisals or ())]
        if parse.lm_context != "doc":
            in_passage = cache.read(tokens, in_passage)
        costs = word_costs(parse.tree)
        for place, start in enumerate(sentence.record["word_starts"]):
            word = words[bisect_right(ends, sentence.offset + start)]
            token = slice(place, place + 1)
            word.measures += measured[token]
            word.costs += costs[token]
            word.is_beam_tree += [bool(reading.is_beam_tree)] if reading else []
            word.passage_surprisal += in_passage[place]
            word.lm_surprisals += (parse.lm_surprisals or ())[token]
            word.lm_uncorrected += sum((parse.lm_uncorrected or ())[token])
            word.blended_surprisal += sum((parse.blended_surprisals or ())[token])
            if parse.lm_entropies and word.lm_entropy is None:
                word.lm_entropy = parse.lm_entropies[place]
            word.lm_context = parse.lm_context
        word.end_surprisal += reading.end_surprisal if reading else 0.0
        if parse.grammar_score is not None:
            with_ending = -parse.grammar_score / math.log(2)
            ending = with_ending - Measures.over(measured).grammar_surprisal
            word.grammar_end_surprisal += max(0.0, ending)
    return words


def are_scored(words: Iterable[Word]) -> bool:
    """Return whether no word is in a sentence past `max_length`."""
    return all(word.surprisals for word in words)
