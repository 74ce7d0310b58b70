"""A user's corrections of one sentence: what each gesture demands, and the tree that obeys.

The browser keeps every step's `Correction`, and sends the latest with each request.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import count, product
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Span

from ....doc.records import read_trees
from ....errors import InputError
from ....pipeline.encoding import Place, make_encoder
from ....pipeline.loading import find_parser, pipe_with
from ....pipeline.prediction import with_heads
from ....trees.assembling import with_markup
from ....trees.labels import EMPTY_TAG, ROOT_WRAPPERS, base_label, function_tags
from ....trees.parses import Parse
from ....trees.reading.single_tree import read_given
from ....trees.transitions.constraints import ANY
from ....trees.tree import Phrase, Tree
from .sentences import Placed, Sentence, parse, to_doc
from .treebanks import to_brackets

#: The groups of `doc.spans` from which the page's parsers take their constraints.
SPAN_KEYS = {"required": "rnng_required", "forbidden": "rnng_forbidden"}
_GESTURES = "group", "reject", "relabel", "retag", "remove", "adopt", "write"


class Demand(NamedTuple):
    """A phrase that the tree must have. Its label may be `ANY`, or one that the model lacks."""

    label: str
    start: int
    end: int
    #: `None` leaves them to the model.
    functions: Sequence[str] | None = None


@dataclass(frozen=True)
class Correction:
    """A tree, and all that the user has said about it. Browsers store these fields as JSON."""

    tree: Tree
    #: Of those over the same words, the outermost comes first.
    required: Sequence[Demand] = ()
    forbidden: Sequence[Phrase] = ()
    #: The kind and position of each empty element that was taken out.
    removed: Sequence[tuple[str, int]] = ()

    @classmethod
    def from_json(cls, text: str, words: tuple[str, ...]) -> Correction:
        """Read what `to_json` gave for a sentence with these words."""
        try:
            fields = json.loads(text)
            correction = cls(
                _read_tree(fields["tree"], words),
                [Demand(*demand) for demand in fields["required"]],
                [Phrase(*phrase) for phrase in fields["forbidden"]],
                [(kind, position) for kind, position in fields["removed"]],
            )
            for _, start, end, *_ in fields["required"] + fields["forbidden"]:
                _check_range(correction.tree, start, end)
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(f"The stored correction cannot be read: {error}") from None
        return correction

    def to_json(self) -> dict[str, Any]:
        """Return the fields, with the tree in brackets."""
        return asdict(self) | {"tree": to_brackets(self.tree)}

    def requiring(self, demand: Demand) -> Correction:
        """Return it with one more phrase required. What was said before gives way to that."""
        label, start, end, _ = demand

        def gives_way(other: Demand) -> bool:
            if (other.start, other.end) == (start, end):
                return other.label in (ANY, label)
            return other.start < start < other.end < end or start < other.start < end < other.end

        lifted = {Phrase(ANY, start, end), Phrase(label, start, end)}
        return replace(
            self,
            required=[demand, *(other for other in self.required if not gives_way(other))],
            forbidden=[phrase for phrase in self.forbidden if phrase not in lifted],
        )

    def forbidding(self, phrase: Phrase) -> Correction:
        """Return it with one more phrase forbidden, and no longer required."""
        required = [
            demand
            for demand in self.required
            if demand[1:3] != phrase[1:] or phrase.label not in (ANY, demand.label)
        ]
        return replace(self, required=required, forbidden=[*self.forbidden, phrase])


@dataclass
class Editor:
    """The gestures on one sentence. Each returns the correction that follows `current`."""

    nlp: Language
    sentence: Sentence
    current: Correction

    def apply(self, gesture: str) -> Correction:
        """Return the result of a gesture in JSON, such as `{"retag": [0, "NN"]}`."""
        try:
            [(name, arguments)] = json.loads(gesture).items()
            return {known: getattr(self, known) for known in _GESTURES}[name](*arguments)
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise InputError(f"This correction does not fit the tree: {error!r}") from error

    def group(self, start: int, end: int, label: str) -> Correction:
        """Make the words a phrase, with this label unless it is blank, and parse again."""
        _check_range(self.current.tree, start, end)
        label = label.strip() and _checked_label(label)
        demand = Demand(base_label(label), start, end, function_tags(label) or None)
        return self._parsed(self.current.requiring(demand))

    def reject(self, number: int) -> Correction:
        """Rule out a phrase and parse again. If it is alone over its words, so is any label."""
        tree = self.current.tree
        phrase = tree.phrases[number]
        is_alone = sum(other[1:] == phrase[1:] for other in tree.phrases) == 1
        is_root = phrase.start <= self._first_word() and phrase.end == len(tree.words)
        wrong = phrase._replace(label=ANY) if is_alone and not is_root else phrase
        return self._parsed(self.current.forbidding(wrong))

    def relabel(self, number: int, label: str) -> Correction:
        """Change one phrase's label and function tags, and nothing else."""
        label, tree = _checked_label(label), self.current.tree
        old = tree.phrases[number]
        demand = Demand(base_label(label), old.start, old.end, function_tags(label))
        others = [other for other in self.current.required if other[:3] != old]
        correction = replace(self.current, required=others).requiring(demand)
        tree = _relabelled(tree, number, demand)
        places = {phrase: place for place, phrase in enumerate(tree.phrases)}
        required = sorted(correction.required, key=lambda other: places.get(Phrase(*other[:3]), 0))
        return replace(correction, tree=tree, required=required)

    def retag(self, word: int, tag: str) -> Correction:
        """Change one word's tag."""
        tags = list(self.current.tree.tags)
        tags[word] = _checked_label(tag)
        return replace(self.current, tree=replace(self.current.tree, tags=tuple(tags)))

    def remove(self, number: int) -> Correction:
        """Take out the empty element that has this place among them."""
        element = [empty for empty in self.current.tree.empties or () if empty.kind][number]
        removed = [*self.current.removed, (element.kind, element.position)]
        tree = _without_empties(self.current.tree, removed)
        return replace(self.current, tree=tree, removed=removed)

    def adopt(self, phrases: list[list], best: list[list]) -> Correction:
        """Take an alternative's phrases, and hold on to what sets it apart from the `best`."""
        chosen, rivals = ([Phrase(*phrase) for phrase in tree] for tree in (phrases, best))
        for _, start, end in chosen:
            _check_range(self.current.tree, start, end)
        parser, tree = find_parser(self.nlp)[1], self.current.tree.with_phrases(tuple(chosen))
        doc = next(pipe_with(self.nlp, [to_doc(self.nlp, [self.sentence])], inference="greedy"))
        encode = make_encoder(parser.model.get_ref("tok2vec"), [doc], parser.search_settings.int8)
        vectors = encode([Place.of(tree.words, 0, range(len(doc)))])
        network = parser.networks()[0]
        [tree] = network.annotate([tree], vectors, **parser.annotation)
        if network.has_attention:
            tree = with_heads(Parse(tree), network.attend([tree], vectors)[0]).tree
        required = [Demand(*phrase) for phrase in chosen if phrase not in rivals]
        return Correction(tree, required, [phrase for phrase in rivals if phrase not in chosen])

    def write(self, brackets: str) -> Correction:
        """Take a tree in brackets. All its phrases are then required."""
        tree = _read_tree(brackets, self.sentence.words)
        if self.current.tree.heads and not tree.heads and re.search(r"\(\S+-H\b", brackets):
            raise InputError("-H marks a head. Give it to one child of each phrase, or to none.")
        phrases = zip(tree.phrases, tree.functions or (), strict=True)
        return Correction(tree, [Demand(*phrase, functions) for phrase, functions in phrases])

    def _parsed(self, correction: Correction) -> Correction:
        """Return the correction with the model's best tree that obeys it."""
        labels, (words, spaces) = find_parser(self.nlp)[1].labels, self.sentence
        # Under constraints a parser sees markup too, and would make a phrase of an example's
        # number. So that is cut off, unless a demand tells it apart from the root.
        first, length = self._first_word(), len(words)
        inner = {demand[1:3] for demand in correction.required} - {(0, length)}
        if any(start < first or (start, end) == (first, length) for start, end in inner):
            first = 0
        doc = to_doc(self.nlp, [Sentence(words[first:], spaces[first:])])
        doc.spans[SPAN_KEYS["required"]] = [
            Span(doc, max(start - first, 0), end - first, label if label in labels else ANY)
            for label, start, end, _ in correction.required
        ]
        doc.spans[SPAN_KEYS["forbidden"]] = [
            Span(doc, max(start - first, 0), end - first, label)
            for wrong, start, end in _ruled_out(correction, first)
            for label in (ANY, *labels)
            if base_label(label) == base_label(wrong) and first < end
        ]
        tree = read_trees(next(pipe_with(self.nlp, [doc], inference="sampling")))[0]
        tree = with_markup(Parse(tree), words, range(first, length), {}, "").tree
        tree = _with_demanded_labels(replace(tree, tags=correction.tree.tags), correction.required)
        return replace(correction, tree=_without_empties(tree, correction.removed))

    def _first_word(self) -> int:
        """Return how many tokens of markup, such as `(1) *`, the sentence starts with."""
        markup = parse(self.nlp, Placed((self.sentence,), 0), "sampling").markup
        return next(word for word in count() if word not in markup)


