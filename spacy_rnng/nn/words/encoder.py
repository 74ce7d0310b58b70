"""A BiLSTM over words, affixes and shapes: the discriminative model's default encoder."""

from __future__ import annotations

import re
import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...native import sequences
from ...trees.words import split_case
from ..dropout import Dropout
from ..engine import compiled
from ..engine.affine import Packing
from ..engine.table import as_index
from ..lstm import StackLSTM, read_both_ways

_UNKNOWN = 0
#: In training a word seen n times is read as unknown with probability this + 1 / (1 + n), since
#: new text has unknown words, and most are like the rare ones.
_WORD_DROPOUT = 0.03
#: Adam's steps have a fixed size, so embeddings that are stored divided by these learn faster.
_WORD_SCALE, _AFFIX_SCALE = 6, 3
#: A word's features come in so many groups of so many. Each group's embeddings are summed.
_GROUPS, _GROUP_SIZE = 3, 3


class Encoder(Packing):
    """Makes one vector of `width` for each word. It never pads, so no sentence affects another.

    words: the known lower-case words, with their counts in the training data.
    depth: the number of BiLSTM layers.
    word_width: the size of a word's embedding.
    affix_width: the size of an affix's or a shape's. Those are hashed into `affix_rows` rows.
    """

    def __init__(
        self,
        words: Mapping[str, int],
        *,
        width: int,
        depth: int,
        word_width: int,
        affix_width: int,
        affix_rows: int,
    ) -> None:
        super().__init__()
        self.width = width
        self._rows = {word: row for row, word in enumerate(words, 1)}
        self._counts = np.array([0, *words.values()])
        self.words = nn.Parameter(torch.randn(1 + len(words), word_width) * 0.03)
        self.affixes = nn.Parameter(torch.randn(affix_rows, affix_width) * 0.03)
        sizes = [width if layer else word_width + _GROUPS * affix_width for layer in range(depth)]
        self.rightwards = nn.ModuleList(StackLSTM(size, width // 2) for size in sizes)
        self.leftwards = nn.ModuleList(StackLSTM(size, width // 2) for size in sizes)
        self.dropout = Dropout()

    def forward(self, words: Sequence[str], lengths: Sequence[int]) -> Tensor:
        """Return (words, width) for sentences of these `lengths`, whose `words` lie end to end."""
        pairs: Any = list(zip(self.rightwards, self.leftwards))
        if pairs and not self.training and compiled.can_run(self.affixes[:1]):
            return self._read_compiled(words, lengths, pairs)
        vectors = self.embed(words)
        for pair in pairs:
            readers = [lstm.begin(len(words)) for lstm in pair]
            vectors = torch.cat(
                read_both_ways(readers, self.dropout(vectors), np.array(lengths)), 1
            )
        return vectors

    def _read_compiled(self, words: Sequence[str], lengths: Sequence[int], pairs: Any) -> Tensor:
        """Do the same in the compiled engine, whose first layer projects each word type once."""
        layers = self.cached(lambda: list(map(compiled.both_ways, pairs)), *self.parameters())
        types = {word: row for row, word in enumerate(dict.fromkeys(words))}
        states, rows = self.embed(list(types)).numpy(), np.array([types[word] for word in words])
        for lstms in layers:
            states = sequences.read_both_ways(lstms, states, rows, lengths)
            rows = np.arange(len(words))
        return torch.from_numpy(states)

    def embed(self, words: Sequence[str]) -> Tensor:
        """Return the first layer's inputs: (words, word width + 3 · affix width)."""
        lowered, hashes = zip(*map(_features, words))
        rows = np.array([self._rows.get(word, _UNKNOWN) for word in lowered])
        if self.training:
            rarity = _WORD_DROPOUT + 1 / (1 + self._counts[rows])
            rows[torch.rand(len(rows), device="cpu").numpy() < rarity] = _UNKNOWN
        features = np.frombuffer(b"".join(hashes), dtype=np.int64) % len(self.affixes)
        groups = as_index(features.reshape(-1, _GROUP_SIZE), self.affixes)
        affixes = functional.embedding_bag(groups, self.affixes, mode="sum").view(len(words), -1)
        known = self.words.index_select(0, as_index(rows, self.words))
        return torch.cat([_WORD_SCALE * known, _AFFIX_SCALE * affixes], 1)


@lru_cache(maxsize=1 << 16)
def _features(word: str) -> tuple[str, bytes]:
    """Return the word in lower case, and hashes of its prefixes, suffixes and shape."""
    lowered = split_case(word)[0]
    shape = "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    features = [
        *(lowered[:1], lowered[:2], lowered[:3]),
        *(lowered[-2:], lowered[-3:], lowered[-4:]),
        *(lowered[-1:], shape[0], re.sub(r"(.)\1\1+", r"\1\1", shape)[:8]),
    ]
    hashes = [zlib.crc32(f"{i}{feature}".encode()) for i, feature in enumerate(features)]
    return lowered, np.array(hashes, dtype=np.int64).tobytes()
