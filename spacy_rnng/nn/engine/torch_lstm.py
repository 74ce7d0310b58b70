"""Our LSTM weights in torch's own BiLSTM kernel, which reads a lone sentence four times as fast."""

from __future__ import annotations

from collections.abc import Iterable
from weakref import WeakKeyDictionary

import torch
from torch import Tensor

from ..lstm import StackLSTM
from .products import Matrix

# A `Matrix` lives as long as its layer's weights stay the same.
_converted: WeakKeyDictionary[Matrix, list[Tensor]] = WeakKeyDictionary()


def read_one_sentence(inputs: Tensor, pairs: Iterable[tuple[StackLSTM, StackLSTM]]) -> Tensor:
    """(words, inputs) to (words, 2 × width), through each pair of one-layer LSTMs in turn."""
    lstms = [lstm for pair in pairs for lstm in pair]
    weights = [weight for lstm in lstms for weight in _weights(lstm)]
    start = inputs.new_zeros(len(lstms), 1, lstms[0].width)
    outputs, _, _ = torch.lstm(
        inputs[:, None],
        (start, start),
        weights,
        has_biases=True,
        num_layers=len(lstms) // 2,
        dropout=0.0,
        train=False,
        bidirectional=True,
        batch_first=False,
    )
    return outputs[:, 0]


def _weights(lstm: StackLSTM) -> list[Tensor]:
    """torch wants W and U apart and transposed, two biases, and the gates as i, f, g, o."""
    layer = lstm.layers[0]
    matrix = layer.begin_parts(-lstm.width)[0].matrix
    if matrix not in _converted:
        i, f, o, g = torch.cat([layer.weight, layer.bias[None]]).chunk(4, 1)
        for_x, for_h, bias = torch.cat([i, f, g, o], 1).tensor_split([-lstm.width - 1, -1])
        biases = [bias[0].clone(), torch.zeros_like(bias[0])]
        _converted[matrix] = [for_x.t().contiguous(), for_h.t().contiguous(), *biases]
    return _converted[matrix]
