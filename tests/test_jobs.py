"""`spacy rnng parse` on a corpus: records, workers, and being killed."""

import gzip
import io
import json
import shutil
import subprocess
import sys
import time
import tracemalloc
import zlib
from contextlib import nullcontext, suppress
from itertools import chain
from threading import Thread

import pandas as pd
import psutil
import pytest
import spacy
import tiny
from commands import rnng
from distributed import Client, LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st
from released import stored
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab
from srsly import msgpack_loads

from spacy_rnng import to_frame
from spacy_rnng.doc.records import doc_from_words
from spacy_rnng.jobs.chunks import Job
from spacy_rnng.jobs.docbins import write_docbin
from spacy_rnng.jobs.earlier_work import sentences_in
from spacy_rnng.jobs.journal import Journal
from spacy_rnng.pipeline.corpus import TreeCorpus

FAST = ["--inference", "greedy", "--format", "jsonl"]
SMALL_CHUNKS = [*FAST, "--chunk-words", "60"]


def rows(text):
    return [(row["id"], row["text"]) for row in map(json.loads, text.splitlines())]


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "texts.jsonl"
    texts = [" ".join(tree.words) for tree in tiny.sample_trees()] * 2
    path.write_text("".join(json.dumps({"id": i, "text": t}) + "\n" for i, t in enumerate(texts)))
    return path


@pytest.fixture(scope="module")
def expected(source):
    return rnng("parse", source, *FAST).stdout


def test_files_folders_gzip_and_json_lines_keep_their_ids_and_order(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in" / "b").mkdir(parents=True)
    (tmp_path / "in" / "a.txt").write_text("\nOne\nline. Two.\n\n\nThree.")
    (tmp_path / "in" / "cover.png").write_bytes(b"\x89PNG")
    records = '\ufeff{"id": "x y", "text": "Four."}\r\n\r\n{"text": "Five."}\r\n{"text": " "}'
    (tmp_path / "in" / "b" / "c.jsonl.gz").write_bytes(gzip.compress(records.encode()))
    ids = ["in/a.txt:2", "in/a.txt:2", "in/a.txt:6", "x y", "in/b/c.jsonl.gz:3", "-:1"]
    texts = ["One line.", "Two.", "Three.", "Four.", "Five.", "Six."]
    assert rows(rnng("parse", "in", "-", *FAST, input="Six.").stdout) == list(zip(ids, texts))

    options = ["--inference", "greedy", "--chunk-words", 1, "--format"]
    lines = rnng("parse", "in", *options, "conllu").stdout.splitlines()
    assert [line[12:] for line in lines if line.startswith("# sent_id")] == list("12345")
    assert [line[14:] for line in lines if line.startswith("# newdoc")] == ids[1:5]
    rnng("parse", "in", *options, "spacy", "--output", "a.spacy")
    docs = list(DocBin().from_disk("a.spacy").get_docs(spacy.blank("en").vocab))
    assert [doc.user_data["id"] for doc in docs[:4]] == ids[1:5] and docs[3]._.trees
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.spacy", "in"]
    for output in ("in/a.txt", "in/new.txt"):
        assert "input" in rnng("parse", "in", "--output", output, status=1).stderr


def test_bad_records_are_named_and_the_rest_is_parsed(tmp_path):
    bad = [b"{", b"[1]", b'{"body": 5}', b'{"body": "caf\xe9"}', b'{"body": "\\ud800"}', b"\0"]
    bad += [b'{"key": [], "body": "Hi."}', b"[" * 100_000]
    good = b'{"key": 7, "body": "Hi."}'
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([good, *bad, good]))
    (tmp_path / "b.jsonl.gz").write_bytes(gzip.compress(good)[:20])
    (tmp_path / "c.jsonl").write_bytes(good)
    fields = ["--text-field", "body", "--id-field", "key"]
    result = rnng("parse", tmp_path, *FAST, *fields, status=3)
    assert rows(result.stdout) == [(7, "Hi.")] * 3
    assert all(f"a.jsonl, line {number}: " in result.stderr for number in range(2, 10))
    assert "b.jsonl.gz: damaged" in result.stderr and "could not be read: 9." in result.stderr


def test_a_file_that_is_left_out_of_a_folder_is_named(tmp_path):
    (tmp_path / "a.txt").write_text("Birds sing.")
    (tmp_path / "cover.png").touch()
    assert "cover.png" in rnng("parse", tmp_path, *FAST).stderr
    (tmp_path / "b.rtf").write_text("Owls hoot.")
    result = rnng("parse", tmp_path, *FAST, status=3)
    assert len(rows(result.stdout)) == 1 and "b.rtf" in result.stderr


