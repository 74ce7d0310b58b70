"""The batched networks against the step-by-step reference."""

from itertools import chain

import numpy as np
import pytest
import reference
import tiny
import torch
from engines import engine
from torch.testing import assert_close

from spacy_rnng.nn.composition import COMPOSITIONS
from spacy_rnng.nn.composition.interface import Phrases
from spacy_rnng.nn.dropout import Dropout, set_dropout
from spacy_rnng.nn.engine import products, table
from spacy_rnng.nn.engine.affine import set_reduced_precision
from spacy_rnng.nn.engine.table import Table
from spacy_rnng.nn.inheritance import inherit
from spacy_rnng.search.beam.search import BeamSearch
from spacy_rnng.search.settings import Sizes
from spacy_rnng.trees.arrays import Ragged
from spacy_rnng.trees.transitions.in_order import InOrder

SHAPES = {
    "attention": tiny.settings("attention"),
    "bilstm-attention": tiny.settings("bilstm-attention"),
    "places": tiny.settings("attention", places=True),
    "bilstm": tiny.settings("bilstm"),
    "ends": tiny.settings("ends", buffer=True, layers=1),
    "full": tiny.settings("bilstm", buffer=True, history=True),
    "full attention": tiny.settings("attention", buffer=True, history=True),
    "no stack": tiny.settings("bilstm", stack=False, buffer=True, history=True),
    "linearised": tiny.settings(stack=False, history=True, linearised=True),
    "no buffer": tiny.settings("bilstm", history=True, layers=1),
}
TREES = tiny.sample_trees()[:5]


@pytest.fixture(params=["plain", "packed"])
def either_product(request, monkeypatch):
    """Tiny matrices, and any on most processors, would otherwise never reach oneDNN."""
    monkeypatch.setattr(products, "_SMALL", 0)
    monkeypatch.setattr(products, "has_bfloat16", lambda: request.param == "packed")


def gradients(loss, *models):
    parameters = {name: p for model in models for name, p in model.named_parameters()}
    for parameter in parameters.values():
        parameter.grad = None
    loss.backward()
    return {n: torch.zeros_like(p) if p.grad is None else p.grad for n, p in parameters.items()}


