"""Training one model. Unlike `spacy train`, a run resumes where it was killed."""

from __future__ import annotations

import hashlib
import json
import math
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import cast

from spacy.pipeline import TrainablePipe
from spacy.training.initialize import init_nlp
from spacy.util import fix_random_seed, minibatch, registry
from thinc.api import Config, set_dropout_rate

from ..errors import InputError
from ..pipeline.architectures import shims
from ..pipeline.corpus import make_example, open_corpus
from ..pipeline.loading import configure
from ..trees.derivations import Ints
from ..trees.tree import Tree
from ..trees.variation import join_hyphens, vary
from ..trees.words import normalise
from . import checkpoint, memory, parts
from .checkpoint import Progress, Weights
from .mixture import Mixture
from .schedule import Schedule

_SCORES = {
    "discriminative": {"dev F1": "brackets_f", "dev tags": "rnng_tag_acc"},
    "sentiment": {"dev roots": "sentiment_root_acc", "dev nodes": "sentiment_node_acc"},
}


class Run:
    """A run's folder holds `checkpoint.safetensors` until it has finished, and then `model/`.

    Work from another config or other data is only ever overwritten if `overwrite` says so.
    """

    def __init__(self, config: Config, part: str, folder: Path, *, overwrite: bool) -> None:
        is_rnng = part != "sentiment"
        self.config = parts.narrow(config, part) if is_rnng else config
        self.part = part
        self.name = parts.component_name(config, "rnng_parser" if is_rnng else "rnng_sentiment")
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
        self.model_path = folder / "model"
        self.checkpoint_path = folder / "checkpoint.safetensors"
        self.progress = Progress(self._fingerprint(filled))
        self.best: Weights = {}

        runs = parts.stored_runs(self.model_path)
        self.is_finished = runs == {part: self.progress.fingerprint}
        others = [self.model_path] if runs is not None and not self.is_finished else []
        if self.checkpoint_path.exists() and not self.is_finished:
            stored = checkpoint.read_progress(self.checkpoint_path)
            if stored.fingerprint == self.progress.fingerprint:
                self.progress = stored
            else:
                others.append(self.checkpoint_path)
        if others and not overwrite:
            raise InputError(
                f"{others[0]} comes from another config or other data. Choose another output "
                "folder, or pass --existing replace (in the project: --vars.existing replace)."
            )

    @property
    def is_resumed(self) -> bool:
        return (self.progress.epoch, self.progress.batch) != (0, 0)

    def _fingerprint(self, config: Config) -> str:
        components = dict(config["components"])
        # The search settings have no bearing on training.
        own = components[self.name]
        components[self.name] = [own.get("model"), own.get("training_precision")]
        optimizer = config.get("training", {}).get("optimizer")
        facts = [config["nlp"].get("lang"), components, optimizer, vars(self.schedule), self.seed]
        facts += [corpus.digest() for corpus in (*self.train.corpora, self.dev)]
        facts.append(
            config.get("initialize", {}).get("components", {}).get(self.name, {}).get("start")
        )
        text = json.dumps(facts, sort_keys=True)
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def start(self, *, gpu_id: int = -1) -> None:
        """Build the pipeline and the optimizer, new or as the checkpoint has them."""
        config = self.config.copy()
        if config["nlp"].get("tokenizer") == {"@tokenizers": "spacy.Tokenizer.v1"}:
            # `spacy debug data` needs one named, but a language such as Japanese has its own.
            del config["nlp"]["tokenizer"]
        self.nlp = init_nlp(config, use_gpu=gpu_id)
        self.model = cast(TrainablePipe, self.nlp.get_pipe(self.name)).model
        if self.part != "sentiment":
            configure(self.nlp, inference="greedy", attention=False)
        training = self.nlp.config.interpolate()["training"]
        self.optimizer = registry.resolve({"optimizer": training["optimizer"]})["optimizer"]
        self._unchanged = {
            "exclude": training["frozen_components"],
            "annotates": training["annotating_components"],
        }
        if self.is_resumed:
            self.best = checkpoint.restore(self.checkpoint_path, self.nlp, self.optimizer)
        memory.settle()

    def batches(self) -> list[Ints]:
        """The numbers of the trees in each batch of the current epoch."""
        epoch, trees = self.progress.epoch, self._trees(self.progress.epoch)
        lengths, actions = self.train.lengths[trees], self.train.action_counts[trees]
        return self.schedule.batches(lengths, actions, seed=self.seed, epoch=epoch)

    def epoch_words(self) -> list[int]:
        return [int(self.train.lengths[self._trees(i)].sum()) for i in range(self.schedule.epochs)]

    def _trees(self, epoch: int) -> slice:
        is_gold = epoch >= self.schedule.epochs - self.schedule.gold_epochs
        return slice(self.train.gold_count if is_gold else None)

    def epoch(self, *, checkpoint_seconds: float) -> Iterator[int]:
        """Finish the current epoch and evaluate. Yields the words of each batch as it goes."""
        progress = self.progress
        batches, sizes = self.batches(), self.epoch_words()
        saved_at = time.monotonic()
        for batch in batches[progress.batch :]:
            started_at = time.monotonic()
            within = sizes[progress.epoch] * (progress.batch + 0.5) / len(batches)
            done = sum(sizes[: progress.epoch]) + within
            self.optimizer.learn_rate = self.schedule.rate(done / sum(sizes))
            progress.loss += self.update(batch)
            words = int(self.train.lengths[batch].sum())
            progress.batch += 1
            progress.words += words
            progress.seconds += time.monotonic() - started_at
            if time.monotonic() - saved_at >= checkpoint_seconds:
                self._save()
                saved_at = time.monotonic()
            yield words
        self._end_epoch()
        self._save()

    def update(self, batch: Ints) -> float:
        """One step on these trees. Returns their loss."""
        # With a seed for each step, no random state has to be saved.
        random = Random(f"{self.seed} {self.progress.epoch} {self.progress.batch}")
        fix_random_seed(random.getrandbits(32))
        trees = [self.train[number] for number in batch]
        share, drop = self.schedule.variation, self.schedule.dropout
        if self.part == "generative":
            # It needs no Docs, and making them would take a tenth of the step.
            layer = self.model.get_ref("generative")
            set_dropout_rate(layer, drop)
            loss, backprop = layer.begin_update(list(map(_normalised, trees)))
            backprop(1 / int(self.train.lengths[batch].sum()))
            layer.finish_update(self.optimizer)
            return loss
        trees = [vary(tree, random) if random.random() < share else tree for tree in trees]
        if share := self.schedule.joined_hyphens:
            trees = [join_hyphens(tree) if random.random() < share else tree for tree in trees]
        examples = [make_example(self.nlp.vocab, tree) for tree in trees]
        losses = self.nlp.update(examples, drop=drop, sgd=self.optimizer, **self._unchanged)
        return losses[self.name]

    def _end_epoch(self) -> None:
        progress = self.progress
        with self.nlp.use_params(self.optimizer.averages):
            dev = self._joint_loss() if self.part == "generative" else self._accuracy()
            row = {"epoch": progress.epoch + 1, "loss": progress.loss / progress.words, **dev}
            progress.rows.append(row | {"words/s": progress.words / progress.seconds})
            if not self.best or _merit(row) >= _merit(progress.rows[progress.best_epoch]):
                self.best, progress.best_epoch = checkpoint.get_weights(self.nlp), progress.epoch
        progress.epoch += 1
        progress.batch = progress.words = 0
        progress.loss = progress.seconds = 0.0

    def _accuracy(self) -> dict[str, float]:
        example = partial(make_example, self.nlp.vocab, brackets=self.part == "sentiment")
        scores = self.nlp.evaluate(list(map(example, self.dev)))
        return {column: 100 * scores[key] for column, key in _SCORES[self.part].items()}

    def _joint_loss(self) -> dict[str, float]:
        """−log p(words, tree) for each word of the dev trees that the model can build."""
        layer = self.model.get_ref("generative")
        system = shims(self.model)["generative"].network.controller.system
        trees = list(map(_normalised, filter(system.can_build, self.dev)))
        trees.sort(key=lambda tree: len(tree.words))
        loss = sum(layer.predict(batch) for batch in minibatch(trees, 128))
        return {"dev loss": loss / sum(len(tree.words) for tree in trees) if trees else math.inf}

    def _save(self) -> None:
        checkpoint.save(self.checkpoint_path, self.nlp, self.optimizer, self.progress, self.best)

    def finish(self) -> None:
        """Write the best epoch's pipeline, and remove the checkpoint."""
        checkpoint.set_weights(self.nlp, self.best)
        self.nlp.meta[parts.RUNS] = {self.part: self.progress.fingerprint}
        self.nlp.meta[parts.EPOCHS] = {self.part: self.progress.rows}
        parts.save_pipeline(self.nlp, self.model_path)
        self.checkpoint_path.unlink(missing_ok=True)
        self.is_finished = True


def _normalised(tree: Tree) -> Tree:
    return replace(tree, words=tuple(map(normalise, tree.words)))


def _merit(row: dict[str, float]) -> float:
    if "dev roots" in row:
        return row["dev roots"] + row["dev nodes"]
    return row["dev F1"] if "dev F1" in row else -row["dev loss"]
