"""Teaching a trained parser some trees, from one upward, without its forgetting the rest.

Each step mixes those trees with the parser's own earlier parses of sentences that it generated
(pseudo-rehearsal), so no treebank is needed. Training stops once the trees come out as given.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from random import Random

from spacy.language import Language
from spacy.util import fix_random_seed
from thinc.api import Adam

from ..doc.records import doc_from_words, read_trees
from ..errors import InputError
from ..pipeline.corpus import make_example
from ..pipeline.loading import find_parser, pipe_with
from ..pipeline.models.architectures import shims
from ..search.generation import sample_sentences
from ..trees.annotation.notation import full_tree
from ..trees.counts import Counts
from ..trees.editing import edit
from ..trees.tree import Phrase, Tree

#: Each step has at most so many of the user's trees, and so many rehearsed ones.
_TAUGHT, _REHEARSED = 8, 24
#: The generated sentences to rehearse, and the further ones on which the change is measured.
_REHEARSAL_SENTENCES, _PROBE_SENTENCES, _MAX_WORDS = 600, 100, 40
#: The trees are parsed again after so many steps, or after one pass if that takes more.
_ROUND_STEPS = 5
_LEARN_RATE, _DROPOUT = 3e-4, 0.1


class FineTuning:
    """The training of the model `start` on `trees`. `nlp` has the result so far.

    sentences: the words of sentences to rehearse. By default the model generates some.
    """

    def __init__(
        self,
        nlp: Language,
        start: str,
        trees: Sequence[Tree],
        sentences: Sequence[Sequence[str]] = (),
        seed: int = 0,
    ) -> None:
        parser = find_parser(nlp)[1]
        parser.ensure_weights()
        traits = parser.traits
        trees = [*trees, *filter(None, (_without_markup(t, traits.markup_tag) for t in trees))]
        self.nlp, self.trees, self._random = nlp, trees, Random(seed)
        if "tok2vec" not in shims(parser.model):
            raise InputError(f"{start} shares its encoder. Fine-tune it with `spacy rnng train`.")
        if too_long := sum(len(tree.words) > parser.max_length for tree in trees):
            raise InputError(f"{too_long} of the trees have over {parser.max_length} words.")
        #: The trees that the model does not yet give.
        self.missed = missed(nlp, trees)
        taught = {tree.words for tree in trees}
        others = [tuple(words) for words in sentences or self._generated(seed)]
        others = [words for words in dict.fromkeys(others) if words not in taught]
        self._random.shuffle(others)
        parsed = _parsed(nlp, others[: _REHEARSAL_SENTENCES + _PROBE_SENTENCES])
        if not traits.has_traces:  # Or one tree with a trace would put traces everywhere.
            parsed = [replace(tree, empties=()) for tree in parsed]
        probes = len(parsed) * _PROBE_SENTENCES // (_REHEARSAL_SENTENCES + _PROBE_SENTENCES)
        self._probes, self._rehearsed = parsed[:probes], parsed[probes:]

        fix_random_seed(seed)
        counts = Counts(trees)
        # A word that is new would be learned from one or two uses. It stays an unknown word.
        counts.words.clear()
        examples = [make_example(nlp.vocab, tree) for tree in trees[:10]]
        parser.initialize(lambda: examples, counts=counts, start=start)
        self._optimizer = Adam(_LEARN_RATE, beta2=0.98, L2=0.0, use_averages=False)

    def rounds(self, most: int) -> Iterator[int]:
        """Train until no tree is missed, for at most so many rounds. Yields each round's number."""
        parser, random = find_parser(self.nlp)[1], self._random
        for number in range(most):
            if not self.missed:
                return
            # The trees that are right already need only hold their place.
            queue = [*self.trees, *self.missed]
            random.shuffle(queue)
            batches = [queue[first : first + _TAUGHT] for first in range(0, len(queue), _TAUGHT)]
            for step in range(max(_ROUND_STEPS, len(batches))):
                rehearsed = random.sample(self._rehearsed, min(_REHEARSED, len(self._rehearsed)))
                trees = [*batches[step % len(batches)], *rehearsed]
                examples = [make_example(self.nlp.vocab, tree) for tree in trees]
                parser.update(examples, drop=_DROPOUT, sgd=self._optimizer)
            self.missed = missed(self.nlp, self.trees)
            yield number

    def agreement(self) -> tuple[float, int]:
        """Return the bracket F1 of new against old parses of unseen sentences, and their count."""
        new = _parsed(self.nlp, [tree.words for tree in self._probes])
        pairs = [(Counter(a.phrases), Counter(b.phrases)) for a, b in zip(self._probes, new)]
        shared = sum((a & b).total() for a, b in pairs)
        return 2 * shared / max(sum((a + b).total() for a, b in pairs), 1), len(pairs)

    def _generated(self, seed: int) -> list[Sequence[str]]:
        parser = find_parser(self.nlp)[1]
        if not parser.traits.has_generative:
            raise InputError(
                "This model cannot generate sentences, so it would forget what it knows. "
                "Give it some pages of ordinary text with --text."
            )
        samples = sample_sentences(
            parser.networks()[1],
            [],
            parser.search_settings.sizes,
            count=_REHEARSAL_SENTENCES + _PROBE_SENTENCES,
            seed=seed,
            temperature=1.0,
            max_words=_MAX_WORDS,
        )
        return [words for words, _ in samples]


def missed(nlp: Language, trees: Sequence[Tree]) -> list[Tree]:
    """Return the trees that the parser gets wrong in phrases, tags, function tags or traces."""
    asked = find_parser(nlp)[1].annotation

    def written(tree: Tree) -> Tree:
        functions = tree.functions if asked["functions"] else None
        empties = tree.empties if asked["traces"] else None
        return full_tree(replace(tree, functions=functions, empties=empties)).tree

    parses = _parsed(nlp, [tree.words for tree in trees])
    return [tree for tree, parse in zip(trees, parses) if written(tree) != written(parse)]


def _without_markup(tree: Tree, markup_tag: str) -> Tree | None:
    """Return the tree without leaves such as an example's number, if it has any and words too.

    The page's trees keep those, but a parser is not shown them when it reads a text. Only Penn's
    `NFP` is for markup alone. Any other tag is punctuation's too, and counts only at the start.
    """
    places = [place for place, tag in enumerate(tree.tags) if tag != markup_tag]
    if places and markup_tag != "NFP":
        places = list(range(places[0], len(tree.words)))
    if not 0 < len(places) < len(tree.words):
        return None
    position = partial(bisect_left, places)
    moved = (Phrase(label, position(start), position(end)) for label, start, end in tree.phrases)
    phrases = {number: phrase for number, phrase in enumerate(moved) if phrase.start < phrase.end}
    words, tags = ([column[place] for place in places] for column in (tree.words, tree.tags))
    return edit(tree, phrases, words, tags, position)


def _parsed(nlp: Language, sentences: Sequence[Sequence[str]]) -> list[Tree]:
    docs = (doc_from_words(nlp.vocab, words) for words in sentences)
    return [read_trees(doc)[0] for doc in pipe_with(nlp, docs, attention=False)]