def assert_same_loss(batched, stepwise, *models):
    assert_close(batched, stepwise, rtol=1e-5, atol=1e-4)
    assert_close(gradients(batched, *models), gradients(stepwise, *models), rtol=1e-3, atol=2e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_generative_loss_and_gradients_match_the_reference(shape, either_product):
    model = tiny.generative(tiny.sample_system(), SHAPES[shape])
    stepwise = -sum(reference.log_p(model, tree)[0] for tree in TREES)
    assert_same_loss(model.loss(TREES), stepwise, model)
    with torch.inference_mode():
        assert_close(model.loss(TREES), stepwise.detach(), rtol=1e-5, atol=1e-4)


@pytest.mark.parametrize("shape", SHAPES)
def test_discriminative_loss_and_gradients_match_the_reference(shape, either_product):
    model, encoder = tiny.discriminative(tiny.sample_system(), SHAPES[shape]), tiny.encoder()
    stepwise = 0
    for tree in TREES:
        vectors = reference.encode(encoder, tree.words)
        stepwise -= reference.log_q(model, tree, vectors)
        stepwise -= reference.log_q_tags(model, tree, vectors)
    words = [word for tree in TREES for word in tree.words]
    vectors = encoder(words, [len(tree.words) for tree in TREES])
    assert_same_loss(model.loss(TREES, vectors), stepwise, model, encoder)


@pytest.mark.parametrize("shape", ["attention", "ends", "full"])
def test_in_order_loss_and_gradients_match_the_reference(shape):
    model = tiny.generative(tiny.sample_system(InOrder), SHAPES[shape])
    stepwise = -sum(reference.log_p(model, tree)[0] for tree in TREES[:3])
    assert_same_loss(model.loss(TREES[:3]), stepwise, model)


def test_an_in_order_model_with_a_new_label_keeps_its_way_of_ending():
    old = tiny.generative(tiny.sample_system(InOrder), SHAPES["full"])
    system = InOrder([*tiny.counts().labels, "NEW"], max_open=20, max_unary=3)
    new = tiny.generative(system, SHAPES["full"], seed=1)
    inherit(new, old)
    new.controller.actions.bias.data[system.last_action - 1] = -50
    assert_close(new.loss(TREES), old.loss(TREES))


@pytest.mark.parametrize("count", [1, 2, 12])
@torch.no_grad()
def test_the_encoder_matches_the_reference_however_many_sentences_it_reads(count, either_product):
    encoder, sentences = tiny.encoder(), [tree.words for tree in tiny.sample_trees()[:count]]
    for _ in range(2):
        with engine("off"):
            found = encoder(list(chain(*sentences)), list(map(len, sentences)))
        expected = [vector for words in sentences for vector in reference.encode(encoder, words)]
        assert_close(found, torch.stack(expected))
        # No copy of the old weights may be used after a change.
        encoder.leftwards[0].layers[0].weight.neg_()


@pytest.mark.parametrize("shape", ["attention", "full"])
def test_gradients_with_dropout_match_a_finite_difference(shape):
    model = tiny.generative(tiny.sample_system(), SHAPES[shape]).double().train()
    # The case model reads the words' embeddings as constants.
    model.word_model.case_hidden.weight.data[-tiny.WIDTH :] = 0

    def loss():
        torch.manual_seed(1)
        set_dropout(model, 0.3)
        return model.loss(TREES)

    before = loss()
    found = gradients(before, model)
    slope = 0
    for name, parameter in model.named_parameters():
        direction = torch.randn_like(parameter)
        parameter.data += 1e-8 * direction
        slope += (found[name] * direction).sum()
    assert (loss() - before).item() / 1e-8 == pytest.approx(slope.item(), rel=1e-3)


@pytest.mark.skipif(
    not products.suits_integers(torch.ones(1, 1)),
    reason="This processor has no build for integers.",
)
@pytest.mark.parametrize("shape", ["attention", "bilstm"])
def test_gradients_in_few_bits_are_close_to_float32(shape, monkeypatch):
    monkeypatch.setattr(products, "_SMALL", 0)
    model = tiny.generative(tiny.sample_system(), SHAPES[shape]).train()
    found = []
    for reduced in (False, True):
        torch.manual_seed(1)
        set_reduced_precision(model, reduced)
        found.append(torch.cat([g.ravel() for g in gradients(model.loss(TREES), model).values()]))
    assert 0 < (found[1] - found[0]).norm() < 0.05 * found[0].norm()


@pytest.mark.parametrize("shape", ["full", "full attention", "ends"])
def test_training_keeps_to_the_device_of_the_weights(shape):
    """The meta device has no values, so it also fails on any copy back to the host."""
    system, trees = tiny.sample_system(), TREES[:2]
    q, p = tiny.discriminative(system, SHAPES[shape]), tiny.generative(system, SHAPES[shape])
    models = torch.nn.ModuleList([encoder := tiny.encoder(), q, p]).to("meta").train()
    set_dropout(models, 0.2)
    words = [word for tree in trees for word in tree.words]
    (q.loss(trees, encoder(words, [len(tree.words) for tree in trees])) + p.loss(trees)).backward()
    assert all(parameter.grad.is_meta for parameter in models.parameters())


@pytest.mark.parametrize("known_length", [True, False])
def test_the_legal_actions_probabilities_sum_to_one(known_length):
    system = tiny.sample_system()
    derivations, _ = system.replay(TREES)
    words = [word for tree in TREES for word in tree.words]
    if known_length:
        activations = tiny.discriminative(system).begin(derivations, torch.randn(len(words), 8))
    else:
        model = tiny.generative(system)
        activations = model.begin(derivations, words)
    at = np.flatnonzero(~system.is_final(derivations, slice(None)))
    probabilities = torch.from_numpy(activations.next_actions(at)).softmax(1)
    legal = torch.from_numpy(system.legal(derivations, at, known_length=known_length))
    assert_close((probabilities * legal).sum(1), torch.ones(len(at)))
    assert (probabilities[legal] > 0).all() and not legal.all()


@pytest.mark.parametrize("name", ["attention", "bilstm", "bilstm-attention"])
@pytest.mark.parametrize("count", [1, 2, 5])
@torch.no_grad()
def test_every_child_and_the_label_change_a_composition(name, count):
    torch.manual_seed(0)
    composition = COMPOSITIONS[name](2, 16, 16).eval()
    items = Table(count + 1, 16, torch.zeros(0))
    items.append(torch.randn(count + 1, 16))
    summary, nowhere = torch.randn(1, 16), np.array([0])

    def compose(label, children):
        ragged = Ragged(np.array(children), np.array([count]))
        phrases = Phrases(np.array([label]), ragged, nowhere, nowhere)
        return composition.begin(items, count)(phrases, summary).vectors

    children = list(range(count))
    others = [compose(0, [count if c == changed else c for c in children]) for changed in children]
    for other in [*others, compose(1, children)]:
        assert (other - compose(0, children)).abs().max() > 1e-4


@pytest.fixture
def poisoned(monkeypatch):
    """Fresh arrays hold NaN, and a product refuses any, as one with AMX would spread it."""
    checked = []

    def poison(make):
        def poisoned(*arguments, **options):
            array = make(*arguments, **options)
            if isinstance(array, np.ndarray):
                array.view(np.uint8).fill(255)
            elif array.is_floating_point():
                array.fill_(torch.nan)
            return array

        return poisoned

    def check(multiply):
        def checking(*arguments):
            dense = [
                tensor for tensor in arguments if torch.is_tensor(tensor) and not tensor.is_mkldnn
            ]
            assert all(tensor.isfinite().all() for tensor in dense)
            checked.append(multiply)
            return multiply(*arguments)

        return checking

    for owner, name in [
        (torch, "empty"),
        (torch, "empty_like"),
        (torch.Tensor, "new_empty"),
        (np, "empty"),
    ]:
        monkeypatch.setattr(owner, name, poison(getattr(owner, name)))
    for owner, name in [(products, "_linear"), (torch, "mm"), (torch, "addmm")]:
        monkeypatch.setattr(owner, name, check(getattr(owner, name)))
    monkeypatch.setattr(table, "_LARGE_BYTES", 0)
    return checked


@pytest.mark.parametrize("shape", ["full", "full attention"])
def test_no_product_reads_memory_that_was_never_written(shape, either_product, poisoned):
    system, words = tiny.sample_system(), [word for tree in TREES for word in tree.words]
    q, p, encoder = (
        tiny.discriminative(system),
        tiny.generative(system, SHAPES[shape]),
        tiny.encoder(),
    )
    vectors = encoder(words, [len(tree.words) for tree in TREES])
    found = gradients(q.loss(TREES, vectors) + p.loss(TREES), q, p, encoder)
    BeamSearch(p, [TREES[0].words[:3]], Sizes(5, 3, 1, True))
    assert len(poisoned) > 100 and all(gradient.isfinite().all() for gradient in found.values())
    assert Table(4, 3, vectors).values.isfinite().all()


def test_products_do_without_the_private_operators(monkeypatch):
    monkeypatch.setattr(products, "has_bfloat16", lambda: True)
    monkeypatch.setattr(products, "has_onednn", products.has_onednn.__wrapped__)
    monkeypatch.setattr(torch.ops, "mkldnn", None)
    inputs, weight = torch.randn(201, 34), torch.randn(34, 512)
    assert_close(products.Matrix(weight)(inputs), inputs @ weight)


def test_dropout_keeps_the_mean_and_rests_outside_training():
    torch.manual_seed(0)
    dropout, ones = Dropout(), torch.ones(300, 301)
    set_dropout(dropout, 0.25)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)
