"""`spacy rnng draw`, the square brackets that linguists type, triangles and arrows."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from commands import rnng
from hypothesis import given
from hypothesis import strategies as st

from spacy_rnng import InputError, draw, to_latex
from spacy_rnng.analysis.display.layout import lay_out
from spacy_rnng.analysis.display.pictures import diagrams, for_handout
from spacy_rnng.analysis.display.typed import read_typed

WHO = "[CP [DP_i who] [C' [C[+wh] did] [TP [DP the old cat] [VP [V-trans see] t_i]]]]"
SEEN = "(S (NP-SBJ-1 (DT The) (NN cat)) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))))"


def outline(node):
    children = " ".join(map(outline, node.children))
    return f"({node.text}{'^' * node.is_folded} {children})" if children else node.text


def arrows(root):
    return [(trace.text, antecedent.text) for trace, antecedent in root.arrows()]


def texts(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter() if node.text]


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (WHO, "(CP (DPᵢ who) (C' (C[+wh] did) (TP (DP^ the old cat) (VP (V-trans see) tᵢ))))"),
        ("[S[NP cats][VP purr]]", "(S (NP cats) (VP purr))"),
        ("[.S [.NP cats ] [_VP purr ] ]", "(S (NP cats) (VP purr))"),
        (
            "\ufeff% mine\r\n[S\r\n  [^NP cats]\r\n  [VP^ [V purr] [Adv on]]]",
            "(S (NP^ cats) (VP^ purr on))",
        ),
        (r"[TP [T] [{v P} \[sic\]] [N snake_by (x)]]", "(TP T (v P [sic]) (N^ snake_by (x)))"),
        ("[ROOT [DP_{12} 0] [T_past ∅]]", "(ROOT (DP₁₂ 0) (Tₚₐₛₜ ∅))"),
    ],
)
def test_square_brackets_are_read_as_typed(typed, expected):
    assert list(map(outline, read_typed(typed))) == [expected]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("[S [NP a]\n[VP [V b]", r"Line 2, at '\[VP .*never closed"),
        ("[S a]]", "closes no bracket"),
        ("[S a] b", "outside the tree"),
    ],
)
def test_a_fault_in_the_brackets_is_placed(typed, message):
    with pytest.raises(InputError, match=message):
        draw(typed)


@given(st.text("[] ^_{}\\ti\n", max_size=30))
def test_any_typing_gives_a_picture_or_a_message(text):
    try:
        picture = draw(f"[S {text}]")
    except InputError:
        return
    assert "S" in texts(picture.to_bytes("svg"))
    latex = picture.to_bytes("tex").decode().replace("\\{", "").replace("\\}", "")
    assert latex.count("{") == latex.count("}")


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("[S [DP_i who] [S [D his_i] [V saw] t_i]]", [("tᵢ", "DPᵢ")]),
        ("[S [DP_i who] [CP t_i [VP [V saw] [DP_i t]]]]", [("tᵢ", "DPᵢ"), ("t", "tᵢ")]),
        ("[S [NP a man t_j] [V came] [PP_j from Rome]]", [("a man tⱼ", "PPⱼ")]),
        ("[S [VP saw t_i and t_j] [N_i x] [N_j y]]", [("saw tᵢ and tⱼ", f"N{i}") for i in "ᵢⱼ"]),
        ("[S [NP_i Ann] [V saw] [NP_i herself] t_k]", []),
    ],
)
def test_a_trace_points_to_its_antecedent(typed, expected):
    assert arrows(*read_typed(typed)) == expected


def test_folding_by_label_or_by_words_keeps_the_arrow():
    for name, expected, ends in [
        (
            "NP-SBJ",
            "(S (NP-SBJ-1^ The cat) (VP (VBD was) (VP (VBN seen) (NP (-NONE- *-1)))))",
            "*-1",
        ),
        ("was seen", "(S (NP-SBJ-1 (DT The) (NN cat)) (VP^ was seen *-1))", "was seen *-1"),
        ("S", "(S^ The cat was seen *-1)", None),
    ]:
        roots = diagrams(SEEN, attention=False, functions=True, traces=True)
        [root] = for_handout(roots, name, arrows=True)
        assert outline(root) == expected
        assert arrows(root) == ([(ends, "NP-SBJ-1")] if ends else [])
    with pytest.raises(InputError, match="'PP'"):
        draw(SEEN, fold=["NP", "PP"])


def test_an_arrow_passes_below_the_words_between_its_ends():
    layout = lay_out(read_typed("[S [A_i a] [B [C [D [E deep]]]] t_i]"))
    labels = {shapes[0].text: shapes[0] for shapes in layout.shapes.values()}
    start, (_, lane), _, end = layout.arrows[0].points
    assert labels["deep"].y < lane < layout.height
    assert end[0] == labels["a"].x and abs(start[0] - labels["tᵢ"].x) < 10
    folded = lay_out(read_typed("[S [A_i a] [B some long words t_i]]"))
    assert folded.width - 30 < folded.arrows[0].points[0][0] < folded.width - 10


def test_latex_has_roofs_subscripts_and_arrows():
    latex = to_latex(WHO)
    assert r"[{DP\textsubscript{i}} [{who}, name=n2]]" in latex and "[{the old cat}, roof]" in latex
    assert latex.count(r"\draw[-stealth] (n1.south)") == 1 and "draw" not in to_latex(
        WHO, arrows=False
    )


@pytest.mark.slow
def test_the_latex_compiles(tmp_path):
    if not shutil.which("kpsewhich") or subprocess.run(["kpsewhich", "forest.sty"]).returncode:
        pytest.skip("It needs pdflatex and forest.")
    trees = to_latex(WHO + "[T′ [T ∅] [V 50%_&,=]]") + to_latex(SEEN, traces=True, fold="The cat")
    preamble = r"\documentclass{article}\usepackage[linguistics]{forest}\begin{document}"
    (tmp_path / "a.tex").write_text(f"{preamble}\n{trees}\n\\end{{document}}", "utf-8")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], cwd=tmp_path, check=True)
    assert (tmp_path / "a.pdf").stat().st_size


def test_the_command_draws_given_trees_as_they_are_written(tmp_path):
    path = tmp_path / "trees.txt"
    path.write_text(f"\ufeff# two trees\r\n{SEEN}\r\n( {SEEN} )\r\n", "utf-8")
    assert texts(rnng("draw", path).stdout).count("NP-SBJ-1") == 2
    assert "*-1" not in texts(rnng("draw", "-", "--no-traces", input=SEEN).stdout)
    assert rnng("draw", WHO, "--format", "tex").stdout == to_latex(WHO) + "\n"
    assert "The cat" in texts(rnng("draw", "(S (NP The cat) (VP meows))", "--fold", "NP").stdout)
    for name, start in {"a.png": b"\x89PNG", "a.pdf": b"%PDF", "a.tex": b"\\begin"}.items():
        rnng("draw", WHO, "-o", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)


def test_the_command_parses_a_text():
    shown = texts(rnng("draw", "(1) Birds sing. Dogs bark.").stdout)
    assert {"Birds", "bark", "VP"} <= set(shown) and "NP-SBJ" not in shown
    assert "NP-SBJ" in texts(rnng("draw", "[Birds sing.]", "--text", "--functions").stdout)
    assert "ราคา3.5บาท" in "".join(texts(rnng("draw", "ราคา3.5บาท", "--any-language").stdout))


def test_the_command_names_what_it_cannot_draw(tmp_path):
    (tmp_path / "a.tex").write_text(WHO)
    for arguments, message in [
        (["missing.mrg"], "No such file"),
        (["[S [NP cats"], "never closed"),
        (["(S (NP (N cats))"], "unbalanced"),
        ([WHO * 101], "at most 100 trees"),
        ([WHO, "-o", tmp_path / "a.jpg"], "must end in"),
        ([tmp_path / "a.tex", "-o", tmp_path / "a.tex"], "also an input"),
    ]:
        assert message in rnng("draw", *arguments, status=1).stderr
