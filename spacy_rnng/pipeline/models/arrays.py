"""Thinc's arrays as tensors."""

from typing import Any

import numpy as np
import torch
from torch import Tensor


def to_tensor(array: Any) -> Tensor:
    """Return a tensor on the array's device that shares its memory.

    On Apple silicon `spacy.prefer_gpu()` leaves arrays and our weights on the CPU, while Thinc's
    `xp2torch` would copy to `mps`. With CuPy 14, it also warns.
    """
    return torch.from_numpy(array) if isinstance(array, np.ndarray) else torch.from_dlpack(array)
