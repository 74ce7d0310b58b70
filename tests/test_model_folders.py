"""A model is a folder: making one, finding it, and what a component takes from it."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
import spacy
import tiny
import torch
from commands import rnng

from spacy_rnng import InputError
from spacy_rnng.pipeline import catalogue
from spacy_rnng.pipeline.corpus import make_example
from spacy_rnng.pipeline.loading import find_parser, load
from spacy_rnng.pipeline.models.architectures import shims
from spacy_rnng.pipeline.models.shim import NetworkShim
from spacy_rnng.pipeline.models.tok2vec import encode
from spacy_rnng.pipeline.traits import Traits

TEXT = "The dog saw a cat."


def pipeline(language="en", **config):
    nlp = spacy.blank(language)
    nlp.add_pipe("rnng_parser", config=config)
    return nlp


def parser_of(nlp):
    return find_parser(nlp)[1]


def widths(nlp):
    return {part: shim.settings["width"] for part, shim in shims(parser_of(nlp).model).items()}


def edit_manifest(folder, **fields):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | fields))


@pytest.fixture(scope="module")
def project(trained, tmp_path_factory):
    """The package of a model whose architecture is not the default one."""
    folder = tmp_path_factory.mktemp("package")
    about = ["--description", 'for "tiny" tests', "--license", "CC-BY-4.0"]
    rnng("package", trained / "pipeline", "--name", "en_tiny", "--output", folder, *about)
    return folder


@pytest.fixture
def folder(project, tmp_path):
    return Path(shutil.copytree(project / "en_tiny", tmp_path / "models" / "en_tiny"))


@pytest.fixture
def for_any_language(folder, monkeypatch):
    """The only bundled model serves every language, and has no generative network."""
    edit_manifest(folder, languages=["xx"], default=True, parts=["tok2vec", "discriminative"])
    monkeypatch.setattr(catalogue, "FOLDER", folder.parent)


def test_a_folder_or_its_package_parses_as_the_pipeline_did(project, trained):
    def scores(nlp):
        """Rounding changes which trees so unsure a model samples, so these are of given trees."""
        parser, trees = parser_of(nlp), tiny.sample_trees()[:20]
        q, p = parser.networks()
        with torch.no_grad():
            vectors = encode(parser.model.get_ref("tok2vec"), [tree.words for tree in trees])
            return q.loss(trees, vectors).item(), p.loss(trees).item()

    expected = scores(spacy.load(trained / "pipeline"))
    for nlp in (pipeline(pretrained=str(project / "en_tiny")), load(project)):
        assert scores(nlp) == pytest.approx(expected, rel=0.001) and nlp(TEXT)._.lm_score < 0
        assert widths(nlp) == {"tok2vec": 64, "discriminative": 32, "generative": 32}
    about = tomllib.loads((project / "pyproject.toml").read_text())["project"]
    assert about["description"] == 'for "tiny" tests' and "[" not in about["dependencies"][0]


def test_a_saved_pipeline_outlives_the_folder_that_it_came_from(folder, tmp_path):
    edit_manifest(folder, settings={"proposal_weight": 0.25})
    nlp = pipeline(pretrained=str(folder))
    nlp.to_disk(tmp_path / "saved")
    shutil.rmtree(folder)
    saved = spacy.load(tmp_path / "saved")
    assert saved(TEXT)._.trees == nlp(TEXT)._.trees
    assert parser_of(saved).search_settings.proposal_weight == 0.25


def test_the_default_is_that_of_the_language(folder, monkeypatch):
    with pytest.raises(InputError, match="en_sm is for English, and this pipeline's language"):
        pipeline("de", pretrained="en_sm")("Hallo")
    edit_manifest(
        shutil.copytree(folder, folder.with_name("xx")), name="xx", languages=["xx"], default=True
    )
    edit_manifest(folder, default=True)
    monkeypatch.setattr(catalogue, "FOLDER", folder.parent)
    assert [parser_of(pipeline(code)).source.name for code in ("en", "de")] == ["en_tiny", "xx"]


def test_lang_chooses_a_commands_model_and_tokenizer(for_any_language):
    def words(language):
        result = rnng("parse", "-", "--lang", language, "--format", "jsonl", *anyhow, input=text)
        return [word for line in result.stdout.splitlines() for word in json.loads(line)["words"]]

    text, anyhow = "l'eau z.B. 猫狗", ["--any-language"]
    assert words("fr")[:2] == ["l'", "eau"] and words("zh")[-2:] == ["猫", "狗"]
    # spaCy's own tokenizer for Korean needs further packages.
    assert words("ko")[-1] == "猫狗"
    assert "no language 'qq'" in rnng("parse", "-", "--lang", "qq", input=text, status=1).stderr


def test_a_default_of_another_shape_loads_saves_and_loads_again(for_any_language, tmp_path):
    nlp = pipeline("de", inference="greedy")
    trees = nlp(TEXT)._.trees
    nlp.to_disk(tmp_path / "saved")
    saved = spacy.load(tmp_path / "saved")
    assert saved(TEXT)._.trees == trees
    assert widths(saved) == widths(nlp) == {"tok2vec": 64, "discriminative": 32}
    assert not parser_of(saved).traits.has_generative


def test_a_default_of_another_shape_leaves_training_and_stored_pipelines_alone(for_any_language):
    nlp = pipeline("de")
    nlp.initialize(lambda: [make_example(nlp.vocab, tree) for tree in tiny.sample_trees()[:20]])
    again = pipeline("de").from_bytes(nlp.to_bytes())
    assert (
        widths(again) == widths(nlp) == {"tok2vec": 384, "discriminative": 160, "generative": 256}
    )


def test_training_takes_the_architecture_of_its_start(folder):
    nlp = pipeline()
    examples = [make_example(nlp.vocab, tree) for tree in tiny.sample_trees()[:20]]
    parser_of(nlp).initialize(lambda: examples, start=str(folder))
    assert widths(nlp) == {"tok2vec": 64, "discriminative": 32, "generative": 32}
    assert nlp.update(examples)["rnng_parser"] > 0


def test_a_model_may_borrow_every_network_and_bring_only_settings(tmp_path, bundled):
    nlp = pipeline(proposal_weight=0.9)
    nlp.to_disk(tmp_path / "saved")
    arguments = ["--name", "en_mine", "--borrow", "en_sm", "--no-project"]
    rnng("package", tmp_path / "saved", "--output", tmp_path / "mine", *arguments)
    assert not list((tmp_path / "mine").glob("*.safetensors"))
    mine = load(tmp_path / "mine")
    assert parser_of(mine).search_settings.proposal_weight == 0.9
    assert mine(TEXT)._.lm_score == bundled["sampling"](TEXT)._.lm_score


def test_a_borrowed_network_with_other_labels_is_refused(trained, tmp_path):
    arguments = ["--name", "en_mine", "--output", tmp_path / "mine", "--borrow", "en_sm"]
    result = rnng("package", trained / "discriminative" / "model", *arguments, status=1)
    assert "same phrase labels" in result.stderr and not list(tmp_path.glob("mine/*"))


def test_packaging_overwrites_only_a_model_when_told_to_and_keeps_its_card(folder, trained):
    (folder / "README.md").write_text("Mine")
    command = ["package", trained / "discriminative/model", "--name", "en_tiny", "--no-project"]
    assert "holds something else" in rnng(*command, "-o", folder.parent, status=1).stderr
    assert "--existing replace" in rnng(*command, "-o", folder, status=1).stderr
    rnng(*command, "-o", folder, "--existing", "replace")
    model = catalogue.find_model(folder)
    assert (folder / "README.md").read_text() == "Mine" and model.license == "CC-BY-4.0"
    assert "generative" not in model.parts and not model.file("generative").exists()


def test_a_package_of_a_models_folder_keeps_its_licence(folder, tmp_path):
    rnng("package", folder, "--name", "en_again", "--output", tmp_path / "again")
    assert catalogue.find_model(tmp_path / "again").license == "CC-BY-4.0"


@pytest.mark.parametrize("name", ["en_sm", "json", "My Model"])
def test_a_name_that_cannot_be_installed_is_refused(name, trained, tmp_path):
    result = rnng("package", trained / "pipeline", "--name", name, "-o", tmp_path, status=1)
    assert "--name" in result.stderr


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"format": 99}, "Upgrade spacy-rnng"),
        ({"languages": "en"}, "languages must be a list"),
        ({"licence": "MIT"}, "licence"),
        ({"settings": {"beam": 3}}, "not beam"),
        ({"borrows": {"generative": "en_sm"}}, "once between them"),
        ({"parts": ["tok2vec", "discriminative"], "borrows": {"generative": "en_trf"}}, "has none"),
    ],
)
def test_a_mistake_in_a_manifest_is_named(fields, message, folder):
    edit_manifest(folder, **fields)
    with pytest.raises(InputError, match=message):
        pipeline(pretrained=str(folder))


def test_a_cut_off_file_is_named(folder):
    file = folder / "generative.safetensors"
    file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"generative network of en_tiny.*cut short"):
        pipeline(pretrained=str(folder))(TEXT)


def test_a_model_says_what_it_has_before_it_is_loaded():
    parser = parser_of(pipeline(pretrained="en_trf"))
    traits = parser.traits
    assert traits.is_penn and traits.has_traces and {"SBJ", "TMP"} <= set(traits.function_tags)
    assert set(traits.head_rules) == {"stanford", "collins", "attention"}
    assert {",", "-LRB-"} <= set(traits.punctuation_tags) and "$" not in traits.punctuation_tags
    assert all(shim.is_empty for shim in shims(parser.model).values())


def test_english_rules_go_by_the_labels_and_not_by_the_language(folder):
    edit_manifest(folder, languages=["xx"])
    assert pipeline("xx", pretrained=str(folder), dependencies="collins")(TEXT).has_annotation(
        "DEP"
    )
    german = Traits(("NP", "S", "PP"), ("ART", "NN", "VVFIN", "$."))
    assert german.punctuation_tags == ("$.",) and not german.head_rules
    with pytest.raises(InputError, match="for English trees"):
        german.require_rules("stanford")


@pytest.mark.parametrize(("name", "count"), [("en_sm", 0), ("en_trf", 1), ("en_lm", 1)])
def test_a_pipeline_over_a_pretrained_model_requires_the_extra(name, count):
    requirements = pipeline(pretrained=name).meta.get("requirements", [])
    assert [line.partition(">")[0] for line in requirements] == ["spacy-rnng[pretrained]"] * count


def test_a_model_that_is_slow_to_load_holds_up_no_other(folder, monkeypatch):
    slow, quick = (pipeline(pretrained=str(folder)) for _ in range(2))
    held_up, is_loading, may_go_on = shims(parser_of(slow).model)["tok2vec"], Event(), Event()
    usual = NetworkShim.load

    def load_when_told(shim, *arguments):
        if shim is held_up:
            is_loading.set()
            may_go_on.wait()
        usual(shim, *arguments)

    monkeypatch.setattr(NetworkShim, "load", load_when_told)
    with ThreadPoolExecutor(2) as pool:
        try:
            waiting = pool.submit(slow, TEXT)
            assert is_loading.wait(120)
            trees = pool.submit(quick, TEXT).result(120)._.trees
        finally:
            may_go_on.set()
    assert waiting.result()._.trees == trees


@pytest.mark.slow
def test_a_package_installs_in_a_new_environment_and_parses_by_its_name(project, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    python = shutil.which(
        "python", path=sysconfig.get_path("scripts", "venv", {"base": tmp_path / "venv"})
    )
    # It borrows torch, spaCy and spacy-rnng, so that nothing is downloaded.
    libraries = os.pathsep.join([str(tiny.ROOT), sysconfig.get_path("purelib")])

    def run(*arguments, text=None):
        variables = os.environ | {"PYTHONPATH": libraries}
        return subprocess.check_output(
            [python, *arguments], input=text, text=True, env=variables, cwd=tmp_path
        )

    source = shutil.copytree(project, tmp_path / "source")
    run("-m", "pip", "install", "--no-index", "--no-deps", "--no-build-isolation", source)
    shutil.rmtree(source)
    assert 'en_tiny: for "tiny" tests' in run("-m", "spacy", "rnng", "info")
    found = run("-m", "spacy", "rnng", "parse", "-", "--model", "en_tiny", text=TEXT)
    assert found.strip() == load(project)(TEXT)[:]._.parse_string
