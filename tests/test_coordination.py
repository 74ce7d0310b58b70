"""`conjuncts` and `expand`."""

import pytest
from hypothesis import given, settings
from spacy.tokens import Doc
from test_roles import ANY_TREE, VOCAB, read

from spacy_rnng import InputError, conjuncts, expand, find
from spacy_rnng.doc.noun_chunks import use_noun_chunks
from spacy_rnng.doc.records import write_parses
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.spacing import spaces_before


def typed(short, *, spaced=True):
    """The tree on a Doc with the spaces of ordinary text, or with none."""
    tree = read(short)
    spaces = [spaced and space for space in spaces_before(tree.words)]
    doc = Doc(VOCAB, list(tree.words), [*spaces[1:], False])
    write_parses(doc, [(range(len(doc)), Parse(tree))])
    return doc


@pytest.mark.parametrize(
    ("short", "plain", "negated"),
    [
        ("(NP tea/NN ,/, hot/JJ milk/NN ,/, or/CC rum/NN)", "tea|hot milk|rum", ""),
        ("(NP red/JJ and/CC green/JJ apples/NNS)", "red|green", ""),
        ("(NP Ann/NNP Lee/NNP and/CC Bo/NNP Ray/NNP)", "Ann Lee|Bo Ray", ""),
        ("(S (PP in/IN May/NN) ,/, (S go/VB) and/CC (S see/VB) ./.)", "go|see", ""),
        ("(VP either/CC (VP go/VB) or/CC (ADVP just/RB) (VP stay/VB))", "go|stay", ""),
        ("(UCP (ADJP old/JJ) (CONJP as/RB well/RB as/IN) (NP junk/NN))", "old|junk", ""),
        ("(NP the/DT Netherlands/NNP and/CC Belgium/NNP)", "the Netherlands|Belgium", ""),
        ("(VP was/VBD (ADJP dry/JJ) and/CC (PP in/IN (NP order/NN)))", "dry|in order", ""),
        ("(S But/CC (NP it/PRP) (VP rained/VBD))", "", ""),
        ("(S (INTJ Well/UH) ,/, but/CC (NP it/PRP) (VP rained/VBD))", "", ""),
        ("(NP (NP Ann/NNP) ,/, (NP my/PRP$ aunt/NN))", "", ""),
        ("(NP (NP tea/NN) (CONJP but/CC not/RB) (NP coffee/NN))", "tea", "coffee"),
        ("(NP tea/NN but/CC not/RB coffee/NN)", "tea", "coffee"),
        ("(NP (NP tea/NN) but/CC (NP not/RB coffee/NN))", "tea", "not coffee"),
        ("(NP (NP tea/NN) ,/, not/RB (NP coffee/NN))", "tea", "coffee"),
        ("(NP (NP tea/NN) (CONJP rather/RB than/IN) (NP coffee/NN))", "tea", "coffee"),
        ("(NP not/RB (NP tea/NN) but/CC (NP coffee/NN))", "coffee", "tea"),
        ("(NP neither/CC tea/NN nor/CC coffee/NN)", "", "tea|coffee"),
        ("(NP not/RB only/RB (NP tea/NN) but/CC also/RB (NP rum/NN))", "tea|rum", ""),
        ("(VP (VP came/VBD) but/CC (VP did/VBD not/RB (VP stay/VB)))", "came|did not stay", ""),
    ],
)
def test_conjuncts(short, plain, negated):
    doc = typed(short)
    assert "|".join(map(str, conjuncts(doc))) == plain
    assert "|".join(map(str, conjuncts(doc, negated=True))) == negated