def test_text_in_another_language_stops_the_job_before_it_writes(tmp_path):
    text = "Gestern haben unsere Nachbarn ihre kleine Katze wieder zum Tierarzt gebracht."
    arguments = ["parse", "-", *FAST, "--output", tmp_path / "out"]
    assert "--any-language" in rnng(*arguments, input=text, status=1).stderr
    assert not any(tmp_path.iterdir())
    rnng(*arguments, "--any-language", input=text)
    assert rows((tmp_path / "out").read_text()) == [("1", text)]


def test_an_input_that_is_all_bad_leaves_the_output_as_it_was(tmp_path):
    (tmp_path / "a.txt").write_text("Birds sing.\n" * 50, "utf-16")
    (tmp_path / "out").write_text("old")
    errors = rnng("parse", tmp_path / "a.txt", "--output", tmp_path / "out", status=1).stderr
    assert errors.count("--encoding") == 1 and (tmp_path / "out").read_text() == "old"


def wait_for_parts(output, is_running):
    folder = output.with_name(f"{output.name}.parts")
    while len(list(folder.glob("*.part"))) < 3:
        assert is_running()
        time.sleep(0.005)
    return folder


@pytest.mark.slow
def test_a_killed_job_resumes_with_nothing_lost_or_doubled(source, expected, tmp_path, monkeypatch):
    arguments = ["parse", str(source), *SMALL_CHUNKS, "--output", str(tmp_path / "out")]
    command = [sys.executable, "-m", "spacy", "rnng", *arguments, "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        folder = wait_for_parts(tmp_path / "out", lambda: process.poll() is None)
        process.kill()
        process.communicate(timeout=120)  # The pipe closes once the workers have ended too.
    assert not (tmp_path / "out").exists()
    done, parsed, parse = len(list(folder.glob("*.part"))), [], Job.parse
    monkeypatch.setattr(Job, "parse", lambda job, chunk: parsed.append(chunk) or parse(job, chunk))
    rnng(*arguments)
    assert (tmp_path / "out").read_text("utf-8") == expected and not folder.exists()
    resumed = len(parsed)
    rnng(*arguments)
    assert len(parsed) - resumed == resumed + done


@pytest.mark.parametrize("name", ["brackets", "full", "jsonl", "conllu", "spacy"])
def test_a_chunk_from_earlier_rules_is_reused_only_with_todays_sentences(
    name, tmp_path, monkeypatch
):
    text = "Birds sing (a lot).\n\nIt shut in 2019.We left.\n\nPets\nDogs bark.\n\n- Owls hoot."
    arguments = ["parse", "-", "--inference", "greedy", "--format", name, "--chunk-words", 1]
    rnng(*arguments, "-o", tmp_path / "whole", input=text)
    with monkeypatch.context() as patch:
        patch.setattr(Journal, "remove", lambda _: None)
        start = Journal.__init__
        patch.setattr(Journal, "__init__", lambda *given: start(*given[:2], given[3], *given[3:]))
        patch.setattr("spacy_rnng.jobs.chunks.make_doc", one_sentence)
        rnng(*arguments, "-o", tmp_path / "out", input=text)
    parsed, parse = [], Job.parse
    monkeypatch.setattr(Job, "parse", lambda job, chunk: parsed.extend(chunk) or parse(job, chunk))
    rnng(*arguments, "-o", tmp_path / "out", input=text)
    assert [record.id for record in parsed] == ["3", "5", "8"]
    found, wanted = (
        sentences_in((tmp_path / file).read_bytes(), name) for file in ("out", "whole")
    )
    assert found == wanted and len(found) == 6


def one_sentence(nlp, text, **_):
    return doc_from_words(
        nlp.vocab, [token.text for token in nlp.make_doc(text) if not token.is_space]
    )


def test_a_shard_from_earlier_rules_for_sentences_is_kept(model, tmp_path, monkeypatch):
    (tmp_path / "a.txt").write_text("He can wait.\n\nYou took it in 2019.We can wait.")
    output = tmp_path / "trees"
    arguments = ["label", tmp_path / "a.txt", "--model", model, "--shard-words", 1, "-o", output]
    with monkeypatch.context() as patch:
        patch.setattr("spacy_rnng.training.labelling.make_doc", one_sentence)
        rnng(*arguments)
    assert "2 shards, of which 0 are left" in rnng(*arguments).stdout
    assert sorted(len(tree.words) for tree in TreeCorpus(output)) == [4, 8]


def test_parts_from_other_settings_are_not_reused(tmp_path, monkeypatch):
    arguments = ["parse", "-", "--format", "jsonl", "--output", tmp_path / "out"]
    with monkeypatch.context() as patch:
        patch.setattr("spacy_rnng.jobs.journal.Journal.remove", lambda _: None)
        rnng(*arguments, "--inference", "greedy", input="Birds sing.")
    rnng(*arguments, input="Birds sing.")
    assert json.loads((tmp_path / "out").read_text())["lm_score"] < 0


@pytest.mark.slow
def test_dask_gives_the_same_output_though_a_worker_is_killed(source, expected, tmp_path):
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **where) as cluster,
        Client(cluster) as client,
    ):
        victim = psutil.Process(min(client.run(lambda: psutil.Process().pid).values()))
        options = ["--scheduler", cluster.scheduler_address, "--output", tmp_path / "out"]
        job = Thread(target=rnng, args=["parse", source, *SMALL_CHUNKS, *options], daemon=True)
        job.start()
        wait_for_parts(tmp_path / "out", job.is_alive)
        victim.kill()
        assert not (tmp_path / "out").exists()
        job.join()
    assert (tmp_path / "out").read_text("utf-8") == expected


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(stored.STORED / "pipeline", tmp_path / "model")


