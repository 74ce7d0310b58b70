"""`spacy rnng finetune` on small models. tests/explorer has it from end to end on the default."""

import pytest
import spacy
from commands import rnng

from spacy_rnng.training import finetuning
from spacy_rnng.trees.reading.single_tree import read_given

TREE = "(S (DP (D The) (NN dog)) (VP (VBD barked)) (. .))"
RIVAL = "(S (D The) (VP (NN dog) (VBD barked)) (. .))"


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name, value in {"REHEARSAL_SENTENCES": 12, "PROBE_SENTENCES": 4, "MAX_WORDS": 8}.items():
        monkeypatch.setattr(finetuning, f"_{name}", value)
    monkeypatch.setattr(finetuning, "_LEARN_RATE", 0.01)


def finetune(folder, trees, *options, status=0):
    (folder / "trees.mrg").write_text(trees)
    return rnng("finetune", folder / "trees.mrg", "-o", folder / "mine", *options, status=status)


@pytest.mark.slow
def test_a_pipeline_learns_one_tree_with_new_labels_and_is_not_overwritten(trained, tmp_path):
    start = "--model", trained / "pipeline"
    assert "1 of the 1 trees. Before, it was 0" in finetune(tmp_path, TREE, *start).stdout
    [sentence] = spacy.load(tmp_path / "mine")("The dog barked.").sents
    assert sentence._.parse_string == TREE
    assert "--existing replace" in finetune(tmp_path, RIVAL, *start, status=1).stderr


@pytest.mark.slow
def test_a_numbered_example_is_learned_as_the_parser_will_see_it(trained, tmp_path):
    numbered = TREE.replace("(S ", "(S (NFP -LRB-) (NFP 1) (NFP -RRB-) ")
    finetune(tmp_path, numbered, "--model", trained / "pipeline")
    [sentence] = spacy.load(tmp_path / "mine")("(1) The dog barked.").sents
    assert "(DP (D The) (NN dog)) (VP (VBD barked))" in sentence._.parse_string


@pytest.mark.slow
def test_trees_that_contradict_each_other_are_named(trained, tmp_path):
    result = finetune(
        tmp_path, TREE + RIVAL, "--model", trained / "pipeline", "--rounds", 2, status=3
    )
    assert "still misses" in result.stderr and "The dog barked ." in result.stderr
    assert (tmp_path / "mine" / "config.cfg").is_file()


@pytest.mark.slow
def test_a_model_that_cannot_generate_rehearses_a_text(trained, tmp_path):
    start = "--model", trained / "discriminative" / "model"
    assert "--text" in finetune(tmp_path, TREE, *start, status=1).stderr
    (tmp_path / "text.txt").write_text("".join(f"We saw {n} cats.\n\n" for n in range(2, 10)))
    assert (
        "In 2 other sentences"
        in finetune(tmp_path, TREE, *start, "--text", tmp_path / "text.txt").stdout
    )


def test_a_folder_of_other_things_is_left_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "notes.txt").touch()
    assert "something else" in finetune(tmp_path, TREE, "--existing", "replace", status=1).stderr


def test_trees_in_another_language_are_not_taught_to_the_english_model(tmp_path):
    words = "Die Katze meiner Nachbarin hat gestern eine kleine Maus gefangen"
    tree = f"(S {' '.join(f'(X {word})' for word in words.split())})"
    assert "--lang" in finetune(tmp_path, tree, status=1).stderr


def test_a_number_that_is_tagged_as_punctuation_is_markup_and_the_full_stop_is_not():
    plain = "(S (NP (PRON Sie)) (VP (VERB liest)) (PUNCT .))"
    [numbered] = read_given(plain.replace("(S ", "(S (PUNCT 1) (PUNCT -RRB-) "))
    assert finetuning._without_markup(numbered, "PUNCT").to_brackets() == plain
    assert finetuning._without_markup(*read_given(plain), "PUNCT") is None
