"""Greedy search and importance sampling against enumeration and the reference."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import reference
import tiny
import torch

from spacy_rnng.nn.engine.threads import map_in_threads
from spacy_rnng.search.batching import Sentence, make_batches
from spacy_rnng.search.parsing import parse_sentences
from spacy_rnng.search.sampling import roulette
from spacy_rnng.search.sampling.importance import rescore
from spacy_rnng.search.sampling.proposal import propose, sentence_keys
from spacy_rnng.search.scores import node_scores
from spacy_rnng.search.settings import SearchSettings
from spacy_rnng.trees.transitions.derivations import Derivations
from spacy_rnng.trees.transitions.in_order import InOrder
from spacy_rnng.trees.transitions.top_down import TopDown

BOUNDS = {"max_open": 3, "max_unary": 1}
SYSTEM = TopDown("AB", **BOUNDS)
WORDS = ("The", "blorf", ".")
TREES = tiny.all_trees(WORDS, "AB", **BOUNDS)
SAMPLING = SearchSettings(
    "sampling", 20, flattening=0.8, proposal_weight=0, seed=0, attention=False
)
GREEDY = replace(SAMPLING, inference="greedy", attention=True)


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def parse(search_settings, q, p, *sentences):
    words = [word for sentence in sentences for word in sentence]
    vectors = tiny.encoder()(words, list(map(len, sentences)))
    return parse_sentences(
        search_settings, q, p, [Sentence(words, words) for words in sentences], vectors
    )


_ENUMERATED = {}


def enumerate_scores(q, p):
    """The reference is slow, and the tests build the same few networks again and again."""
    vectors = reference.encode(tiny.encoder(), WORDS)

    def of_all(model, score):
        weights = b"".join(weight.detach().numpy().tobytes() for weight in model.parameters())
        key = model.controller.system.name, model.controller.settings, weights
        if key not in _ENUMERATED:
            _ENUMERATED[key] = torch.stack([score(tree) for tree in TREES])
        return _ENUMERATED[key].clone()

    log_q = of_all(q, lambda tree: reference.log_q(q, tree, vectors))
    return log_q, of_all(p, lambda tree: reference.log_p(p, tree)[0])


def draw(q, count, *, seed=0, flattening=1.0):
    derivations = Derivations([len(WORDS)])
    activations = q.begin(derivations, tiny.encoder()(WORDS, [len(WORDS)]))
    keys = sentence_keys([WORDS], seed)
    groups = propose(activations, np.array([count]), keys, flattening=flattening).trees
    phrases = SYSTEM.phrases(derivations, SYSTEM.reduces(derivations, groups.node))
    numbers = {tree.phrases: number for number, tree in enumerate(TREES)}
    return derivations, groups, [numbers[found] for found in phrases]


@pytest.mark.parametrize("composition", ["attention", "bilstm", "bilstm-attention"])
def test_importance_sampling_converges_to_the_sum_over_all_trees(composition):
    q, p = tiny.discriminative(SYSTEM), tiny.generative(SYSTEM, tiny.settings(composition))
    log_q, log_p = enumerate_scores(q, p)
    assert log_q.exp().sum().item() == pytest.approx(1, abs=1e-4)
    errors = []
    for samples in (5, 100_000):
        decoders = [replace(SAMPLING, samples=samples, seed=seed) for seed in range(5)]
        scores = np.array(
            [parse(search_settings, q, p, WORDS)[0].lm_score for search_settings in decoders]
        )
        errors.append(np.abs(scores - log_p.logsumexp(0).item()).mean())
    assert errors[1] < 0.005 < errors[0]


@pytest.mark.slow
def test_in_order_sampling_converges_to_the_sum_over_all_trees():
    system = InOrder("AB", **BOUNDS)
    q, p = tiny.discriminative(system), tiny.generative(system)
    log_q, log_p = enumerate_scores(q, p)
    assert log_q.exp().sum().item() == pytest.approx(1, abs=1e-4)
    [found] = parse(replace(SAMPLING, samples=100_000), q, p, WORDS)
    assert found.lm_score == pytest.approx(log_p.logsumexp(0).item(), abs=0.01)
    assert found.tree.phrases == TREES[log_p.argmax()].phrases


@pytest.mark.parametrize("odds", [2, 1e30], ids=["roulette", "every tree"])
def test_the_estimate_from_three_samples_is_unbiased(monkeypatch, odds):
    monkeypatch.setattr(roulette, "_STEPS", 2)
    monkeypatch.setattr("spacy_rnng.search.sampling.proposal.REGRET", 0.5)
    q, p = tiny.discriminative(SYSTEM), tiny.generative(SYSTEM)
    exact, repeats = enumerate_scores(q, p)[1].logsumexp(0).item(), 5000
    derivations = Derivations([len(WORDS)] * repeats)
    vectors = tiny.encoder()(WORDS, [len(WORDS)]).repeat(repeats, 1)
    keys = np.concatenate([sentence_keys([WORDS], seed) for seed in range(repeats)])
    proposal = propose(
        q.begin(derivations, vectors),
        np.full(repeats, 3),
        keys,
        flattening=0.5,
        survival_rate=0.4 if odds == 2 else 1,
    )
    scored, scores, trees, _ = roulette.score_promising(
        p, derivations, proposal, WORDS * repeats, odds=odds
    )
    assert (len(trees.node) < 0.9 * len(proposal.trees.node)) == (odds == 2)
    estimates = rescore(scored.derivations, trees, scores, proposal_weight=0).lm_scores
    ratios = np.exp(estimates - exact)
    assert abs(ratios.mean() - 1) < 3 * ratios.std() / repeats**0.5 < 0.1


@pytest.mark.parametrize("weight", [0, 0.5, 1])
def test_enough_samples_find_the_best_tree(weight):
    q, p = tiny.discriminative(SYSTEM), tiny.generative(SYSTEM)
    log_q, log_p = enumerate_scores(q, p)
    [found] = parse(replace(SAMPLING, samples=100_000, proposal_weight=weight), q, p, WORDS)
    assert found.tree.phrases == TREES[((1 - weight) * log_p + weight * log_q).argmax()].phrases


def test_a_few_samples_draw_each_tree_as_often_as_the_proposal_says():
    q = tiny.discriminative(SYSTEM)
    expected = enumerate_scores(q, tiny.generative(SYSTEM))[0].exp().numpy()
    counts = np.zeros(len(TREES))
    for seed in range(200):
        _, groups, numbers = draw(q, 10, seed=seed)
        assert groups.samples.sum() == 10 and len(set(numbers)) == len(numbers)
        assert (np.abs(groups.samples - 10 * expected[numbers]) < 1.001).all()
        counts[numbers] += groups.samples
    assert (np.abs(counts - 2000 * expected) < 4 * np.sqrt(2000 * expected) + 2).all()


@pytest.mark.parametrize("composition", ["attention", "bilstm", "ends"])
def test_training_and_search_give_a_tree_the_same_score(composition):
    shape = tiny.settings(composition, buffer=True, history=True)
    q, p = tiny.discriminative(SYSTEM, shape), tiny.generative(SYSTEM, shape)
    derivations, groups, numbers = draw(q, 30, flattening=0.5)
    log_p = derivations.sum_along_paths(node_scores(p.begin(derivations, WORDS)))
    vectors = tiny.encoder()(WORDS, [len(WORDS)])
    assert len(numbers) > 3
    for node, log_q, number in zip(groups.node, groups.log_q, numbers):
        tree = TREES[number]
        tags = reference.log_q_tags(q, tree, list(vectors))
        assert log_q == pytest.approx(-(q.loss([tree], vectors) + tags).item(), abs=1e-3)
        assert log_p[node] == pytest.approx(-p.loss([tree]).item(), abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_greedy_search_takes_the_likeliest_action_each_time(seed):
    q = tiny.discriminative(SYSTEM, seed=seed)
    probabilities = enumerate_scores(q, tiny.generative(SYSTEM))[0].exp().tolist()
    left = [(SYSTEM.oracle(tree), share, tree) for tree, share in zip(TREES, probabilities)]
    step = 0
    while len(left) > 1:
        mass = np.bincount([actions[step] for actions, _, _ in left], [s for _, s, _ in left])
        left = [entry for entry in left if entry[0][step] == mass.argmax()]
        step += 1
    assert parse(GREEDY, q, None, WORDS)[0].tree.phrases == left[0][2].phrases


@pytest.mark.parametrize("search_settings", [GREEDY, SAMPLING], ids=["greedy", "sampling"])
def test_attention_is_the_generative_models_on_the_chosen_tree(search_settings):
    system = TopDown(tiny.counts().labels, max_open=4, max_unary=2)
    q, p = tiny.discriminative(system), tiny.generative(system)
    for found in parse(search_settings, q, p, *(tree.words for tree in tiny.sample_trees()[:3])):
        phrases = found.tree.phrases
        closing = sorted(range(len(phrases)), key=lambda n: (phrases[n].end, -n))
        for number, weights in zip(closing, reference.log_p(p, found.tree)[1], strict=True):
            assert found.attention[number] == pytest.approx(weights.tolist(), abs=1e-4)


@pytest.mark.parametrize("search_settings", [GREEDY, SAMPLING], ids=["greedy", "sampling"])
def test_a_result_does_not_depend_on_the_batch(search_settings):
    system = TopDown(tiny.counts().labels, max_open=4, max_unary=2)
    q, p = tiny.discriminative(system), tiny.generative(system)
    sentences = [tree.words for tree in tiny.sample_trees()[:8]]
    for sentence, together in zip(sentences, parse(search_settings, q, p, *sentences)):
        [alone] = parse(search_settings, q, p, sentence)
        assert alone.tree == together.tree
        assert alone.lm_score == pytest.approx(together.lm_score, abs=1e-3)


def test_a_large_search_scores_as_the_reference_does(monkeypatch):
    monkeypatch.setattr("spacy_rnng.nn.passes._BLOCK_WORDS", 7)
    monkeypatch.setattr("spacy_rnng.nn.engine.table._LARGE_BYTES", 0)
    q, p = tiny.discriminative(SYSTEM), tiny.generative(SYSTEM)
    log_q, log_p = enumerate_scores(q, p)
    derivations, groups, numbers = draw(q, 200, flattening=0.3)
    found = derivations.sum_along_paths(node_scores(p.begin(derivations, WORDS)))
    assert len(numbers) > 20
    assert groups.log_q == pytest.approx(log_q[numbers].numpy(), abs=1e-3)
    assert found[groups.node] == pytest.approx(log_p[numbers].numpy(), abs=1e-3)


@pytest.mark.threads
def test_long_sentences_are_sampled_in_batches_of_fewer_words():
    def most_words(length):
        words, count = ("a",) * length, 12_000 // length
        settings = SAMPLING.but(samples="auto")
        batches = list(make_batches(settings, [Sentence(words, words)] * count, 2))
        assert sorted(number for batch in batches for number in batch) == list(range(count))
        return length * max(map(len, batches))

    assert most_words(120) < most_words(20) / 2


def test_batches_share_the_threads_and_leave_their_number_as_it_was():
    before = torch.get_num_threads()
    torch.set_num_threads(4)
    try:
        found = map_in_threads(lambda n: (n, torch.get_num_threads()), range(5), 2)
        assert found == [(n, 2) for n in range(5)]
        with pytest.raises(ZeroDivisionError):
            map_in_threads(lambda n: 1 / n, range(5), 2)
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == 4
    finally:
        torch.set_num_threads(before)
