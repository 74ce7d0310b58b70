"""Writing when the disk is full, and after a writer was killed."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from tempfile import gettempdir

import pytest
import tiny
from commands import rnng, train
from released import stored

from spacy_rnng.io.atomic import remove_abandoned, replacing

resource = pytest.importorskip("resource")
TREES = tiny.SAMPLE / "train.mrg"
TEXT = "".join(f"Birds sing {number} songs.\n" for number in range(40))
PARSE = ["parse", "-", "--model", stored.STORED / "pipeline", "--inference", "greedy"]


@contextmanager
def room_for(size):
    """A longer file fails as it would on a full disk, with no name in the error."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("out.txt", PARSE),
        ("out.spacy", [*PARSE, "--format", "spacy"]),
        ("out.xlsx", [*PARSE, "--format", "phrases", "--lines", "--chunk-words", 1]),
        ("out.spacy", ["convert", TREES]),
        ("out.mrg", ["convert", TREES, "--format", "brackets"]),
        ("out.conllu", ["dependencies", TREES]),
    ],
)
def test_the_message_names_the_file_and_the_old_one_stays(name, arguments, tmp_path):
    output = tmp_path / name
    output.write_text("old")
    with room_for(1500):
        errors = rnng(*arguments, "--output", output, input=TEXT, status=1).stderr
        gc.collect()
    named = gettempdir() if output.suffix == ".xlsx" else output  # A sheet is built there.
    assert f"Error: {named}" in errors and errors.endswith(": File too large.\n")
    assert output.read_text() == "old" and not list(tmp_path.rglob("*.partial"))


def test_a_folder_that_does_not_fit_is_named(tmp_path):
    pipeline = stored.STORED / "pipeline"
    with room_for(1500):
        assembled = rnng("assemble", pipeline, pipeline, "-o", tmp_path / "joined", status=1)
        assert not list(tmp_path.iterdir())
        copied = rnng("new-project", tmp_path / "project", status=1)
    assert f"Error: {tmp_path / 'joined'}: " in assembled.stderr
    assert f"Error: {tmp_path / 'project'}" in copied.stderr


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="It needs a device that is full.")
@pytest.mark.parametrize("arguments", [PARSE, ["convert", TREES, "--format", "brackets"]])
def test_a_full_standard_output_gives_one_message(arguments):
    command = [sys.executable, "-m", "spacy", "rnng", *map(str, arguments)]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, input="Hi.", stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.stderr.endswith("Error: standard output: No space left on device.\n")
    assert done.returncode == 1 and "Traceback" not in done.stderr


def kill_while_writing(path):
    program = (
        "import os, pathlib, sys; from spacy_rnng.io.atomic import replacing\n"
        f"with replacing(pathlib.Path(sys.argv[1])): os.kill(os.getpid(), {signal.SIGKILL:d})"
    )
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == -signal.SIGKILL


def test_the_next_writer_removes_what_a_killed_one_left(tmp_path):
    kill_while_writing(tmp_path / "out")
    assert len(list(tmp_path.glob(".*.partial"))) == 1
    with replacing(tmp_path / "out") as file:
        file.write(b"new")
    assert os.listdir(tmp_path) == ["out"]


def test_a_living_writer_and_the_users_files_are_left_alone(tmp_path):
    (tmp_path / ".notes.partial").touch()
    with replacing(tmp_path / "out") as first:
        with replacing(tmp_path / "out") as second:
            second.write(b"second")
        remove_abandoned(tmp_path)
        first.write(b"first")
    assert (tmp_path / "out").read_text() == "first"
    assert sorted(os.listdir(tmp_path)) == [".notes.partial", "out"]


def test_a_run_removes_killed_checkpoints_of_any_release(corpus, tmp_path):
    kill_while_writing(tmp_path / "checkpoint.safetensors")
    (tmp_path / f".{'a' * 32}.partial").touch()
    train("generative", corpus, tmp_path)
    assert os.listdir(tmp_path) == ["model"]
