"""A tree's dependencies under one of three kinds of head."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from ..linked import Node, link
from ..parses import Parse
from ..tree import Tree
from .attention import attention_heads
from .collins import collins_head
from .regrouping import regroup
from .stanford_heads import stanford_head
from .stanford_relations import stanford_relation


class Rules(StrEnum):
    #: These two are for the labels and words of the English Penn Treebank.
    stanford = "stanford"
    collins = "collins"
    attention = "attention"


class Dependencies(NamedTuple):
    #: The word that each word depends on. The root depends on itself.
    heads: list[int]
    relations: list[str]


def to_dependencies(parse: Parse, rules: Rules) -> Dependencies | None:
    """Return each word's head and relation, or `None` if `attention` is asked for and lacking.

    Only Stanford's rules give relations other than `root` and `dep`.
    """
    tree = parse.tree
    relations = ["dep"] * len(tree.words)
    if parse.is_fallback:
        heads = [0] * len(tree.words)
    elif rules == Rules.attention:
        if parse.attention is None:
            return None
        heads = attention_heads(tree, parse.attention).of_words
    else:
        heads = list(range(len(tree.words)))
        for node in dependents(tree, rules):
            heads[node.leaf.number] = node.parent.leaf.number
            if rules == Rules.stanford:
                relations[node.leaf.number] = stanford_relation(node)
    relations[next(word for word, head in enumerate(heads) if word == head)] = "root"
    return Dependencies(heads, relations)


def dependents(tree: Tree, rules: Rules) -> list[Node]:
    """Return the nodes that do not head their parent by Stanford's or Collins's rules.

    Each comes after those below it. Its `leaf` depends on its parent's.
    """
    root = link(tree)
    if rules == Rules.stanford:
        regroup(root)
    phrases = root.choose_heads(stanford_head if rules == Rules.stanford else collins_head)
    return [child for phrase in phrases for child in phrase.children if child is not phrase.head]
