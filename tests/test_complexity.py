"""L2SCA's counts, on trees that are counted here by Lu's definitions, and the command."""

import csv
import io

import pytest
from commands import rnng
from spacy.tokens import Doc
from spacy.vocab import Vocab

import spacy_rnng
from spacy_rnng import InputError
from spacy_rnng.doc.records import write_parses
from spacy_rnng.trees.parses import Parse
from spacy_rnng.trees.reading.single_tree import read_given

HEADER = (
    "Filename,W,S,VP,C,T,DC,CT,CP,CN,MLS,MLT,MLC,C/S,VP/T,C/T,DC/C,DC/T,T/S,CT/T,CP/T,CP/C,"
    "CN/T,CN/C"
)
#: W, S, VP, C, T, DC, CT, CP, CN
COUNTS = {
    "(S (NP-SBJ (PRP I)) (VP (VBP know) (SBAR (IN that) (S (NP-SBJ (JJ old) (NNS cats) (CC and) "
    "(NNS dogs)) (VP (VBP nap))))) (. .))": (8, 1, 2, 2, 1, 1, 1, 1, 2),
    "(S (S (NP (PRP We)) (VP (VBD ate))) (, ,) (CC and) (S (S-NOM (NP (-NONE- *)) "
    "(VP (VBG paying))) (VP (VBD hurt))))": (5, 1, 3, 2, 2, 0, 0, 0, 1),
    "(SQ (VBZ Is) (NP (PRP$ his) (NN x-ray)) (ADJP (JJ ready)) (. ?))": (3, 1, 1, 1, 1, 0, 0, 0, 0),
    "(S (VP (VB Go)))": (1, 1, 1, 1, 1, 0, 0, 0, 0),
    "(FRAG (RB Not) (-LRB- -LRB-) (RB yet) (-RRB- -RRB-))": (2, 1, 0, 1, 1, 0, 0, 0, 0),
    "(NP (NN Tea))": (1, 1, 0, 0, 0, 0, 0, 0, 0),
}


def table(*arguments, **options):
    return list(csv.DictReader(io.StringIO(rnng("complexity", *arguments, **options).stdout)))


@pytest.mark.parametrize("tree", COUNTS)
def test_the_counts(tree):
    assert tuple(spacy_rnng.l2sca(tree).values())[:9] == COUNTS[tree]


def test_a_row_for_each_file_of_trees(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "all.mrg").write_text("\n".join(COUNTS))
    (tmp_path / "=1+1.mrg").write_text("(NP (NN Tea))")
    rnng("convert", "all.mrg", "-o", "all.spacy")
    whole, tea, stored = table("all.mrg", "=1+1.mrg", "all.spacy")
    assert ",".join(whole).startswith(f"{HEADER},mean_depth")
    assert [whole[name] for name in ("W", "T", "MLT", "DC/C")] == ["20", "6", "3.3333", "0.1429"]
    assert (tea["Filename"], tea["MLT"], tea["max_depth"]) == ("'=1+1.mrg", "0.0", "1")
    assert stored == whole | {"Filename": "all.spacy"}


def test_a_folder_of_texts_is_parsed(tmp_path):
    (tmp_path / "a.txt").write_text("(The dog slept.) We left because it rained.")
    (tmp_path / "b.txt").write_text("")
    essay, empty = table(tmp_path, "--inference", "greedy")
    assert [essay[name] for name in ("W", "S", "C", "DC")] == ["8", "2", "3", "1"]
    assert (empty["Filename"], empty["W"]) == (str(tmp_path / "b.txt"), "0")
    assert (
        "also an input" in rnng("complexity", tmp_path, "-o", tmp_path / "a.txt", status=1).output
    )
    assert "No such file" in rnng("complexity", tmp_path / "c.txt", status=1).output


def test_a_texts_means_are_over_its_words_and_leave_out_fallbacks():
    # Yngve: 1 0, and 0.
    trees = read_given("(S (NP (NNS Birds)) (VP (VBP sing))) (NP (NN Tea)) (X (XX a) (XX b))")
    doc = Doc(Vocab(), [word for tree in trees for word in tree.words])
    parses = [Parse(trees[0]), Parse(trees[1]), Parse(trees[2], is_fallback=True)]
    write_parses(doc, zip([range(2), range(2, 3), range(3, 5)], parses))
    with pytest.warns(UserWarning, match="too long"):
        assert spacy_rnng.complexity(doc)[:5] == (3, 2, 1, pytest.approx(1 / 3), 1)
    row = spacy_rnng.l2sca(doc)
    assert (row["W"], row["S"], row["mean_depth"], row["unparsed"]) == (3, 2, 1.5, 1)


def test_the_counts_need_tags():
    with pytest.raises(InputError, match="tag on every word"):
        spacy_rnng.l2sca("(S (NP Birds) (VP sing))")
