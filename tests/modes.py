"""The modes in which another program may have left torch."""

from contextlib import contextmanager
from functools import partial

import pytest
import torch


@contextmanager
def default_dtype(dtype):
    torch.set_default_dtype(dtype)
    try:
        yield
    finally:
        torch.set_default_dtype(torch.float32)


MODES = {
    "inference": torch.inference_mode,
    "no_grad": torch.no_grad,
    "autocast": partial(torch.autocast, "cpu", torch.bfloat16),
    "float64": partial(default_dtype, torch.float64),
}
in_each_mode = pytest.mark.parametrize("mode", MODES)


@contextmanager
def inside(mode):
    """It also checks that the block leaves the mode as it found it."""
    with MODES[mode]():
        before = state()
        yield
        assert state() == before


def state():
    grad = torch.is_grad_enabled(), torch.is_inference_mode_enabled()
    return *grad, torch.is_autocast_enabled("cpu"), torch.ones(1).dtype
