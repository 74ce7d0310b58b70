"""Collins's heads, Stanford dependencies, and how they reach a Doc and CoNLL-U."""

import random
import re

import pytest
import spacy
import tiny
from commands import rnng
from spacy import displacy
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc

from spacy_rnng import InputError
from spacy_rnng.trees.dependencies.conversion import Rules, to_dependencies
from spacy_rnng.trees.dependencies.stanford_relations import RULES
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.reading.brackets import parse_brackets
from spacy_rnng.trees.tree import Phrase, Tree


def read(short):
    """A tree whose leaves are written `word/TAG`."""
    return next(parse_brackets([re.sub(r"([^\s()]+)/([^\s()]+)", r"(\2 \1)", short)], "test"))


def arcs(tree, rules):
    heads, relations = to_dependencies(Parse(tree), rules)
    return {f"{r}({tree.words[h]},{w})" for w, h, r in zip(tree.words, heads, relations)}


STANFORD = {
    "(S (NP The/DT old/JJ barn/NN door/NN) (VP was/VBD n't/RB (VP painted/VBN)) ./.)": (
        "det(door,The) amod(door,old) nn(door,barn) nsubjpass(painted,door) auxpass(painted,was) "
        "neg(painted,n't) root(painted,painted) punct(painted,.)"
    ),
    "(S (NP Ann/NNP) (VP has/VBZ (VP been/VBN (NP a/DT pilot/NN))))": (
        "nsubj(pilot,Ann) aux(pilot,has) cop(pilot,been)"
    ),
    "(S (NP There/EX) (VP is/VBZ (NP soup/NN) (PP in/IN (NP (NP Bo/NNP 's/POS) pot/NN))))": (
        "expl(is,There) nsubj(is,soup) prep(is,in) pobj(in,pot) poss(pot,Bo) possessive(Bo,'s)"
    ),
    "(S (NP We/PRP) (VP sent/VBD (NP her/PRP) (NP two/CD maps/NNS) (NP last/JJ week/NN)))": (
        "iobj(sent,her) dobj(sent,maps) num(maps,two) tmod(sent,week)"
    ),
    "(S (NP I/PRP) (VP think/VBP (SBAR that/IN (S (NP he/PRP) (VP wants/VBZ "
    "(S (VP to/TO (VP give/VB (PRT up/RP)))))))))": (
        "ccomp(think,wants) mark(wants,that) xcomp(wants,give) aux(give,to) prt(give,up)"
    ),
    "(S (SBAR If/IN (S (NP it/PRP) (VP rains/VBZ))) (NP moss/NN) (VP looks/VBZ (ADJP fresh/JJ)))": (
        "advcl(looks,rains) acomp(looks,fresh)"
    ),
    "(NP (NP owls/NNS) (SBAR (WHNP that/WDT) (S (VP hunt/VBP (ADVP late/RB)))))": (
        "rcmod(owls,hunt) nsubj(hunt,that) advmod(hunt,late)"
    ),
    "(NP (NP tools/NNS) (SBAR (WHNP which/WDT) (S (NP we/PRP) (VP rely/VBP (PP on/IN)))))": (
        "pobj(on,which) nsubj(rely,we)"
    ),
    "(SBARQ (WHNP What/WP) (SQ did/VBD (NP you/PRP) (VP try/VB (S (VP to/TO (VP fix/VB))))))": (
        "dobj(fix,What) aux(try,did) nsubj(try,you)"
    ),
    "(SBARQ (WHNP Who/WP) (SQ is/VBZ (NP she/PRP)))": "root(Who,Who) cop(Who,is) nsubj(Who,she)",
    "(NP red/JJ ,/, gold/JJ and/CC green/JJ flags/NNS)": (
        "amod(flags,red) conj(red,gold) cc(red,and) conj(red,green)"
    ),
    "(NP both/DT goats/NNS and/CC young/JJ sheep/NNS)": (
        "preconj(goats,both) conj(goats,sheep) amod(sheep,young)"
    ),
    "(VP (VP sat/VBD) and/CC (ADVP then/RB) (VP slept/VBD))": "conj(sat,slept) advmod(slept,then)",
    "(NP (QP more/JJR than/IN two/CD million/CD) seeds/NNS)": (
        "mwe(than,more) quantmod(million,than) number(million,two) num(seeds,million)"
    ),
    "(NP (NP Eve/NNP) ,/, (NP (NP all/PDT the/DT hope/NN) (VP left/VBN)))": (
        "appos(Eve,hope) predet(hope,all) vmod(hope,left)"
    ),
    "(S (INTJ Oh/UH) (S (VP Baking/VBG)) (VP is/VBZ (ADJP (NP years/NNS) older/JJR "
    "(PP than/IN (S (VP brewing/VBG))))))": (
        "discourse(older,Oh) csubj(older,Baking) npadvmod(older,years) pcomp(than,brewing)"
    ),
    "(S (S (S (VP Fishing/VBG)) (VP got/VBD (VP banned/VBN))) ;/: (S (NP we/PRP) (VP left/VBD)))": (
        "csubjpass(banned,Fishing) parataxis(banned,left)"
    ),
}


@pytest.mark.parametrize(("short", "expected"), STANFORD.items())
def test_stanford_dependencies(short, expected):
    assert set(expected.split()) <= arcs(read(short), Rules.stanford)


def test_every_relation_has_an_example():
    shown = set(re.findall(r"(\w+)\(", " ".join(STANFORD.values())))
    # `agent` needs function tags, so test_tags.py has its example.
    assert shown | {"agent", "dep"} == {rule.relation for rule in RULES} | {"root"}


