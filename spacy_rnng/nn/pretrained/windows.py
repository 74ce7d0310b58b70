"""Running a Hugging Face encoder over windows of unequal length, with little padding."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

#: Windows run together while they need at most this much padding and have this many pieces.
_PADDING, _PIECES = 100, 3000
#: The encoders that can read several windows in one row, and whether their positions start
#: after the padding piece's id.
_PACKABLE = {"bert": False, "roberta": True, "xlm-roberta": True}


def read_windows(network: Any, windows: Sequence[list[int]]) -> Tensor:
    """The last layer's states for the windows' pieces, end to end."""
    lengths = list(map(len, windows))
    states: dict[int, Tensor] = {}
    # Few windows seldom have equal lengths, and in training each call also costs a gradient.
    if torch.is_grad_enabled() and network.config.model_type in _PACKABLE:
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
    ids, real = (a.to(network.device) for a in padded([list(chain(*row)) for row in rows], pad))
    inputs = {"attention_mask": real}
    if any(len(row) > 1 for row in rows):
        # Each window has its own positions, and attends to itself alone.
        places = padded([[i for window in row for i in range(len(window))] for row in rows], 0)[0]
        places = places.to(network.device)
        owners = (places == 0).cumsum(1)
        is_other = owners[:, None, :, None] != owners[:, None, None, :]
        inputs["attention_mask"] = torch.where(is_other, -1e9, 0.0).float()
        inputs["position_ids"] = places + (pad + 1) * _PACKABLE[network.config.model_type]
    return network(input_ids=ids, **inputs).last_hidden_state[real].float()


def _pack(lengths: Sequence[int]) -> list[list[int]]:
    """The windows' numbers in rows of nearly equal length."""

    def deal(count: int) -> tuple[int, list[list[int]]]:
        rows: list[list[int]] = [[] for _ in range(count)]
        sizes = [0] * count
        for number in _longest_first(lengths):
            row = sizes.index(min(sizes))
            rows[row].append(number)
            sizes[row] += lengths[number]
        return count * max(sizes), rows

    # Attention takes time with the square of a row's length, so rows stay short.
    fewest = min(sum(lengths) // 100 + 1, len(lengths))
    return min(map(deal, range(fewest, min(fewest + 12, len(lengths)) + 1)))[1]


def groups(lengths: Sequence[int], *, padding: int, pieces: int) -> Iterator[list[int]]:
    """The windows' numbers, longest first, in groups with at most so much padding and size."""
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


def padded(rows: Sequence[list[int]], pad: int) -> tuple[Tensor, Tensor]:
    """The rows as a matrix on the CPU, and which of its cells are real."""
    longest = max(map(len, rows))
    ids = np.array([row + [pad] * (longest - len(row)) for row in rows])
    mask = np.arange(longest) < np.array(list(map(len, rows)))[:, None]
    return torch.from_numpy(ids), torch.from_numpy(mask)
