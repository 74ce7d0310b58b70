"""The `rnng_parser` component: parsing Docs, and learning from their trees."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Model, Optimizer, set_dropout_rate
from thinc.types import Floats2d

from ..doc.dependencies import choose_rules, set_dependencies
from ..doc.extensions import registration
from ..doc.noun_chunks import use_noun_chunks
from ..doc.queries.phrases import find
from ..doc.records import write_parses
from ..doc.tags import fill_tags
from ..errors import CountedWarning, InputError, InputWarning
from ..io.texts import LineBreaks
from ..search.protocol import DiscriminativeModel, GenerativeModel
from ..search.settings import SearchSettings
from ..trees.dependencies.conversion import Rules
from ..trees.dependencies.head_children import TREEBANK, Guide
from ..trees.parses import Parse
from ..trees.queries.patterns import compile_pattern
from . import encoding
from .constraints import SpanKeys
from .models.architectures import shims
from .outline import Outline
from .prediction import in_buffers, parse_places
from .weights import PretrainedPipe

_RNNGS = ("discriminative", "generative")
_GUIDES: dict[str | None, Guide] = {
    guide: guide for guide in (Rules.stanford, Rules.collins, TREEBANK)
}
_NO_TREES = (
    "{} was initialised for training, but its examples have held no trees so far. Make the corpus "
    'with `spacy rnng convert`, and read it with @readers = "spacy_rnng.Corpus.v1".'
)

#: For each Doc, each sentence's token indices and parse.
Predictions = list[list[tuple[Sequence[int], Parse]]]


class RNNGParser(PretrainedPipe):
    """Puts trees, attention heads and language-model scores on Docs.

    Its arguments are the settings of docs/settings.md, and those of `PretrainedPipe`.
    """

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        max_length: int,
        frozen: Sequence[str],
        training_precision: str,
        scorer: Callable | None,
        dependencies: str | None,
        prefix: str,
        spans: Mapping[str, str] | None,
        span_keys: SpanKeys,
        function_tags: bool,
        traces: bool,
        guided_heads: str | None,
        overwrite_tags: bool,
        line_breaks: str,
        **of_weights: Any,
    ) -> None:
        if max_length < 1:
            raise InputError(f"max_length is {max_length}, but must be at least 1.")
        if not set(frozen) <= set(_RNNGS):
            raise InputError(f"frozen is {list(frozen)}, but may only list {' and '.join(_RNNGS)}.")
        if training_precision not in ("float32", "auto"):
            raise InputError(f"training_precision is {training_precision!r}. Use float32 or auto.")
        if guided_heads is not None and guided_heads not in _GUIDES:
            raise InputError(
                f"guided_heads is {guided_heads!r}. Use stanford, collins, {TREEBANK} or null."
            )
        if line_breaks not in list(LineBreaks):
            raise InputError(f"line_breaks is {line_breaks!r}. Use auto, always or never.")
        super().__init__(nlp, model, name, **of_weights)
        self.max_length, self.frozen, self.scorer = max_length, tuple(frozen), scorer
        self.rules = None if dependencies is None else choose_rules(dependencies)
        use_noun_chunks(self.vocab, stanford=self.rules is Rules.stanford)
        for shim in shims(model).values():
            shim.reduced_precision = training_precision == "auto"
            shim.guided_heads = _GUIDES.get(guided_heads)
        self.annotation = {"functions": function_tags, "traces": traces}
        self.overwrite_tags, self.prefix, self.span_keys = overwrite_tags, prefix, span_keys
        self.spans, self.line_breaks = dict(spans or {}), LineBreaks(line_breaks)
        for pattern in self.spans.values():
            compile_pattern(pattern)
        registration.register(prefix)

    def __call__(self, doc: Doc, **settings: Any) -> Doc:
        """Parse a Doc. Search `settings`, from spaCy's `component_cfg`, hold for this call."""
        return next(self.pipe([doc], **settings), doc)

    def pipe(
        self, stream: Iterable[Doc], *, batch_size: int = 1000, **settings: Any
    ) -> Iterator[Doc]:
        """Parse Docs, with the sentences of several in each batch."""
        for docs in in_buffers(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs, **settings))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def predict(
        self,
        docs: Iterable[Doc],
        *,
        with_vectors: bool = False,
        rescore: bool = True,
        **settings: Any,
    ) -> Predictions:
        """Parse every sentence. A Doc that has no sentence boundaries gets them here.

        with_vectors: whether each parse keeps what the encoder made of its words.
        rescore: whether the search may use the generative model.
        """
        docs, search = list(docs), self.search_settings.but(**settings)
        networks, language_model = self.networks(search), self.language_model(search)
        if self.rules:
            self.traits.require_rules(self.rules)
        registration.register(self.prefix)  # A process that was spawned has not run `__init__`.
        outlines = [Outline(doc, self.line_breaks, self.span_keys, self.max_length) for doc in docs]
        system = networks[0].system
        places = [
            p for number, outline in enumerate(outlines) for p in outline.places(number, system)
        ]
        if too_long := sum(outline.too_long for outline in outlines):
            what = (
                f"Sentences of more than {self.max_length} words ({self.name}'s max_length), "
                "which get a flat tree and no score"
            )
            warnings.warn(CountedWarning(what, too_long), stacklevel=1)
        parses: list[dict[int, Parse]] = [{} for _ in docs]
        for place, parse in parse_places(
            self.model,
            networks if rescore else (networks[0], None),
            language_model,
            search,
            self.annotation,
            docs,
            places,
            with_vectors,
        ):
            parses[place.doc][place.leaves[0]] = parse
        tag = self.traits.markup_tag
        return [list(outline.assemble(found, tag)) for outline, found in zip(outlines, parses)]

    def set_annotations(self, docs: Iterable[Doc], predictions: Predictions) -> None:
        """Store the parses on the Docs, with the tags, dependencies and spans that follow."""
        for doc, parses in zip(docs, predictions):
            write_parses(doc, parses)
            fill_tags(doc, parses, overwrite=self.overwrite_tags)
            if doc.vocab is not self.vocab:  # It is sourced from another pipeline.
                use_noun_chunks(doc, stanford=False)
            if self.rules:
                set_dependencies(doc, parses, self.rules)
            for key, pattern in self.spans.items():
                doc.spans[key] = find(doc, pattern)

    def networks(
        self, search_settings: SearchSettings | None = None
    ) -> tuple[DiscriminativeModel, GenerativeModel | None]:
        """Return the torch models, or raise `InputError` if the search needs one that is absent."""
        self.ensure_weights()
        networks = {name: shim.network for name, shim in shims(self.model).items()}
        if "discriminative" not in networks:
            raise InputError("Parsing needs a discriminative model. See `spacy rnng assemble`.")
        search = search_settings or self.search_settings
        lacks_heads = search.attention and not networks["discriminative"].has_attention
        if (search.inference == "beam" or lacks_heads) and "generative" not in networks:
            raise InputError(
                'There is no generative model. Use inference = "sampling" or "greedy", without '
                "attention, or add one with `spacy rnng assemble`."
            )
        return networks["discriminative"], networks.get("generative")

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
        further_loss: Callable[[Floats2d], Floats2d] | None = None,
    ) -> dict[str, float]:
        """Learn from the reference trees, if any. The gradient is that of the loss per word.

        further_loss: from the encoder's vectors, (words, width), to another loss's gradient.
        """
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        examples = list(examples)
        validate_examples(examples, "RNNGParser.update")
        if not any(len(example.x) for example in examples):
            return losses
        tok2vec, docs = self.model.maybe_get_ref("tok2vec"), [example.x for example in examples]
        listens = tok2vec is not None and encoding.is_listener(tok2vec)
        trees, places = encoding.read_examples(examples, aligned=listens)
        if not trees or "discriminative" in self.frozen:
            encoding.skip_update(tok2vec, docs)
        if not trees:
            if self._is_untrained:
                warnings.warn(_NO_TREES.format(self.name), InputWarning, stacklevel=1)
            return losses
        self._is_untrained = False
        self.ensure_weights()
        set_dropout_rate(self.model, drop)
        per_word = 1 / sum(len(tree.words) for tree in trees)
        if tok2vec is not None and "discriminative" not in self.frozen:
            vectors, backprop_vectors = encoding.begin_update(tok2vec, docs, places)
            loss, backprop = self.model.get_ref("discriminative").begin_update((trees, vectors))
            d_vectors = backprop(per_word)
            if further_loss:
                d_vectors += per_word * further_loss(vectors)
            backprop_vectors(d_vectors)
            losses[self.name] += loss
        if self.model.has_ref("generative") and "generative" not in self.frozen:
            self.traits.require_rules(shims(self.model)["generative"].guided_heads)
            loss, backprop = self.model.get_ref("generative").begin_update(trees)
            backprop(per_word)
            losses[self.name] += loss
        if sgd not in (None, False):
            self.finish_update(sgd)
        return losses