@pytest.fixture
def too_long(model):
    """The arguments of a job in several chunks, with three sentences past `max_length`."""
    spacy.load(model, config={"components.rnng_parser.max_length": 4}).to_disk(model)
    return ["parse", stored.STORED / "lines.txt", "--model", model, "--lines", "--chunk-words", 6]


def counts_three_long_sentences(result):
    [line] = result.stderr.splitlines()
    return "more than 4 words" in line and line.endswith(": 3.")


@pytest.mark.parametrize("jobs", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_sentences_past_the_limit_are_counted_once(too_long, jobs):
    result = rnng(*too_long, "--jobs", jobs, status=3)
    assert counts_three_long_sentences(result) and len(result.stdout.splitlines()) == 6


@pytest.mark.slow
def test_dask_workers_with_threads_count_them_too(too_long):
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    cluster = LocalCluster(n_workers=1, threads_per_worker=3, **where)
    try:
        result = rnng(*too_long, "--scheduler", cluster.scheduler_address, status=3)
    finally:
        with suppress(TimeoutError):
            cluster.close()
    assert counts_three_long_sentences(result)


def test_a_resumed_job_counts_what_its_finished_chunks_left_out(too_long, tmp_path, monkeypatch):
    arguments = [*too_long, "--output", tmp_path / "out"]
    with monkeypatch.context() as patch:
        patch.setattr("spacy_rnng.jobs.journal.Journal.remove", lambda _: None)
        rnng(*arguments, status=3)
    monkeypatch.setattr(Job, "parse", None)  # Every chunk is finished.
    assert counts_three_long_sentences(rnng(*arguments, status=3))
    assert not (tmp_path / "out.parts").exists()


def retrain(model):
    nlp = spacy.load(model)
    nlp.get_pipe("rnng_parser").networks()[0].tagger.bias.data[0] += 100
    nlp.to_disk(model)


@pytest.mark.slow
def test_a_dask_worker_follows_the_models_folder_from_job_to_job(model):
    arguments = ["parse", "-", "--model", model, *FAST]
    where = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "memory_limit": 0}
    cluster = LocalCluster(n_workers=1, threads_per_worker=1, **where)
    try:
        remote = [*arguments, "--scheduler", cluster.scheduler_address]
        before = rnng(*remote, input="He can wait.").stdout
        retrain(model)
        after = rnng(*remote, input="He can wait.").stdout
    finally:
        with suppress(TimeoutError):  # On a busy machine, Dask's few seconds for this run out.
            cluster.close()
    assert before != after == rnng(*arguments, input="He can wait.").stdout


@pytest.mark.parametrize("command", ["parse", "label"])
def test_a_worker_refuses_a_model_that_differs_from_the_commands(command, model, monkeypatch):
    def late_worker(tasks):
        tasks = list(tasks)
        retrain(model)
        return (task() for task in tasks)

    monkeypatch.setattr("spacy_rnng.jobs.workers.local_workers", lambda _: nullcontext(late_worker))
    options = ["--model", model, "--jobs", 2, "--output", model.with_name("out")]
    errors = rnng(command, stored.STORED / "lines.txt", *options, status=1).stderr
    assert f"A worker's {model} is not the one" in errors


def test_labelling_names_a_setting_that_has_changed(model):
    arguments = ["label", stored.STORED / "lines.txt", "--model", model, "-o", model / "trees"]
    rnng(*arguments)
    assert "0 are left" in rnng(*arguments, "--int8").stdout  # It has no transformer.
    spacy.load(model, config={"components.rnng_parser.max_length": 4}).to_disk(model)
    assert "rnng_parser.max_length was 2000, not 4" in rnng(*arguments, status=1).stderr
    assert "1 are left" in rnng(*arguments, "--existing", "replace").stdout


def test_a_missing_option_is_named():
    """Before 0.18, Typer passes `None` for it under today's Click."""
    assert "Missing option" in rnng("label", stored.STORED / "lines.txt", status=2).stderr


