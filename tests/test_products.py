"""The compiled engine's integer products, in every build that this processor runs."""

import numpy as np
import pytest
import torch
from engines import engine
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_rnng.native.library import usable_builds
from spacy_rnng.native.products import Product
from spacy_rnng.native.training import add_outer_products
from spacy_rnng.nn.engine.cells import CompiledCell
from spacy_rnng.nn.engine.products import linear, outer_sum
from spacy_rnng.nn.lstm import cell

each_build = pytest.mark.parametrize("build", list(usable_builds()))
each_precision = pytest.mark.parametrize("bits", [16, 8])
seeded = settings(max_examples=25, deadline=None, derandomize=True)
#: The most that a result may be off, as a share of the lengths of its row and its column.
ERROR = {16: 1e-4, 8: 0.02}


def normal(*shapes, seed=0):
    random = np.random.default_rng(seed)
    return [random.normal(size=shape).astype("f") for shape in shapes]


def assert_close(found, x, w, bits):
    # In 8 bits, each input is measured by the length of its weights.
    gains = np.linalg.norm(w, axis=1).clip(min=1e-12) if bits == 8 else np.ones(len(w))
    lengths = np.linalg.norm(x * gains, axis=1)[:, None] * np.linalg.norm(w.T / gains, axis=1)
    assert (abs(found - x.astype("d") @ w) <= ERROR[bits] * lengths).all()


@each_build
@each_precision
@seeded
@given(st.integers(1, 130), st.integers(1, 200), st.integers(1, 150), st.integers(0, 99))
def test_a_product_is_close_and_no_row_affects_another(build, bits, rows, inputs, outputs, seed):
    x, w = normal((rows, inputs), (inputs, outputs), seed=seed)
    x *= 10.0 ** np.random.default_rng(seed).integers(-6, 6, (rows, 1))
    with engine(build):
        product = Product(w, 0 * w[0], bits)
        found = product(x)
        assert np.array_equal(found[-1:], product(x[-1:]))
    assert_close(found, x, w, bits)


@seeded
@given(st.integers(1, 130), st.integers(1, 200), st.integers(1, 150), st.booleans())
def test_a_product_in_floats_keeps_small_units_beside_a_huge_one(rows, inputs, outputs, is_gpt2s):
    x, w, b = map(torch.from_numpy, normal((rows, inputs), (inputs, outputs), (outputs,)))
    x[:, 0], w[0] = 1e5, 0
    with torch.no_grad():
        found = linear(x, w.t() if is_gpt2s else w.t().contiguous(), b)
    np.testing.assert_allclose(found, x.double() @ w.double() + b, atol=1e-4)


@each_build
@pytest.mark.parametrize("bits, error", [(16, 3e-3), (8, 0.05)])
def test_the_largest_sums_do_not_overflow_and_a_nan_stays_in_its_row(build, bits, error):
    x = np.ones((4, 5001), dtype="f")
    x[1, 1:], x[2], x[3, 7] = 0, 0, np.nan
    with engine(build):
        found = Product(x[:2].T, np.array([1, 2], dtype="f"), bits)(x)
    np.testing.assert_allclose(found[:3], [[5002, 3], [2, 3], [1, 2]], rtol=error)
    assert np.isnan(found[3]).all()


@each_build
@pytest.mark.parametrize("filled", [1, 2, 3, 4, 8, 32, 64])
def test_no_sum_of_8_bits_saturates_on_the_worst_inputs(build, filled):
    """Rows and columns are parallel, and after mixing have all their length in a few units."""
    hadamard = np.array([[1, 1], [1, -1]])
    mixing = np.kron(np.kron(hadamard, np.kron(hadamard, hadamard)), np.eye(8))
    shapes = [np.roll(np.arange(64) < filled, shift) for shift in range(64)]
    columns = (np.concatenate([shapes, -1.0 * np.array(shapes)]) @ mixing).astype("f")
    with engine(build):
        signs = np.sign(Product(columns.T, bits=8).gains[:64]).astype("f")
        x = columns * signs
        gains = np.linalg.norm(x, axis=0).clip(min=1e-6)
        x, w = x / gains**2, x.T
        assert_close(Product(w, bits=8)(x), x, w, 8)


