"""SyntaxGym suites, minimal pairs and generation, from the command line."""

import json

import nltk
import pytest
from commands import rnng

import spacy_rnng
from spacy_rnng import InputError
from spacy_rnng.analysis.suites.accuracy import report
from spacy_rnng.analysis.suites.formulas import Formula

VALUES = {("1", "a"): 3.0, ("2", "no-b"): 1.0, ("*", "a"): 3.0005}


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("(1;%a%) > (2;%no-b%)", True),
        ("[(1;%a%)-(2;%no-b%)]>2", False),
        ("(1;%a%) > 0 & (2;%no-b%) < 0", False),
        (" ((1;%a%) < -1) | [ (2;%no-b%) + 0.5 >= 1.5 ] ", True),
        ("(1;%a%) = (*;%a%)", True),
        ("(1;%a%) = (2;%no-b%)", False),
        ("1 > 0 | 1 > 0 & 0 > 1", False),
        ("1 > 0 | [1 > 0 & 0 > 1]", True),
        ("0 > 1 & 0 > 1 | 1 > 0", True),
    ],
)
def test_formulas(text, holds):
    assert Formula(text).holds(VALUES) is holds


@pytest.mark.parametrize(
    "text",
    [
        "print(1) > 0",
        "(1;%a%).real > 0",
        "9**9**9 > 0",
        "'a' > 'b'",
        "x > 0",
        "(1;%a%)",
        "",
        "1 >",
        "-" * 1900 + "1 > 0",
        "1+" * 5000,
        "0 > 1 & x",
        "1 > 0 | & 1 > 0",
    ],
)
def test_nothing_else_is_a_formula(text):
    with pytest.raises(InputError, match="formula"):
        Formula(text)


def test_intervals_are_wilsons_and_every_suite_counts_alike():
    found = report({"small": [True] * 8 + [False] * 2, "large": [False] * 100})
    assert found.suites["small"] == pytest.approx((10, 80, 49.02, 94.33), abs=0.01)
    assert found.suites["large"] == pytest.approx((100, 0, 0, 3.70), abs=0.01)
    assert found.mean == pytest.approx((110, 40, 24.51, 47.40), abs=0.01)


def suite(name, formula, metric="sum"):
    def condition(name, *texts):
        regions = [{"region_number": n, "content": text} for n, text in enumerate(texts, 1)]
        return {"condition_name": name, "regions": regions[::-1]}

    items = [
        {"conditions": [condition("good", "They", "", good), condition("bad", "They", "", bad)]}
        for good, bad in [("are", "is"), ("were", "am"), ("has", "have")]
    ]
    meta = {"name": name, "metric": metric}
    return json.dumps({"meta": meta, "predictions": [{"formula": formula}], "items": items})


def test_syntaxgym_reports_each_suite(tmp_path):
    (tmp_path / "a.json").write_text(suite("verb", "(3;%good%) < (3;%bad%)"))
    (tmp_path / "b.json").write_text(suite("same", "(1;%good%) + (2;%good%) = (1;%bad%)"))
    found = json.loads(rnng("syntaxgym", tmp_path, "--json").stdout)
    assert {name: round(suite["accuracy"]) for name, suite in found["suites"].items()} == {
        "verb": 67,
        "same": 100,
    }
    assert "same" not in rnng("syntaxgym", tmp_path, "--skip", "same").stdout
    for content, message in [
        (suite("c", "(4;%good%) > 0"), "no region 4"),
        (suite("c", "1 > 0").replace('"They"', '["They"]'), "is no string"),
        (suite("c", "1 > 0").replace('"bad"', '"good"'), "the same name"),
        ("{", "line 1"),
        ("{}", "lacks"),
        ("[]", "no SyntaxGym"),
    ]:
        (tmp_path / "c.json").write_text(content)
        error = rnng("syntaxgym", tmp_path, status=1).stderr
        assert "c.json" in error and message in error