def docbin(texts):
    docs = [Doc(Vocab(), words=text.split(), user_data={"id": text}) for text in texts]
    for doc in docs:
        doc.cats, doc.spans["all"] = {"long": len(doc) / 2}, [doc[:]]
    return DocBin(docs=docs, store_user_data=True).to_bytes()


@given(st.lists(st.lists(st.text("ab é", max_size=8), max_size=3), max_size=4))
@settings(max_examples=25, deadline=None, derandomize=True)
def test_joined_docbins_hold_what_one_docbin_would(chunks):
    file = io.BytesIO()
    write_docbin(map(docbin, chunks), file, None)
    whole = docbin(chain(*chunks))
    found, wanted = (msgpack_loads(zlib.decompress(data)) for data in (file.getvalue(), whole))
    assert found == wanted


def test_joining_docbins_takes_no_more_memory_for_more_of_them():
    part = docbin(["Birds sing . " * 500])

    def peak(count):
        tracemalloc.start()
        try:
            write_docbin([part] * count, io.BytesIO(), None)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(100) < 2 * peak(2)


def test_a_corpus_too_large_for_one_docbin_goes_into_a_folder(model, monkeypatch):
    monkeypatch.setattr("spacy_rnng.jobs.docbins.MAX_BYTES", 1000)
    output = model.with_name("out.spacy")
    arguments = ["parse", stored.STORED / "lines.txt", "--model", model, "--inference", "greedy"]
    arguments += ["--lines", "--chunk-words", 6, "--format", "spacy", "--output", output]
    assert "at most 9 tokens" in rnng(*arguments, status=1).stderr
    output.mkdir()
    monkeypatch.setattr(Job, "parse", None)  # Every chunk is finished.
    rnng(*arguments)
    texts = [" ".join(tree.words).replace(" .", ".") for tree in TreeCorpus(output)]
    assert texts == stored.LINES and len(list(output.iterdir())) == 3
    assert sorted(path.name for path in model.parent.iterdir()) == ["model", "out.spacy"]
    assert "an empty folder" in rnng(*arguments, status=1).stderr


TABLE = ["--inference", "greedy", "--format", "phrases"]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_a_table_has_one_header_and_keeps_text_as_text(suffix, tmp_path, bundled):
    texts = {"@a": "Birds sing, I think. We\tlisten.", "b": "=1+1"}
    lines = "".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items())
    output = tmp_path / f"out{suffix}"
    rnng("parse", "-", "--jsonl", *TABLE, "--chunk-words", 1, "--output", output, input=lines)
    if suffix == ".xlsx":
        found, mark = pd.read_excel(output), ""
    else:
        found, mark = pd.read_csv(output, sep="\t" if suffix == ".tsv" else ","), "'"
    wanted = to_frame(bundled["greedy"].pipe(texts.values()))
    assert list(found) == list(wanted) and set(found["id"]) == {f"{mark}@a", "b"}
    assert found["text"].tolist() == [mark * (text[0] in "=+") + text for text in wanted["text"]]


def test_the_lines_of_one_text_are_numbered_on():
    text = json.dumps({"text": "Birds sing.\nWe listen."})
    frame = pd.read_csv(
        io.StringIO(rnng("parse", "-", "--jsonl", "--lines", *TABLE, input=text).stdout)
    )
    assert frame[frame["depth"] == 0]["sentence"].tolist() == [0, 1]
    assert rnng("parse", "-", *TABLE, input="").stdout.splitlines() == [",".join(frame)]


@pytest.mark.parametrize(("name", "is_reused"), [("phrases", True), ("conllu", False)])
def test_chunks_are_reused_unless_their_format_has_changed(name, is_reused, tmp_path, monkeypatch):
    arguments = ["parse", "-", "--inference", "greedy", "--format", name, "-o", tmp_path / "out"]
    with monkeypatch.context() as patch:
        patch.setattr("spacy_rnng.jobs.journal.Journal.remove", lambda _: None)
        patch.setattr("spacy_rnng.jobs.chunks.REVISIONS", {})
        rnng(*arguments, input="Birds sing.")
    (part,) = (tmp_path / "out.parts").iterdir()
    part.write_text(part.read_text().replace("Birds", "Owls"))
    rnng(*arguments, input="Birds sing.")
    assert ("Owls" in (tmp_path / "out").read_text()) == is_reused


@pytest.mark.parametrize("name", ["predicates", "full"])
def test_a_model_without_function_tags_says_so(name):
    options = ["--model", stored.STORED / "pipeline", "--format", name]
    result = rnng("parse", "-", *options, input="Birds sing.", status=1)
    assert "needs function tags" in result.stderr and not result.stdout
