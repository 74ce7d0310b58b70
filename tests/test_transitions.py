"""The top-down system builds exactly the trees within its bounds."""

import numpy as np
import pytest
import tiny

from spacy_rnng.trees.derivations import NT, REDUCE, SHIFT, Derivations
from spacy_rnng.trees.transitions import TopDown
from spacy_rnng.trees.tree import Phrase, Tree


def test_the_oracle_of_the_papers_example():
    phrases = (Phrase("S", 0, 5), Phrase("NP", 0, 3), Phrase("VP", 3, 4))
    tree = Tree(("The", "hungry", "cat", "meows", "."), ("X",) * 5, phrases)
    s, np_, vp = NT, NT + 1, NT + 2
    assert TopDown(["S", "NP", "VP"], max_open=5, max_unary=2).oracle(tree) == [
        *(s, np_, SHIFT, SHIFT, SHIFT, REDUCE),
        *(vp, SHIFT, REDUCE, SHIFT, REDUCE),
    ]


def test_tree_to_actions_to_tree_is_the_identity():
    system, trees = tiny.sample_system(), tiny.sample_trees()
    derivations, ends = system.replay(trees)
    assert system.is_final(derivations, ends).all()
    rebuilt = system.phrases(derivations, system.reduces(derivations, ends))
    assert rebuilt == [tree.phrases for tree in trees]


@pytest.mark.parametrize("length", [1, 2, 3, 4])
@pytest.mark.parametrize(("max_open", "max_unary"), [(1, 1), (3, 1), (3, 2), (4, 1), (2, 3)])
def test_legal_actions_reach_every_tree_and_no_dead_end(length, max_open, max_unary):
    labels = "AB" if length < 4 else "A"
    system = TopDown(labels, max_open=max_open, max_unary=max_unary)
    derivations, at, ends = Derivations([length]), np.array([0]), []
    while len(at):
        legal = system.legal(derivations, at, known_length=True)
        assert legal.any(1).all()
        parents, actions = np.nonzero(legal)
        at = system.advance(derivations, at[parents], actions)
        final = system.is_final(derivations, at)
        ends += at[final].tolist()
        at = at[~final]
    reached = system.phrases(derivations, system.reduces(derivations, np.array(ends)))
    trees = tiny.all_trees("w" * length, labels, max_open=max_open, max_unary=max_unary)
    assert sorted(reached) == sorted(tree.phrases for tree in trees)
    assert all(map(system.can_build, trees))
