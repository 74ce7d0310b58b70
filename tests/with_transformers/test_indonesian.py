"""id_trf as a user meets it: installed with pip, and run as its card says."""

import os
import re
import shutil
import subprocess
import sys

import pytest
import tiny

from spacy_rnng import InputError
from spacy_rnng.nn.pretrained.files import find_folder
from spacy_rnng.pipeline.manifest import Manifest

PACKAGE = tiny.ROOT / "models" / "id_trf"


def test_the_installed_package_runs_the_example_of_its_card(tmp_path):
    base = Manifest.read(PACKAGE / "id_trf").base_models["tok2vec"]
    try:
        find_folder(base["name"], base["revision"])
    except InputError as error:
        pytest.skip(str(error))
    source, site = shutil.copytree(PACKAGE, tmp_path / "source"), tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-deps", "--target", site, source]
    subprocess.run([sys.executable, "-m", *install], check=True)

    card = (site / "id_trf" / "README.md").read_text("utf-8")
    code = re.search(r"```py\n(.*?)```", card, re.S)[1]
    program = f"import spacy, spacy_rnng\n{code}assert nlp('Ia tidur.')._.lm_score < 0"
    paths = os.pathsep.join([str(site), *sys.path])
    printed = subprocess.check_output(
        [sys.executable, "-c", program], env=os.environ | {"PYTHONPATH": paths}, text=True
    )
    assert printed.strip() and f"# {printed}" in code
