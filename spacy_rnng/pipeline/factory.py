"""The `rnng_parser` factory. Every `Language()` imports this module, so it stays light."""

from collections.abc import Callable
from typing import Any, Literal

from spacy.language import Language
from thinc.api import Model

from .manifest import UNTUNED_SETTINGS
from .score_weights import PARSER_WEIGHT

_SYSTEM = {"transitions": "top-down", "max_open": 100, "max_unary": 4}

#: What trains if a config names no architecture. spaCy merges it into every stored config, so no
#: value may change. A pretrained model may have any other: see `models/shapes.py`.
DEFAULT_MODEL = {
    "@architectures": "spacy_rnng.Parser.v1",
    "tok2vec": {
        "@architectures": "spacy_rnng.BiLSTMTok2Vec.v1",
        "width": 384,
        "depth": 2,
        "word_width": 96,
        "affix_width": 32,
        "affix_rows": 12000,
        "min_count": 2,
        "max_words": 38000,
    },
    "discriminative": {
        "@architectures": "spacy_rnng.Discriminative.v1",
        "width": 160,
        "summary_width": 256,
        "layers": 1,
        "composition": "ends",
        "stack": True,
        "buffer": True,
        "history": False,
        **_SYSTEM,
        "span_width": 0,
    },
    "generative": {
        "@architectures": "spacy_rnng.Generative.v1",
        "width": 256,
        "summary_width": 256,
        "layers": 2,
        "composition": "attention",
        "stack": True,
        "buffer": False,
        "history": False,
        "linearised": False,
        "places": False,
        **_SYSTEM,
        "min_count": 2,
        "max_words": 38000,
    },
}


@Language.factory(
    "rnng_parser",
    assigns=["token.tag", "token.pos", "token.is_sent_start", "doc._.constituents", "doc._.trees"],
    default_config={
        "model": DEFAULT_MODEL,
        "pretrained": None,
        "base_model": None,
        "int8": None,
        "language_model": None,
        "inference": "sampling",
        "samples": "auto",
        "flattening": 1.0,
        "proposal_weight": None,
        "span_weight": None,
        "seed": 0,
        "attention": False,
        "beam_size": 100,
        "word_beam_size": 40,
        "fast_track": 1,
        "look_ahead": True,
        "recovery": True,
        "published_beam": None,
        "partial_trees": 0,
        "k_best": 5,
        "calibration": None,
        "context": "doc",
        "line_breaks": "auto",
        "required_spans": None,
        "uncrossed_spans": None,
        "dependencies": None,
        "spans": None,
        "function_tags": True,
        "traces": True,
        "overwrite_tags": False,
        "prefix": "",
        "max_length": 2000,
        "frozen": [],
        "training_precision": "float32",
        "guided_heads": None,
        "scorer": {"@scorers": "spacy_rnng.Scorer.v1"},
    },
    default_score_weights={
        "brackets_f": PARSER_WEIGHT,
        "brackets_p": 0.0,
        "brackets_r": 0.0,
        "rnng_tag_acc": 0.0,
        "brackets_per_type": None,
    },
)
def make_parser(
    nlp: Language,
    name: str,
    model: Model,
    inference: str,
    samples: int | Literal["auto"],
    flattening: float,
    proposal_weight: float | None,
    seed: int,
    attention: bool,
    max_length: int,
    frozen: list[str],
    training_precision: str,
    scorer: Callable | None,
    beam_size: int,
    word_beam_size: int,
    fast_track: int,
    look_ahead: bool,
    partial_trees: int,
    dependencies: str | None,
    spans: dict[str, str] | None,
    prefix: str,
    k_best: int,
    calibration: list[float] | None,
    required_spans: str | None,
    uncrossed_spans: str | None,
    recovery: bool = True,
    published_beam: int | None = None,
    function_tags: bool = True,
    traces: bool = True,
    guided_heads: str | None = None,
    overwrite_tags: bool = False,
    pretrained: str | None = None,
    base_model: str | None = None,
    span_weight: float | None = None,
    context: str = "doc",
    language_model: str | None = None,
    line_breaks: str = "auto",
    int8: bool | None = None,
) -> Any:
    """Make the component. docs/settings.md describes each argument."""
    from ..search.settings import SearchSettings
    from .component import RNNGParser
    from .constraints import SpanKeys
    from .models.shapes import leave_open

    tunable: dict[str, Any] = {
        "proposal_weight": proposal_weight,
        "span_weight": span_weight,
        "calibration": None if calibration is None else tuple(calibration),
        "int8": int8,
        "language_model": language_model,
    }
    left_null = {key: UNTUNED_SETTINGS[key] for key, value in tunable.items() if value is None}
    leave_open(model, DEFAULT_MODEL)
    search_settings = SearchSettings(
        inference=inference,
        samples=samples,
        flattening=flattening,
        seed=seed,
        attention=attention or dependencies == "attention",
        beam_size=beam_size,
        word_beam_size=word_beam_size,
        fast_track=fast_track,
        look_ahead=look_ahead,
        recovery=recovery,
        published_beam=published_beam,
        partial_trees=partial_trees,
        k_best=k_best,
        context=context,
        **(tunable | left_null),
    )
    return RNNGParser(
        nlp,
        model,
        name,
        search_settings=search_settings,
        max_length=max_length,
        frozen=frozen,
        training_precision=training_precision,
        scorer=scorer,
        dependencies=dependencies,
        spans=spans,
        prefix=prefix,
        span_keys=SpanKeys(required_spans, uncrossed_spans),
        function_tags=function_tags,
        traces=traces,
        guided_heads=guided_heads,
        overwrite_tags=overwrite_tags,
        line_breaks=line_breaks,
        name_of_model=pretrained,
        base_model=base_model,
        left_null=left_null,
    )
