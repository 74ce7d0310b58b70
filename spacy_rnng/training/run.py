"""Training one model. Unlike `spacy train`, a run resumes where it was killed."""

from __future__ import annotations

import math
import shutil
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, registry
from thinc.api import Config

from ..errors import InputError
from ..nn.engine.products import rough_products
from ..pipeline import catalogue
from ..pipeline.corpus import TreeCorpus, open_corpus
from ..pipeline.loading import DEFAULT_LANGUAGE
from ..trees.arrays import Ints
from ..trees.dependencies.head_children import TREEBANK
from ..trees.tree import are_penn
from . import assembly, checkpoint, memory, outputs
from .checkpoint import Weights
from .identity import run_fingerprints
from .mixture import Mixture
from .objectives import OBJECTIVES, Row, Sums
from .reading import read_ahead, spare_cores
from .schedule import Schedule

#: As `paths.start`, it leaves the choice to `_choose_start`.
AUTO = "auto"


class Run:
    """The training of one `part` of a config in `folder`, from wherever it has come to there.

    Work from another config or other data is only ever overwritten if `overwrite` says so.
    """

    def __init__(self, config: Config, part: str, folder: Path, *, overwrite: bool) -> None:
        is_rnng = part != "sentiment"
        self.config = assembly.narrow(config, part) if is_rnng else config
        self.part = part
        self.name = assembly.component_name(config, "rnng_parser" if is_rnng else "rnng_sentiment")
        filled = self.config.interpolate()
        self.schedule = Schedule.from_config(filled, part)
        self.seed = filled.get("training", {}).get("seed") or 0
        paths = filled.get("paths", {})
        if not (paths.get("train") and paths.get("dev")):
            raise InputError("Name the corpora with --paths.train and --paths.dev.")
        gold, self.dev = (open_corpus(Path(paths[name])) for name in ("train", "dev"))
        self.train = Mixture(
            gold, open_corpus(Path(paths["extra"])) if paths.get("extra") else None
        )
        if is_rnng:
            _initialize_from_paths(self.config, self.name)
            if paths.get("start") == AUTO:
                _choose_start(self.config, self.name, self.dev)
            filled = self.config.interpolate()
        self.model_path, self.checkpoint_path = folder / outputs.MODEL, folder / outputs.CHECKPOINT
        fingerprints = run_fingerprints(
            filled, self.name, self.schedule, self.seed, [*self.train.corpora, self.dev]
        )
        self.is_finished, self.progress = outputs.resumable(
            folder, part, fingerprints, overwrite=overwrite
        )
        self.best: Weights = {}

    @property
    def is_resumed(self) -> bool:
        return (self.progress.epoch, self.progress.batch) != (0, 0)

    def start(self, *, gpu_id: int = -1) -> None:
        """Build the pipeline and the optimizer, new or as the checkpoint has them."""
        config = self.config.copy()
        if config["nlp"].get("tokenizer") == {"@tokenizers": "spacy.Tokenizer.v1"}:
            # A filled config names this one, but a language such as Japanese has another.
            del config["nlp"]["tokenizer"]
        try:
            self.nlp = init_nlp(config, use_gpu=gpu_id)
        except InputError:
            block = config.get("initialize", {}).get("components", {}).get(self.name, {})
            if not (self.is_resumed and block.pop("start", None)):
                raise
            # The model that it started from has changed or gone, but the checkpoint has it all.
            self.nlp = init_nlp(config, use_gpu=gpu_id)
        training = self.nlp.config.interpolate()["training"]
        self.optimizer = registry.resolve({"optimizer": training["optimizer"]})["optimizer"]
        self.objective = OBJECTIVES[self.part](
            self.nlp, self.name, self.schedule, self.optimizer, self.train
        )
        precision = self.nlp.get_pipe_config(self.name).get("training_precision")
        self._may_round = precision == "auto"
        self._readers = spare_cores() if gpu_id >= 0 else 0
        if self.is_resumed:
            self.best = checkpoint.restore(self.checkpoint_path, self.objective)
        memory.settle()

    def prepare(self) -> Iterator[int]:
        """Have any frozen language model read the trees. Yields words as it goes."""
        trees = chain(*self.train.corpora)
        return self.objective.prepare(trees, self.dev, self.model_path.with_name(outputs.STATES))

    def batches(self) -> list[Ints]:
        """Return the numbers of the trees in each batch of the current epoch."""
        epoch, train = self.progress.epoch, self.train
        return [
            trees[batch]
            for trees in self._stages(epoch)
            for batch in self.schedule.batches(
                train.lengths[trees], train.action_counts[trees], seed=self.seed, epoch=epoch
            )
        ]

    def epoch_words(self) -> list[int]:
        """Return the number of words in each epoch."""
        return [
            sum(int(self.train.lengths[trees].sum()) for trees in self._stages(epoch))
            for epoch in range(self.schedule.epochs)
        ]

    def _stages(self, epoch: int) -> list[Ints]:
        return self.schedule.stages(self.train.gold_count, len(self.train), epoch)

    def epoch(self, *, checkpoint_seconds: float, report_words: float = math.inf) -> Iterator[int]:
        """Finish the current epoch and evaluate. Yields the words of each batch as it goes.

        report_words: after so many words, it evaluates within the epoch too, in `progress.reports`.
        """
        progress = self.progress
        batches, sizes = self.batches(), self.epoch_words()
        saved_at = started_at = time.monotonic()
        for read in read_ahead(self.objective.read, batches[progress.batch :], self._readers):
            within = sizes[progress.epoch] * (progress.batch + 0.5) / len(batches)
            done = sum(sizes[: progress.epoch]) + within
            self.optimizer.learn_rate = self.schedule.rate(done / sum(sizes))
            words = int(self.train.lengths[batches[progress.batch]].sum())
            progress.add(self.update(read) | {"words": words})
            progress.add({"seconds": time.monotonic() - started_at})
            progress.batch += 1
            if progress.recent["words"] >= report_words and progress.batch < len(batches):
                with self.nlp.use_params(self.optimizer.averages):
                    epochs = progress.epoch + progress.words / sizes[progress.epoch]
                    progress.reports.append(self._row(epochs, progress.recent))
                progress.recent = {}
            if time.monotonic() - saved_at >= checkpoint_seconds:
                self._save()
                saved_at = time.monotonic()
            yield words
            started_at = time.monotonic()
        self._end_epoch()
        self._save()

    def update(self, read: Any) -> Sums:
        """Take one step on a batch that the objective has `read`, and return its losses."""
        # With a seed for each step, no random state has to be saved.
        random = Random(f"{self.seed} {self.progress.epoch} {self.progress.batch}")
        fix_random_seed(random.getrandbits(32))
        with rough_products() if self._may_round else nullcontext():
            return self.objective.update(read, random)

    def _row(self, epochs: float, sums: Sums) -> Row:
        """Return the means of these `sums`, with the present scores on dev."""
        row = {"epoch": epochs, "loss": sums["loss"] / sums["words"]}
        if self.objective.scaffolding:
            row["imitation"] = sums["error"] / max(sums["imitated"], 1)
        speed = sums["words"] / sums["seconds"]
        return row | self.objective.evaluate(self.dev) | {"words/s": speed}

    def _end_epoch(self) -> None:
        progress, merit = self.progress, self.objective.merit
        with self.nlp.use_params(self.optimizer.averages):
            progress.rows.append(row := self._row(progress.epoch + 1, vars(progress)))
            if not self.best or merit(row) >= merit(progress.rows[progress.best_epoch]):
                self.best, progress.best_epoch = checkpoint.get_weights(self.nlp), progress.epoch
        progress.end_epoch()

    def _save(self) -> None:
        checkpoint.save(self.checkpoint_path, self.objective, self.progress, self.best)

    def finish(self) -> None:
        """Write the best epoch's pipeline, and remove the checkpoint."""
        checkpoint.set_weights(self.nlp, self.best)
        self.nlp.meta[outputs.RUNS] = {self.part: self.progress.fingerprint}
        self.nlp.meta[outputs.EPOCHS] = {self.part: self.progress.rows}
        if self.progress.reports:
            self.nlp.meta[outputs.REPORTS] = {self.part: self.progress.reports}
        outputs.save_pipeline(self.nlp, self.model_path)
        self.checkpoint_path.unlink(missing_ok=True)
        shutil.rmtree(self.model_path.with_name(outputs.STATES), ignore_errors=True)
        self.is_finished = True


def _initialize_from_paths(config: Config, name: str) -> None:
    """Have the parser `name` begin from the corpora and model of `[paths]`, by default."""
    paths = {key: f"${{paths.{key}}}" for key in config.get("paths", {})}
    block = config.setdefault("initialize", {}).setdefault("components", {}).setdefault(name, {})
    corpora = {"path": paths.get("train"), "extra": paths.get("extra")}
    block.setdefault("counts", {"@readers": "spacy_rnng.Counts.v1", **corpora})
    block.setdefault("start", paths.get("start"))


def _choose_start(config: Config, name: str, trees: TreeCorpus) -> None:
    """Start from the small shipped model if it has the trees' language and labels, or from nothing.

    Head rules are for those labels too, so other trees guide the heads only if they have theirs.
    """
    small, is_penn = catalogue.default_model(DEFAULT_LANGUAGE), are_penn(list(trees))
    language = config.interpolate()["nlp"]["lang"]
    config["paths"]["start"] = small.name if small and small.serves(language) and is_penn else None
    if not is_penn:
        has_heads = all(tree.heads for tree in trees)
        config["components"][name]["guided_heads"] = TREEBANK if has_heads else None
