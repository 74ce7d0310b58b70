"""Fetch MASC's trees at one commit, without the other 2.5 GB of its repository."""

import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from spacy_rnng import InputError

# The repository has most files in several folders. These hold one copy of each.
_ONLY_IN_FINAL = [
    "ReidSandra",
    "RindnerBonnie",
    "VOL15_3",
    "sw2014-UTF16-ms98-a-trans",
    "sw2015-ms98-a-trans",
    "sw2025-ms98-a-trans.ascii-1-NEW",
    "sw2071-UTF16-ms98-a-trans",
    "sw2078-UTF16-ms98-a-trans",
]
PATTERNS = [
    "/masc/annotations/Penn_Treebank/MASC1/**/*.mrg",
    "/masc/annotations/Penn_Treebank/MASC2and3/**/*.mrg",
    *(f"/masc/annotations/final/MASC1-PTB/{name}.mrg" for name in _ONLY_IN_FINAL),
]


def fetch_masc(repo: str, commit: str, folder: Path) -> None:
    """`folder` appears whole or not at all."""
    print(f"Fetching MASC (Ide et al. 2010, CC BY 3.0 US) from {repo}", flush=True)
    steps = [
        ["init", "--quiet"],
        ["remote", "add", "origin", repo],
        ["sparse-checkout", "set", "--no-cone", *PATTERNS],
        ["fetch", "--quiet", "--depth", "1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    with TemporaryDirectory(dir=folder.parent, prefix=".masc-") as clone:
        try:
            for step in steps:
                subprocess.run(["git", *step], cwd=clone, check=True)
            Path(clone, "masc", "annotations").rename(folder)
        except (OSError, subprocess.CalledProcessError):
            raise InputError(
                "Cannot fetch MASC, which takes git and a network. "
                "To use a local copy, add --vars.source PATH."
            ) from None
