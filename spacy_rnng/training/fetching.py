"""Fetching a corpus's trees at one commit, without the other gigabytes of its repository."""

import subprocess
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..errors import InputError

# MASC's repository has most files in several folders. These hold one copy of each.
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


class Corpus(NamedTuple):
    credit: str
    #: The repository's folder that holds the trees, if any, and which of its files to take.
    folder: str
    patterns: list[str]


CORPORA = {
    "masc": Corpus(
        "MASC (Ide et al. 2010, CC BY 3.0 US)",
        "masc/annotations",
        [
            "Penn_Treebank/MASC1/**/*.mrg",
            "Penn_Treebank/MASC2and3/**/*.mrg",
            *(f"final/MASC1-PTB/{name}.mrg" for name in _ONLY_IN_FINAL),
        ],
    ),
    "craft": Corpus(
        "CRAFT (Verspoor et al. 2012, CC BY 3.0)", "structural-annotation/treebank/penn", ["*.tree"]
    ),
    "icon": Corpus("ICON (Lim et al. 2023, CC BY-SA 4.0)", "id/constituency", ["*.txt"]),
    "sst": Corpus("the Stanford Sentiment Treebank (Socher et al. 2013)", "fiveclass", ["*.txt"]),
}


def fetch(corpus: Corpus, repository: str, commit: str, folder: Path) -> None:
    """Write the corpus's trees to `folder`, which appears whole or not at all."""
    patterns = [str(PurePosixPath("/", corpus.folder, pattern)) for pattern in corpus.patterns]
    folder.parent.mkdir(parents=True, exist_ok=True)
    steps = [
        ["init", "--quiet"],
        ["remote", "add", "origin", repository],
        ["sparse-checkout", "set", "--no-cone", *patterns],
        ["fetch", "--quiet", "--depth", "1", "--filter=blob:none", "origin", commit],
        ["checkout", "--quiet", "FETCH_HEAD"],
    ]
    with TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        clone = Path(scratch, "clone")
        clone.mkdir()
        try:
            for step in steps:
                subprocess.run(["git", *step], cwd=clone, check=True)
            Path(clone, corpus.folder).rename(folder)
        except (OSError, subprocess.CalledProcessError):
            raise InputError(
                f"Cannot fetch {repository}, which takes git and a network. To use a local copy, "
                "add --vars.source PATH, or --vars.craft_source PATH for the teacher's CRAFT."
            ) from None