@each_build
def test_a_few_huge_inputs_with_small_weights_do_not_drown_the_rest_in_8_bits(build):
    x, w = normal((20, 768), (768, 40))
    x[:, [77, 588]] += 300
    w[[77, 588]] /= 100
    with engine(build):
        assert np.linalg.norm(Product(w, bits=8)(x) - x @ w) < 0.03 * np.linalg.norm(x @ w)


@each_build
@each_precision
def test_floats_that_a_file_left_misaligned_give_the_same_result(build, bits):
    def misaligned(array):
        return np.frombuffer(bytearray(b"." + array.tobytes()), "f", offset=1).reshape(array.shape)

    x, columns, bias = arrays = normal((7, 40), (20, 40), 20)
    with engine(build):
        expected = Product(columns.T, bias, bits)(x)
        x, columns, bias = map(misaligned, arrays)
        product = Product(columns.T, bias, bits)
        assert np.array_equal(product(x), expected)
        with pytest.raises(ValueError, match="aligned"):
            product(x, misaligned(expected))


def outer_products(build, x, y):
    sums = np.ones((x.shape[1], y.shape[1]), "f")
    with engine(build):
        add_outer_products(x, y, sums)
    return sums - 1


@each_build
@seeded
@given(st.integers(0, 1100), st.integers(1, 600), st.integers(1, 150), st.integers(0, 99))
def test_a_sum_of_outer_products_is_close(build, rows, inputs, outputs, seed):
    x, y = normal((rows, inputs), (rows, outputs), seed=seed)
    y *= 10.0 ** np.random.default_rng(seed).integers(-2, 6, outputs)
    lengths = np.linalg.norm(x, axis=0)[:, None] * np.linalg.norm(y, axis=0)
    assert (abs(outer_products(build, x, y) - x.T @ y) <= ERROR[8] * lengths + 1e-6).all()


@each_build
@pytest.mark.parametrize("filled", [[1], [1, -1], [1, 1, 0, 0], [1, 1] + [0] * 62, [1] + [0] * 63])
def test_no_outer_product_overflows_and_a_nan_stays_in_its_column(build, filled):
    x = np.resize(np.array(filled, "f"), 640)[:, None] * np.array([1, -1, 0, np.nan], "f")
    found, exact = outer_products(build, x, x), x.T @ x
    np.testing.assert_allclose(found, exact, rtol=0.04)


@each_build
def test_the_compiled_cell_has_the_states_and_gradients_of_the_plain_one(build):
    from_x, from_h, c_before, d_h, d_c = map(torch.tensor, normal(*[(3, 76)] * 2, *[(3, 19)] * 3))
    inputs = [part.requires_grad_() for part in (5 * from_x, from_h, c_before)]
    found = []
    with engine(build):
        for function in (CompiledCell.apply, cell):
            states = function(*(part.clone() for part in inputs))
            found.append([*states, *torch.autograd.grad(states, inputs, [d_h, d_c])])
    torch.testing.assert_close(*found)


@pytest.mark.skipif(not usable_builds(), reason="There is no compiled engine.")
@pytest.mark.parametrize("threads", [1, 3])
def test_a_gradient_in_8_bits_sums_over_every_use(threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    rows = [1, 700, 2500, 40, 0, 900]
    lefts, rights = ([torch.tensor(a) for a in normal(*[(n, w) for n in rows])] for w in (9, 20))
    for found, exact in zip(outer_sum(lefts, rights, 8), outer_sum(lefts, rights)):
        assert (found - exact).norm() < 0.02 * exact.norm()
