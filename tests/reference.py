"""The RNNG of the papers, one action at a time, with a Python list for a stack.

It borrows a network's weights and none of its code. Every fast path must match it.
"""

import numpy as np
import torch

from spacy_rnng.trees.transitions.derivations import NT, REDUCE, SHIFT, Derivations


def affine(layer, x):
    return x @ layer.weight + (0 if layer.bias is None else layer.bias)


def read(lstm, inputs):
    """The top layer's h after each input."""
    for layer in lstm.layers:
        h = c = torch.zeros(lstm.width, dtype=inputs[0].dtype)
        outputs = []
        for x in inputs:
            i, f, o, g = affine(layer, torch.cat([x, h])).chunk(4)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h = o.sigmoid() * c.tanh()
            outputs.append(h)
        inputs = outputs
    return inputs


def compose(controller, label, children, words, u):
    """A phrase's vector, and its attention if it has any."""
    function, kind = controller.composition, controller.settings.composition
    embedding = function.label.weight[label]
    if kind == "ends":
        return (affine(function.output, torch.cat([words[0], words[-1]])) + embedding).relu(), None
    if kind == "bilstm":
        rightwards = read(function.rightwards, [embedding, *children])[-1]
        leftwards = read(function.leftwards, [embedding, *reversed(children)])[-1]
        return affine(function.output, torch.cat([rightwards, leftwards])).relu(), None
    o, t = embedding.chunk(2)
    if kind == "bilstm-attention":
        pairs = zip(
            read(function.rightwards, children), read(function.leftwards, children[::-1])[::-1]
        )
        children = [torch.cat(pair) for pair in pairs]
    children = torch.stack(children)
    a = (children @ affine(function.query, torch.cat([u, o])) / len(o) ** 0.5).softmax(0)
    m = a @ children
    g = affine(function.gate, torch.cat([t, m])).sigmoid()
    return affine(function.output, g * t + (1 - g) * m).relu(), a


def legal_actions(system, actions, length):
    """A mask over the actions after `actions`, as the transition system has it."""
    derivations, at = Derivations([length or len(actions) + 1]), np.array([0])
    for action in actions:
        at = system.advance(derivations, at, np.array([action]))
    return torch.from_numpy(system.legal(derivations, at, known_length=length is not None)[0])


def read_history(controller, actions, words):
    history, labels, words = [controller.taken.weight[0]], [], iter(words)
    for action in actions:
        history.append(controller.taken.weight[1 + action])
        if action >= NT:
            labels.append(action - NT)
        elif controller.settings.linearised:
            history[-1] = next(words) if action == SHIFT else controller.closed.weight[labels.pop()]
    return history


def run(controller, tree, words, buffers, *, known_length):
    """log p(actions), the u before each SHIFT, and each phrase's attention in closing order."""
    system, settings = controller.system, controller.settings
    actions = system.oracle(tree)
    stack = [controller.opened.weight[-1]] if settings.stack else []
    opened, total, summaries, attention, position = [], 0, [], [], 0
    first_word = 0  # Of the item on top of the stack.
    for step, action in enumerate(actions):
        u = buffers[position] if settings.buffer else 0
        if settings.stack:
            u = u + affine(controller.from_stack, read(controller.stack, stack)[-1])
        if settings.history:
            history = read_history(controller, actions[:step], words)
            u = u + affine(controller.from_history, read(controller.history, history)[-1])
        u = u.relu()
        legal = legal_actions(system, actions[:step], len(words) if known_length else None)
        scores = affine(controller.actions, u).masked_fill(~legal, -torch.inf)
        total = total + scores.log_softmax(0)[action]
        if action == SHIFT:
            summaries.append(u)
            stack.append(words[position])
            first_word, position = position, position + 1
        elif not settings.stack or action == NT + len(system.labels):
            continue
        elif action == REDUCE:
            label, place, start = opened.pop()
            del stack[place]
            place -= system.name == "in-order"
            children, covered = stack[place:], words[start:position]
            vector, weights = compose(controller, label, children, covered, u)
            stack[place:] = [vector]
            attention.append(weights)
            first_word = start
        else:
            start = first_word if system.name == "in-order" else position
            opened.append((action - NT, len(stack), start))
            stack.append(controller.opened.weight[action - NT])
    return total, summaries, attention


def encode(encoder, words):
    vectors = list(encoder.embed(words))
    for rightwards, leftwards in zip(encoder.rightwards, encoder.leftwards):
        pairs = zip(read(rightwards, vectors), reversed(read(leftwards, vectors[::-1])))
        vectors = [torch.cat(pair) for pair in pairs]
    return vectors


def log_q(model, tree, vectors):
    """The discriminative model's log q(tree | words)."""
    buffers = None
    if model.controller.settings.buffer:
        around = [model.edges[0], *vectors, model.edges[1]]
        buffers = [
            affine(model.from_buffer, torch.cat(around[i : i + 2])) for i in range(len(vectors) + 1)
        ]
    words = [affine(model.word, vector) for vector in vectors]
    return run(model.controller, tree, words, buffers, known_length=True)[0]


def log_q_tags(model, tree, vectors):
    scores = affine(model.tagger, torch.stack(vectors)).log_softmax(1)
    return sum(scores[i, model.tags.index(tag)] for i, tag in enumerate(tree.tags))


def log_p(model, tree):
    """The generative model's log p(words, tree), and the attention."""
    words = model.word_model
    tokens = words.lexicon.encode(tree.words)
    vectors = list(
        4 * (words.words[tokens.words] + words.classes[tokens.classes] + words.cases[tokens.cases])
    )
    buffers = None
    if model.controller.settings.buffer:
        states = read(model.buffer, [model.no_word[0], *vectors])
        buffers = [affine(model.from_buffer, state) for state in states]
    total, summaries, attention = run(model.controller, tree, vectors, buffers, known_length=False)
    for u, word, _, case, possible, residue in zip(summaries, *tokens):
        total = total + word_distribution(words, u)[word] + residue
        hidden = affine(words.case_hidden, torch.cat([u, 4 * words.words[word].detach()])).relu()
        cases = affine(words.case_output, hidden).masked_fill(~torch.tensor(possible), -torch.inf)
        total = total + cases.log_softmax(0)[case]
    return total, attention


def word_distribution(words, u):
    """log p(word | u) over the whole vocabulary."""
    query = affine(words.output, u)
    first, *rest = (words.words @ query + words.word_bias).split(words.band_size)
    top = torch.cat([first, words.bands @ query + words.band_bias]).log_softmax(0)
    rare = [top[len(first) + i] + band.log_softmax(0) for i, band in enumerate(rest)]
    return torch.cat([top[: len(first)], *rare])
