"""The words by which the sentence rules go: spaCy's for each language, and more for English."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from spacy.pipeline import Sentencizer
from spacy.util import get_lang_class

#: The marks that can end a sentence, in any script.
TERMINALS = "".join(Sentencizer.default_punct_chars) + "…"


def _word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Conventions(NamedTuple):
    """How a language is written. Abbreviations are without their last full stop."""

    #: After an abbreviation a capital proves little, unless the word is seldom part of a name.
    openers: frozenset[str]
    #: Those that spaCy's tokenizer knows, in their exact case.
    known_abbreviations: frozenset[str] = frozenset()
    #: Others that can end a sentence, in lower case like all the following.
    abbreviations: frozenset[str] = _word_set("etc")
    #: Abbreviations that introduce what follows them, and so never end a sentence.
    prefixes: frozenset[str] = _word_set("mr mrs mme mlle dr prof e.g i.e cf vs p.s")
    #: Abbreviations before a number, most of which are ordinary words elsewhere.
    number_prefixes: frozenset[str] = _word_set("no nr fig vol pp art tab tel")
    speech_verbs: frozenset[str] = frozenset()
    #: No line of any kind ends with one of these, unless its sentence goes on.
    dangling: frozenset[str] = frozenset()
    #: Whether an ordinal is written with a full stop: `am 3. Oktober`.
    has_ordinals: bool = False
    #: Whether the lists above have its usual abbreviations. If not, any short word may be one.
    knows_abbreviations: bool = False


_ENGLISH = Conventions(
    openers=_word_set(
        "The A An This That These Those There Here It Its He She They We You I His Her Their Our "
        "My Your What When Where Which Who Why How If But And Or So Yet Then Now However Thus "
        "Therefore Although Though While Because Since After Before As At In On For From By With "
        "To Of Some Many Most All Each Every Both Such No Not Yes Also Still Even Once Later "
        "Meanwhile Instead Please Is Are Was Were Do Does Did Can Could Would Should Let Nobody "
        "Nothing Everyone Everything Today Other Another One During Despite Moreover Finally "
        "Perhaps Maybe Well Oh Thanks Thank"
    ),
    abbreviations=_word_set(
        "etc al dr ms st mt ft jr sr esq gen col fr inc ltd co corp bros dept univ assn ave blvd "
        "rd approx ca incl esp resp misc govt eg ie ed eds oz lb lbs sq tsp tbsp hr hrs yr yrs spp "
        "jan feb apr aug sept oct nov dec cir supp ct ph"
    ),
    prefixes=_word_set(
        "mr mrs messrs mme mlle prof rev hon gov sen capt lt sgt cpl pvt maj adm cmdr supt insp "
        "e.g i.e cf viz vs ps p.s"
    ),
    number_prefixes=_word_set(
        "no nos fig figs vol vols pp ch chap sec sect art eq eqs ref refs para pt ex tab tel ext "
        "est min max app stat reg rep op br compl cong mar jun jul sep"
    ),
    speech_verbs=_word_set(
        "said says asked asks cried shouted exclaimed replied answered called yelled screamed "
        "demanded whispered muttered murmured snapped inquired enquired wondered repeated added "
        "gasped roared growled protested interrupted suggested insisted echoed"
    ),
    dangling=_word_set("the a an and or nor but of than my your our their its whose because &"),
    knows_abbreviations=True,
)
_ORDINAL_LANGUAGES = _word_set("cs da de et fi fo hr hu is lb lv nb nn pl sk sl sr tr")


@cache
def conventions(language: str) -> Conventions:
    """Return those of the language with this code. Text of no stated language counts as English."""
    found = _ENGLISH
    with suppress(ImportError):  # A bare `Vocab` names no language.
        defaults = get_lang_class(language or "en").Defaults
        if defaults.stop_words and language not in ("", "en"):
            openers = frozenset(map(str.capitalize, defaults.stop_words))
            found = Conventions(openers, has_ordinals=language in _ORDINAL_LANGUAGES)
        # spaCy lists every single letter, for the items of a list.
        dotted = (word for word in defaults.tokenizer_exceptions if word.endswith("."))
        found = found._replace(known_abbreviations=frozenset(w[:-1] for w in dotted if len(w) > 2))
    return found
