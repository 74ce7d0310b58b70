"""Each layer imports only those before it, and an unused install costs almost nothing."""

import ast
import subprocess
import sys

import pytest
import tiny

LAYERS = ["trees", "nn", "search", "pipeline", "training", "jobs", "analysis", "cli"]
FORBIDDEN = {"trees": {"torch", "spacy", "thinc"}, "nn": {"spacy", "thinc"}}
FORBIDDEN["search"] = FORBIDDEN["nn"]
PACKAGE = tiny.ROOT / "spacy_rnng"


def imported(path):
    """The layers and the libraries that a file imports anywhere."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom) and getattr(node, "level", 0) != 1:
            for name in [getattr(node, "module", None) or alias.name for alias in node.names]:
                yield name.removeprefix("spacy_rnng.").split(".")[0]


def test_every_folder_is_a_known_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_before_it(layer):
    forbidden = FORBIDDEN.get(layer, set()) | set(LAYERS[LAYERS.index(layer) + 1 :])
    for path in (PACKAGE / layer).rglob("*.py"):
        assert not forbidden & set(imported(path)), path


def test_a_process_without_the_component_loads_no_network_and_registers_no_extension():
    program = (
        "import spacy, sys; spacy.blank('en')('Hi'); "
        "assert not spacy.tokens.Doc.has_extension('trees'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "spacy_rnng.pipeline.factory" in modules
    assert not {"nltk", "spacy_rnng.nn", "spacy_rnng.search", "safetensors"} & set(modules)
