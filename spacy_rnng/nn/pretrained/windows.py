"""Running a Hugging Face encoder over windows of unequal length, with little padding."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..engine import transformer
from ..engine.fixed import fix_linear_layers
from ..engine.products import suits_integers

#: Windows run together while they need at most this much padding and have this many pieces.
_PADDING, _PIECES = 100, 3000
#: In training, a row of several windows has about so many pieces, since attention takes time with
#: the square of that. So many more rows are tried, for less padding.
_ROW_PIECES, _MORE_ROWS = 100, 12
#: Such a row is padded to a multiple of this, since oneDNN compiles a kernel for each new shape.
_ROW_STEP = 8
#: Added to an attention score, it leaves that piece no weight.
_MASKED = -1e9

#: A function from windows of ids to their pieces' states, end to end: (pieces, width).
Reader = Callable[[Sequence[list[int]]], Tensor]


def has_int8(network: Any) -> bool:
    """Return whether 8 bits are faster for this Hugging Face encoder, where it is now."""
    return suits_integers(network.get_input_embeddings().weight.t())


def int8_reader(network: Any) -> Reader:
    """Return a reader that multiplies by a copy of the encoder's weights in 8 bits.

    Rounding would magnify the slight differences that a batch makes to torch's sums, so an encoder
    that the compiled engine does not know reads one window at a time.
    """
    if transformer.suits(network.config):
        return transformer.CompiledEncoder(network)
    copy = deepcopy(network, {id(weight): weight for weight in network.parameters()})
    fix_linear_layers(copy, bits=8)
    return lambda windows: torch.cat([read_windows(copy, [window]) for window in windows])


def read_windows(network: Any, windows: Sequence[list[int]]) -> Tensor:
    """Return the last layer's states for the windows' pieces, end to end: (pieces, width).

    network: a Hugging Face encoder.
    windows: the ids of each window's pieces.
    """
    lengths = list(map(len, windows))
    states: dict[int, Tensor] = {}
    # Few windows seldom have equal lengths, and in training each call also costs a gradient.
    if torch.is_grad_enabled() and transformer.first_position(network.config) is not None:
        calls = [_pack(lengths)]
    else:
        calls = [
            [[number] for number in group]
            for group in groups(lengths, padding=_PADDING, pieces=_PIECES)
        ]
    for rows in calls:
        numbers = list(chain(*rows))
        hidden = _read_rows(network, [[windows[number] for number in row] for row in rows])
        states.update(zip(numbers, hidden.split([lengths[number] for number in numbers])))
    return torch.cat([states[number] for number in range(len(windows))])


def _read_rows(network: Any, rows: list[list[list[int]]]) -> Tensor:
    pad = network.config.pad_token_id or 0
    is_packed = any(len(row) > 1 for row in rows)
    step = _ROW_STEP if is_packed else 1
    pieces = [list(chain(*row)) for row in rows]
    ids, real = (tensor.to(network.device) for tensor in padded(pieces, pad, step))
    inputs = {"attention_mask": real}
    if is_packed:
        # Each window counts its positions from the start, and attends to itself alone.
        numbers = [[i for window in row for i in range(len(window))] for row in rows]
        places = padded(numbers, 0, step)[0].to(network.device)
        owners = (places == 0).cumsum(1)
        is_other = owners[:, None, :, None] != owners[:, None, None, :]
        inputs["attention_mask"] = torch.where(is_other, _MASKED, 0.0).float()
        inputs["position_ids"] = places + (transformer.first_position(network.config) or 0)
    return network(input_ids=ids, **inputs).last_hidden_state[real].float()


def _pack(lengths: Sequence[int]) -> list[list[int]]:
    """Return the windows' numbers in rows of nearly equal length."""

    def deal(count: int) -> tuple[int, list[list[int]]]:
        rows: list[list[int]] = [[] for _ in range(count)]
        sizes = [0] * count
        for number in _longest_first(lengths):
            row = sizes.index(min(sizes))
            rows[row].append(number)
            sizes[row] += lengths[number]
        return count * math.ceil(max(sizes) / _ROW_STEP), rows

    fewest = min(sum(lengths) // _ROW_PIECES + 1, len(lengths))
    return min(map(deal, range(fewest, min(fewest + _MORE_ROWS, len(lengths)) + 1)))[1]


def groups(lengths: Sequence[int], *, padding: int, pieces: int) -> Iterator[list[int]]:
    """Yield the windows' numbers, longest first, in groups of at most so much padding and size."""
    group: list[int] = []
    spare = 0
    for number in _longest_first(lengths):
        if group:
            spare += lengths[group[0]] - lengths[number]
            if spare > padding or (len(group) + 1) * lengths[group[0]] > pieces:
                yield group
                group, spare = [], 0
        group.append(number)
    if group:
        yield group


def _longest_first(lengths: Sequence[int]) -> list[int]:
    return sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)


def padded(rows: Sequence[list[int]], pad: int, step: int = 1) -> tuple[Tensor, Tensor]:
    """Return the rows as a matrix (rows, longest) on the CPU, and which of its cells are real.

    step: its number of columns is a multiple of this.
    """
    longest = step * math.ceil(max(map(len, rows)) / step)
    ids = np.array([row + [pad] * (longest - len(row)) for row in rows])
    mask = np.arange(longest) < np.array(list(map(len, rows)))[:, None]
    return torch.from_numpy(ids), torch.from_numpy(mask)
