"""Every workload in turns with its peer: `python -m benchmarks.speed --help`."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from statistics import median

import spacy
import torch
import typer

from spacy_rnng import InputError
from spacy_rnng.cli._support import reporting_errors
from spacy_rnng.nn.engine.products import has_bfloat16

from . import parsing, peer, training
from .arithmetic import best_rate
from .turns import Result, Workload, take_turns


class Group(StrEnum):
    training = "training"
    parsing = "parsing"
    annotation = "annotation"
    beam = "beam"
    single = "single"
    sharing = "sharing"
    length = "length"
    streaming = "streaming"
    large = "large"
    loading = "loading"


#: Each workload's name, and the name of the one that it is compared with.
Plan = Iterator[tuple[str, Workload, str | None]]


@reporting_errors()
def main(
    corpus: Path = typer.Argument(..., help="A folder with train.spacy and dev.spacy."),
    rnng_pytorch: Path | None = typer.Option(None, help="A checkout of aistairc/rnng-pytorch."),
    spacy_model: str | None = typer.Option(None, help="en_core_web_sm, as a package or a path."),
    only: list[Group] = typer.Option([], help="A group to run. Default: all."),
    rounds: int = typer.Option(5, min=1),
) -> None:
    """Print each workload's median speed, its ratio to its peer's, and its peak memory."""
    needed = [corpus / "train.spacy", corpus / "dev.spacy"]
    needed += [rnng_pytorch / "fixed_stack_models.py"] if rnng_pytorch else []
    for path in needed:
        if not path.exists():
            raise InputError(f"{path} does not exist.")
    dtypes = [torch.float32] + [torch.bfloat16] * has_bfloat16()
    rates = ", ".join(f"{best_rate(dtype) / 1e9:.0f} GFLOPS in {dtype}" for dtype in dtypes)
    print(f"{torch.get_num_threads()} threads: {rates}.\n")
    print("| Workload | Words/s | Beside | Ratio (range) | Peak GB | Product rate | Setup s |")
    print("|---|--:|---|--:|--:|--:|--:|", flush=True)
    for group in only or Group:
        plan = list(_plan(group, corpus, rnng_pytorch, spacy_model))
        is_long = group in (Group.beam, Group.streaming, Group.large)
        workloads = {name: workload for name, workload, _ in plan}
        results = take_turns(workloads, rounds=1 if is_long else rounds, warm_up=not is_long)
        for name, _, other in plan:
            print(_row(name, results[name], other, results.get(other or "")), flush=True)
    if Group.loading in (only or Group):
        command = [sys.executable, "-m", "benchmarks.loading"]
        runs = [json.loads(subprocess.check_output(command)) for _ in range(rounds)]
        for name in runs[0]:
            print(f"\nLoading, {name}: {median(run[name] for run in runs):.3f} s")


def _plan(group: Group, corpus: Path, checkout: Path | None, model: str | None) -> Plan:
    ours = {inference: partial(parsing.ours, inference) for inference in ("greedy", "sampling")}
    if group is Group.training:
        if checkout:
            yield "rnng-pytorch", partial(peer.train, corpus, checkout), None
        train = partial(training.ours, corpus)
        yield "Training, BiLSTM", partial(train, "bilstm"), "rnng-pytorch"
        yield "Training, attention", partial(train, "attention"), "Training, BiLSTM"
        yield "Training, BiLSTM, float32", partial(train, "bilstm", "float32"), "rnng-pytorch"
    elif group is Group.parsing:
        if model:
            parser = partial(parsing.dependency_parser, model)
            yield "spaCy parser", partial(parsing.pipe, parser, corpus), None
        for inference, load in ours.items():
            yield f"pipe, {inference}", partial(parsing.pipe, load, corpus), "spaCy parser"
    elif group is Group.annotation:
        kinds = {
            "trees alone": (False, False),
            "function tags": (True, False),
            "function tags and traces": (True, True),
        }
        for name, (tags, traces) in kinds.items():
            load = partial(parsing.greedy, function_tags=tags, traces=traces)
            yield (
                f"Greedy, {name}",
                partial(parsing.pipe, load, corpus),
                "Greedy, trees alone" if tags else None,
            )
    elif group is Group.beam:
        if checkout:
            yield "rnng-pytorch, beam", partial(peer.beam, corpus, checkout), None
        yield "Beam", partial(parsing.beam, corpus), "rnng-pytorch, beam"
    elif group is Group.single:
        if model:
            yield "spaCy pipeline", partial(parsing.single, partial(spacy.load, model)), None
        for inference, load in ours.items():
            yield f"One sentence, {inference}", partial(parsing.single, load), "spaCy pipeline"
    elif group is Group.sharing:
        sample = partial(parsing.hundred_samples, corpus)
        yield "100 independent samples", partial(sample, shared=False), None
        yield "100 shared samples", partial(sample, shared=True), "100 independent samples"
        pruned = partial(sample, shared=True, roulette=True)
        yield "100 shared samples, roulette", pruned, "100 independent samples"
    elif group is Group.length:
        pipe = partial(parsing.pipe, ours["greedy"], corpus)
        yield "30-word sentences", partial(pipe, 30), None
        yield "300-word sentences", partial(pipe, 300), "30-word sentences"
    elif group is Group.streaming:
        for inference, words in [("greedy", 100_000), ("sampling", 10_000)]:
            stream = partial(parsing.stream, corpus, inference)
            short, long = (f"Streaming {count:,}, {inference}" for count in (words, 10 * words))
            yield short, partial(stream, words), None
            yield long, partial(stream, 10 * words), short
    elif group is Group.large:
        yield "Training on 5M words", partial(training.large, corpus, 5_000_000), None


def _row(name: str, result: Result, peer_name: str | None, peer: Result | None) -> str:
    speed, ratio = median(result.speeds), ""
    if peer is not None:
        ratios = [own / other for own, other in zip(result.speeds, peer.speeds)]
        ratio = f"{median(ratios):.3g}"
        ratio += f" ({min(ratios):.3g}–{max(ratios):.3g})" if len(ratios) > 1 else ""
    share = f"{result.ideal_seconds * speed:.0%}" if result.ideal_seconds else ""
    cells = [name, f"{speed:,.0f}", peer_name if peer else "", ratio]
    cells += [f"{result.peak_gigabytes:.2f}", share, f"{result.setup_seconds:.0f}"]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    typer.run(main)
