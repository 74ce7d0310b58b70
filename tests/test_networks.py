"""The batched networks against the step-by-step reference."""

import numpy as np
import pytest
import reference
import tiny
import torch
from torch.testing import assert_close

from spacy_rnng.nn import products
from spacy_rnng.nn.affine import set_reduced_precision
from spacy_rnng.nn.composition import Phrases
from spacy_rnng.nn.controller import COMPOSITIONS
from spacy_rnng.nn.dropout import Dropout, set_dropout
from spacy_rnng.nn.growth import inherit
from spacy_rnng.nn.table import Table
from spacy_rnng.trees.derivations import Ragged
from spacy_rnng.trees.in_order import InOrder

SHAPES = {
    "attention": tiny.settings("attention"),
    "bilstm-attention": tiny.settings("bilstm-attention"),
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
    """Tiny matrices would otherwise never reach oneDNN."""
    monkeypatch.setattr(products, "_SMALL", 0 if request.param == "packed" else 10**12)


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
        own = reference.encode(encoder, tree.words)
        stepwise -= reference.log_q(model, tree, own) + reference.log_q_tags(model, tree, own)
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
        found = encoder([word for words in sentences for word in words], list(map(len, sentences)))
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


@pytest.mark.skipif(not products.has_bfloat16(), reason="This processor has no bfloat16.")
@pytest.mark.parametrize("shape", ["attention", "bilstm"])
def test_bfloat16_gradients_are_close_to_float32(shape, monkeypatch):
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
        activations = model.begin(derivations, model.word_model.lexicon.encode(words))
    at = np.flatnonzero(~system.is_final(derivations, slice(None)))
    probabilities = activations.next_actions(at).softmax(1)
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


def test_dropout_keeps_the_mean_and_rests_outside_training():
    torch.manual_seed(0)
    dropout, ones = Dropout(), torch.ones(300, 301)
    set_dropout(dropout, 0.25)
    dropped = dropout(ones)
    assert (dropped == 0).float().mean().item() == pytest.approx(0.25, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)
    assert dropout.eval()(ones).equal(ones)