def _ruled_out(correction: Correction, first_word: int) -> Iterator[Phrase]:
    """Yield each forbidden phrase, and the same with the punctuation around it.

    Otherwise a parser that is sure of a phrase would keep it, and only add the full stop to it.
    """
    is_mark = [not any(map(str.isalnum, word)) for word in correction.tree.words]
    needed = {(first_word, len(is_mark)), *(demand[1:3] for demand in correction.required)}
    for label, start, end in correction.forbidden:
        starts = [first for first in range(start + 1) if all(is_mark[first:start])]
        ends = [last for last in range(end, len(is_mark) + 1) if all(is_mark[end:last])]
        for first, last in product(starts, ends):
            if (first, last) == (start, end) or (max(first, first_word), last) not in needed:
                yield Phrase(label, first, last)


def _with_demanded_labels(tree: Tree, demands: Iterable[Demand]) -> Tree:
    """Return the tree with the demanded function tags, and the labels that its model lacks."""
    free = dict(enumerate(tree.phrases))
    labelled = [demand for demand in demands if demand.label != ANY]
    for demand in sorted(labelled, key=lambda demand: demand[:3] not in tree.phrases):
        over = [number for number, phrase in free.items() if phrase[1:] == demand[1:3]]
        if not over:
            words = " ".join(tree.words[demand.start : demand.end])
            raise InputError(
                f"The model lacks the label {demand.label}, so it cannot put that over “{words}” "
                "beside another. Use “Edit brackets”."
            )
        number = next((number for number in over if free[number].label == demand.label), over[0])
        tree = _relabelled(tree, number, demand)
        del free[number]
    return tree