@pytest.mark.parametrize("metric", ["mean", "max"])
def test_the_whole_sentence_is_the_sum_of_its_regions_under_any_metric(tmp_path, metric):
    (tmp_path / "a.json").write_text(suite("a", "(*;%good%) = (1;%good%) + (3;%good%)", metric))
    assert json.loads(rnng("syntaxgym", tmp_path, "--json").stdout)["mean"]["accuracy"] == 100


def test_pairs_come_as_json_lines_or_tables(tmp_path):
    good, bad = "They are here.", "They is here."
    records = [
        {"sentence_good": a, "sentence_bad": b, "UID": "verb"}
        for a, b in [(good, bad), (bad, good)]
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    (tmp_path / "mine.csv").write_text(
        f"Title;\nBad;Good\n{bad};{good}\n{good};{good}\n{bad};{good}\n"
    )
    for options, expected in [([], [50, 67]), (["--limit", 1, "--inference", "beam"], [100, 100])]:
        found = json.loads(rnng("pairs", tmp_path, "--json", *options).stdout)["suites"]
        assert [round(found[name]["accuracy"]) for name in ("verb", "mine")] == expected
    (tmp_path / "mine.tsv").write_text(f"good\tbad\n{good}\t{bad}\n")
    assert "would be one suite" in rnng("pairs", tmp_path, status=1).stderr
    (tmp_path / "a.jsonl").write_text('\n{"sentence_good": "Hi."}')
    assert "a.jsonl, line 2" in rnng("pairs", tmp_path, status=1).stderr


def test_what_is_left_out_of_a_report_is_named_and_fails_the_command(tmp_path):
    long = "very " * 2001
    (tmp_path / "a.json").write_text(suite("verb", "(3;%good%) < (3;%bad%)").replace("has", long))
    result = rnng("syntaxgym", tmp_path, "--json", status=3)
    assert "1 of 3 in verb" in result.stderr and json.loads(result.stdout)["mean"]["items"] == 2
    (tmp_path / "b.csv").write_text(f"good,bad\nWe are.,We is.\nWe are.,{long}\n")
    (tmp_path / "README.md").touch()
    result = rnng("pairs", tmp_path, "--json", status=3)
    assert "1 of 2 in b" in result.stderr and json.loads(result.stdout)["mean"]["items"] == 1
    assert result.stderr.count("a.json") == 1 and "README" not in result.stderr


def test_every_command_refuses_another_language_unless_told(tmp_path):
    german = "Die Katze meiner Nachbarin hat gestern eine kleine Maus gefangen"
    (tmp_path / "a.json").write_text(suite("a", "1 > 0").replace("They", german))
    (tmp_path / "a.csv").write_text(f"good,bad\n{german},{german}s\n")
    for command in [
        ["syntaxgym", tmp_path / "a.json"],
        ["pairs", tmp_path / "a.csv"],
        ["generate", german, "--count", 1, "--max-words", 12],
        ["next-words", german],
    ]:
        assert "--any-language" in rnng(*command, status=1).stderr
        assert rnng(*command, "--any-language").stdout


def test_sentences_that_reach_the_limit_of_words_are_counted():
    assert "3 of 3 sentences" in rnng("generate", "We saw the", "-n", 3, "--max-words", 4).stderr


def test_generation_continues_the_users_words_and_follows_its_seed(bundled):
    arguments = ["generate", "“The cat", "--count", 3, "--max-words", 8]
    lines = rnng(*arguments).stdout.splitlines()
    trees = list(map(nltk.Tree.fromstring, lines))
    assert len(trees) == 3
    assert all(
        tree.leaves()[:3] == ["“", "The", "cat"] and len(tree.leaves()) <= 8 for tree in trees
    )
    for seed in (0, 1):
        docs = spacy_rnng.generate("“The cat", bundled["greedy"], count=3, max_words=8, seed=seed)
        assert ([doc._.trees[0] for doc in docs] == trees) == (seed == 0)
    assert "temperature" in rnng("generate", "--temperature", 0, status=1).stderr


def test_next_words(bundled):
    assert rnng("next-words", "in the United").stdout.splitlines()[1].startswith("States\t")
    assert spacy_rnng.next_words("Birds sing.", bundled["greedy"], count=1)[0][0] is None