@pytest.mark.parametrize(
    ("short", "expected"),
    [
        ("(S (NP-SBJ I/PRP) (VP will/MD (VP go/VB)))", "dep(will,I) dep(will,go)"),
        ("(NP (NP Bo/NNP 's/POS) red/JJ hat/NN)", "dep('s,Bo) dep(hat,'s) dep(hat,red)"),
        ("(SBAR that/IN (S (VP to/TO (VP go/VB))))", "dep(that,to) dep(to,go)"),
        ("(NP (NP tea/NN) (PP with/IN (NP milk/NN)))", "dep(tea,with) dep(with,milk)"),
        ("(NP salt/NN and/CC oil/NN)", "dep(salt,and) dep(salt,oil)"),
        ("(FRAG (NP No/DT) (ADVP way/RB) !/.)", "root(way,way)"),
    ],
)
def test_collins_heads(short, expected):
    assert set(expected.split()) <= arcs(read(short), Rules.collins)


def random_tree(rng):
    labels = "S SBAR SBARQ SQ SINV VP NP WHNP PP QP ADJP ADVP PRN CONJP NML UNKNOWN"
    leaves = "is/VBZ to/TO and/CC ,/, cat/NN ten/CD more/JJR than/IN $/$ there/EX day/NN 's/POS"

    def phrase(depth):
        parts = [
            phrase(depth - 1) if depth and rng.random() < 0.5 else rng.choice(leaves.split())
            for _ in range(rng.randint(1, 5))
        ]
        return f"({rng.choice(labels.split())} {' '.join(parts)})"

    return read(phrase(3))


@pytest.mark.parametrize("rules", [Rules.stanford, Rules.collins])
def test_any_tree_gives_one_connected_tree(rules):
    rng = random.Random(0)
    deep = Tree(("a",) * 3000, ("NN",) * 3000, tuple(Phrase("NP", i, 3000) for i in range(3000)))
    for tree in [deep, *(random_tree(rng) for _ in range(2000))]:
        heads, relations = to_dependencies(Parse(tree), rules)
        for _ in range(len(heads).bit_length()):
            heads = [heads[head] for head in heads]
        assert relations.count("root") == 1
        assert set(heads) == {relations.index("root")}


def pipeline(rules, language="en", **settings):
    nlp = spacy.blank(language)
    nlp.add_pipe("rnng_parser", config={"inference": "greedy", "dependencies": rules, **settings})
    return nlp


def test_the_documented_example_works_with_spacys_tools():
    page = (tiny.ROOT / "docs" / "dependencies.md").read_text("utf-8")
    code, printed, names = re.search(r"```python\n(.*?)```", page, re.S)[1], [], {}
    exec(code, {"print": printed.append}, names)
    assert f"# {printed[0]}\n" in code
    doc, matcher = names["doc"], DependencyMatcher(names["nlp"].vocab)
    verb = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}
    agent = {"LEFT_ID": "verb", "REL_OP": ">>", "RIGHT_ID": "by", "RIGHT_ATTRS": {"DEP": "pobj"}}
    matcher.add("agent", [[verb, agent]])
    assert [[doc[i].text for i in found] for _, found in matcher(doc)] == [["signed", "mayor"]]
    assert "nsubjpass" in displacy.render(doc, jupyter=False)


@pytest.mark.parametrize("rules", list(Rules))
@pytest.mark.filterwarnings("ignore:A sentence has more")
def test_heads_leave_the_sentences_as_they_were(rules, bundled):
    nlp = pipeline(str(rules), max_length=12)
    texts = ["\n It  rained. \n\nWhat did you look\nat?\n", "", " ", f"Go. Now {'on ' * 20}it."]
    for doc, plain in zip(nlp.pipe(texts), bundled["greedy"].pipe(texts)):
        assert [sent.text for sent in doc.sents] == [sent.text for sent in plain.sents]
        assert [t for t in doc if t.dep_ == "ROOT"] == [sent.root for sent in doc.sents]
    given = Doc(nlp.vocab, ["Go", "\n", " ", "Stop"], sent_starts=[True, True, True, False])
    assert [token.head.i for token in nlp(given)] == [0, 1, 3, 3]


def test_a_wrong_setting_is_refused():
    with pytest.raises(InputError, match="Choose from: stanford, collins, attention"):
        pipeline("universal")
    with pytest.raises(InputError, match="for English"):
        pipeline("stanford", "de", pretrained="en_sm")("Die Katze schläft.")


@pytest.mark.parametrize("rules", list(Rules))
def test_the_commands_and_the_component_agree(rules):
    text = "The keys that we lost were found in the garden ."
    parse = ["parse", "-", "--pretokenized", "--inference", "greedy"]
    trees = rnng(*parse, "--format", "full", input=text).stdout
    converted = rnng("dependencies", "-", "--rules", rules, input=trees).stdout
    direct = rnng(*parse, "--format", "conllu", "--rules", rules, input=text).stdout
    assert direct == f"# newdoc id = 1\n{converted}"
    rows = [line.split("\t") for line in converted.splitlines() if line[:1].isdigit()]
    assert [(int(row[6]), row[7]) for row in rows] == [
        (0 if token.head == token else token.head.i + 1, token.dep_.lower())
        for token in pipeline(str(rules))(text)
    ]


def test_attention_needs_labels_that_the_model_knows():
    result = rnng("dependencies", "-", "--rules", "attention", input="(ZP (NN a))", status=1)
    assert "no phrase label 'ZP'" in result.stderr