def _relabelled(tree: Tree, number: int, demand: Demand) -> Tree:
    phrases, functions = list(tree.phrases), list(tree.functions or [()] * len(tree.phrases))
    phrases[number] = Phrase(*demand[:3])
    if demand.functions is not None:
        functions[number] = tuple(demand.functions)
    return replace(tree, phrases=tuple(phrases), functions=tuple(functions))


def _without_empties(tree: Tree, removed: Sequence[tuple[str, int]]) -> Tree:
    """Return the tree without these empty elements, or the phrases that held only them."""
    empties = dict(enumerate(tree.empties or (), len(tree.phrases)))
    for number, empty in reversed([*empties.items()]):
        is_hollow = not empty.kind and all(other.parent != number for other in empties.values())
        if is_hollow or (empty.kind, empty.position) in removed:
            del empties[number]
    new: dict[int | None, int] = {
        old: i for i, old in enumerate([*range(len(tree.phrases)), *empties])
    }
    moved = (
        e._replace(parent=new[e.parent], antecedent=new.get(e.antecedent)) for e in empties.values()
    )
    return replace(tree, empties=tuple(moved))


def _read_tree(brackets: str, words: tuple[str, ...]) -> Tree:
    """Return the one tree in the brackets, which must be over the sentence's words."""
    trees = read_given(brackets, needs_tags=True)
    # Reading changes some spellings, such as `-LRB-`, so the words are compared as read.
    flat = Tree(words, ("X",) * len(words), (Phrase("X", 0, len(words)),))
    if len(trees) != 1 or trees[0].words != read_given(flat.to_brackets())[0].words:
        raise InputError(f"Expected one tree over the words “{' '.join(words)}”.")
    tree = trees[0].as_written()
    return replace(tree, words=words, phrases=trees[0].phrases, has_added_root=False)


def _checked_label(label: str) -> str:
    label = label.strip()
    is_reserved = base_label(label) in (EMPTY_TAG, *ROOT_WRAPPERS) or "H" in function_tags(label)
    if is_reserved or not re.fullmatch(r"[^\s()\[\]{}]+", label):
        raise InputError(
            f"“{label[:40]}” cannot be a label. It needs one word without brackets, and treebanks "
            f"reserve ROOT, TOP, {EMPTY_TAG} and -H."
        )
    return label


def _check_range(tree: Tree, start: int, end: int) -> None:
    if not 0 <= start < end <= len(tree.words):
        raise InputError(f"The sentence has no words from {start} to {end}.")