@pytest.mark.parametrize(
    ("short", "readings"),
    [
        ("(NP (ADJP red/JJ and/CC green/JJ) apples/NNS)", "red apples|green apples"),
        (
            "(NP the/DT red/JJ ,/, blue/JJ or/CC tan/JJ cup/NN)",
            "the red cup|the blue cup|the tan cup",
        ),
        (
            "(S (NP We/PRP) (VP wash/VBP and/CC dry/VBP"
            " (NP both/CC cups/NNS and/CC pans/NNS)) ./.)",
            "We wash cups.|We wash pans.|We dry cups.|We dry pans.",
        ),
        ("(NP (NP (ADJP hot/JJ or/CC iced/JJ) tea/NN) and/CC (NP rum/NN))", "hot tea|iced tea|rum"),
        ("(NP (CONJP not/RB only/RB) (NP tea/NN) (CONJP but/CC also/RB) (NP rum/NN))", "tea|rum"),
        ("(NP (NP tea/NN) (CONJP but/CC not/RB) (NP coffee/NN))", "tea"),
        ("(VP was/VBD not/RB (VP lost/VBN but/CC sold/VBN))", "was sold"),
        ("(VP (VP sat/VBD) and/CC (ADVP then/RB) (VP slept/VBD))", "sat|then slept"),
        ("(VP do/VB not/RB (VP drink/VB or/CC drive/VB))", "do not drink|do not drive"),
        ("(NP a/DT cup/NN)", "a cup"),
        ("(NP Mr./NNP and/CC Mrs./NNP Lee/NNP)", "Mr. Lee|Mrs. Lee"),
        ("(VP saw/VBD (NP \"/`` (NP Up/NNP) \"/'' and/CC (NP Jaws/NNP)))", "saw Up|saw Jaws"),
        ("(S Try/VB (NP (NP tea/NN) or/CC \"/`` (NP rum/NN)) ./. \"/'')", "Try tea.|Try rum."),
        ("(NP \"/`` tea/NN or/CC rum/NN \"/'')", '"tea"|"rum"'),
        ('(NP "/`` tea/NN or/CC rum/NN)', '"tea|"rum'),
    ],
)
def test_expand(short, readings):
    assert "|".join(expand(typed(short))) == readings


@pytest.mark.parametrize(
    "short",
    [
        "(PP between/IN (NP Rome/NNP and/CC Bern/NNP))",
        "(NP (ADJP more/JJR and/CC more/JJR) tea/NN)",
        "(NP Marks/NNP &/CC Spencer/NNP)",
        "(NP (QP two/CD and/CC a/DT half/NN) tons/NNS)",
        "(NP pre-/JJ and/CC postwar/JJ huts/NNS)",
        "(VP do/VB not/RB (VP drink/VB and/CC drive/VB))",
        "(S We/PRP (ADVP never/RB) (VP mix/VBP (NP tea/NN and/CC rum/NN)))",
        "(NP neither/CC tea/NN nor/CC coffee/NN)",
        "(VP do/VBP n't/RB (VP want/VB (NP tea/NN but/CC coffee/NN)))",
    ],
)
def test_expand_leaves_whole_what_holds_only_of_the_whole(short):
    doc = typed(short)
    assert expand(doc) == [doc.text]


@pytest.mark.parametrize(
    ("short", "chunks"),
    [
        ("(NP a/DT check/NN -/HYPH in/RP)", "a check-in"),
        ("(NP both/CC Ann/NNP and/CC Bo/NNP)", "Ann|Bo"),
        ("(NP Mr./NNP and/CC Mrs./NNP Lee/NNP)", "Mr. and Mrs. Lee"),
    ],
)
def test_a_noun_chunk_has_whole_words_and_whole_conjuncts(short, chunks):
    doc = typed(short)
    use_noun_chunks(doc)
    assert "|".join(map(str, doc.noun_chunks)) == chunks


def test_expand_keeps_to_its_span_and_refuses_too_many_readings():
    doc = typed("(S (NP Ann/NNP or/CC Bo/NNP) (VP has/VBZ (NP tea/NN and/CC rum/NN)))")
    assert expand(doc[2:]) == ["Bo has tea", "Bo has rum"]
    with pytest.raises(InputError, match="1,000 readings"):
        expand(typed(f"(X {'(NP tea/NN or/CC rum/NN) ' * 40})"))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(ANY_TREE)
def test_conjuncts_lie_in_order_in_their_phrase_and_a_reading_only_drops_words(tree):
    for phrase in find(tree, "__ < (__ < __)"):
        edges = [edge for part in conjuncts(phrase) for edge in (part.start, part.end)]
        assert [phrase.start, *edges, phrase.end] == sorted([phrase.start, *edges, phrase.end])
    readings = expand(tree)
    assert readings
    for reading in readings:
        words = iter(tree.words)
        assert all(word in words for word in reading.split())
