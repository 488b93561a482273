"""A fitted binary tree: how it is stored, walked and cut back."""

import math
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array, Data

LEAF = -1  # the children of a leaf, in scikit-learn's arrays
UNDEFINED = -2  # its feature and threshold
BLOCK = 512  # rows that descend together: so few stay in the processor's cache

_FIELDS = [
    ("threshold", "f8"),  # a row goes left if its value is at most this
    ("feature", "u4"),
    ("left", "u4"),  # the children's numbers; a leaf has its own number here
    ("right", "u4"),
    ("gaps_left", "?"),  # where a missing value goes
    ("has_gaps", "?"),  # whether training saw one here
    ("depth", "i4"),
    ("n", "i4"),
    ("buffer", "u4"),  # while growing, the node's rows are rows[buffer, start:stop]
    ("start", "u4"),
    ("stop", "u4"),
    ("centre", "f8"),  # what its residuals are measured from
    ("G", "f8"),  # their weighted sum
    ("H", "f8"),  # its weight
    ("impurity", "f8"),
    ("score", "f8"),  # as a leaf
    ("best", "f8"),  # the score of its best split
    ("gain", "f8"),
    ("low", "f8"),  # the highest training value that goes left
    ("histogram", "i4"),  # on binned columns, which of the histograms is this node's
]
NODE = np.dtype((np.record, np.dtype(_FIELDS, align=True)))
Node: TypeAlias = Any  # one record with those fields


@part
def goes_left(node: Node, value: float) -> bool:
    """The answer to a node's question, for one value of its column."""
    return value <= node.threshold if math.isfinite(value) else node.gaps_left


@part
def descend(nodes: Array, depth: int, X: Array) -> Array:
    """Each row's leaf. All start at the root and step down together; a leaf leads to itself."""
    at = np.zeros(len(X), np.uint32)
    for _ in range(depth):
        for i in range(len(X)):
            node = nodes[at[i]]
            at[i] = node.left if goes_left(node, X[i, node.feature]) else node.right
    return at


@compiled
def _find_leaves(nodes: Array, depth: int, X: Array, leaves: Array) -> None:
    for start in range(0, len(X), BLOCK):
        for i, leaf in enumerate(descend(nodes, depth, X[start : start + BLOCK])):
            leaves[start + i] = leaf


@compiled
def _add_leaves(nodes: Array, steps: Array, trees: Array, X: Array, F: Array) -> None:
    for start in range(0, len(X), BLOCK):
        for t in range(len(trees)):
            root, depth, k = trees[t, 0], trees[t, 1], t % F.shape[1]
            for i, leaf in enumerate(descend(nodes[root:], depth, X[start : start + BLOCK])):
                F[start + i, k] += steps[root + leaf]


def as_rows(X: Data, d: int) -> Array:
    """X as the compiled loops read it: d columns of float64, stored row by row."""
    X = np.ascontiguousarray(X, dtype=np.float64)
    if X.ndim != 2 or X.shape[1] != d:
        raise ValueError(f"X has shape {X.shape}, but the tree has {d} columns.")
    return X if X.flags.writeable else X.copy()  # or numba would compile the loops again


def _of_splits(field: str, at_leaves: Any) -> Any:
    return cached_property(lambda tree: np.where(tree.is_leaf, at_leaves, tree.nodes[field]))


class Tree:
    """scikit-learn's `tree_`: arrays with one entry for each node, the root first.

    `value[t, 0]` holds node t's class proportions, or its one prediction. `gain[t]` is how far its
    split lowered weight × impurity (or, in second-order boosting, the objective). Nodes are
    numbered depth first or, under a limit on leaves, in the order of growth.
    """

    n_outputs = 1

    def __init__(self, nodes: Array, values: Array, n_features: int) -> None:
        self.nodes, self.values, self.n_features = nodes, values, n_features
        self.node_count, self.n_leaves = len(nodes), (len(nodes) + 1) // 2
        self.is_leaf, self.max_depth = nodes["left"] == nodes["right"], int(nodes["depth"].max())

    children_left = _of_splits("left", np.int64(LEAF))
    children_right = _of_splits("right", np.int64(LEAF))
    feature = _of_splits("feature", np.int64(UNDEFINED))
    threshold = _of_splits("threshold", UNDEFINED)
    missing_go_to_left = _of_splits("gaps_left", False)
    gain = _of_splits("gain", 0.0)
    impurity = property(lambda self: self.nodes["impurity"])
    depth = property(lambda self: self.nodes["depth"])
    n_node_samples = property(lambda self: self.nodes["n"])
    weighted_n_node_samples = property(lambda self: self.nodes["H"])
    value = property(lambda self: self.values[:, None, :])
    n_classes = property(lambda self: np.array([self.values.shape[1]]))

    def parents(self) -> Array:
        """Each node's parent, which always has a smaller number; -1 for the root."""
        parent, inner = np.full(self.node_count, -1), np.flatnonzero(~self.is_leaf)
        parent[self.nodes["left"][inner]] = parent[self.nodes["right"][inner]] = inner
        return parent

    def apply(self, X: Data) -> Array:
        """The leaf that each row of X reaches."""
        X = as_rows(X, self.n_features)
        leaves = np.empty(len(X), dtype=np.intp)
        _find_leaves(self.nodes, self.max_depth, X, leaves)
        return leaves

    def predict(self, X: Data) -> Array:
        return self.values.take(self.apply(X), axis=0)

    def total_gains(self) -> Array:
        """The summed gain of the splits on each column."""
        return np.bincount(self.nodes["feature"].astype(int), self.gain, self.n_features)

    def collapse(self, which: Array) -> "Tree":
        """A copy in which the chosen nodes have become leaves."""
        nodes, kept = self.nodes.copy(), [True]
        nodes["left"][which] = nodes["right"][which] = np.arange(len(nodes))[which]
        splits = (nodes["left"] != nodes["right"]).tolist()
        for parent in self.parents()[1:].tolist():
            kept.append(kept[parent] and splits[parent])
        return renumbered(nodes, self.values, self.n_features, np.flatnonzero(kept))


class Stack:
    """Regression trees end to end, so that one call predicts with them all."""

    def __init__(self, trees: list[Tree], eta: float) -> None:
        self.n_features = trees[0].n_features
        self.nodes = np.frombuffer(bytearray().join(tree.nodes.data for tree in trees), NODE)
        self.steps = eta * np.concatenate([tree.values[:, 0] for tree in trees])
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        self.trees = np.column_stack([roots, [tree.max_depth for tree in trees]])

    def add_to(self, F: Array, X: Array) -> Array:
        """F + η·Σ trees, where the trees take F's columns in turn."""
        X, F = as_rows(X, self.n_features), np.array(F, order="C")
        _add_leaves(self.nodes, self.steps, self.trees, X, F)
        return F


def renumbered(nodes: Array, values: Array, n_features: int, old: Array) -> Tree:
    """The tree that has these of the nodes, in this order."""
    new = np.empty(len(nodes), dtype=np.uint32)
    new[old] = np.arange(len(old))
    nodes = nodes.take(old)
    nodes["left"], nodes["right"] = new.take(nodes["left"]), new.take(nodes["right"])
    return Tree(nodes, values.take(old, axis=0), n_features)


def shares(amounts: Array) -> Array:
    """Non-negative amounts scaled to sum to 1, unless all are zero."""
    return amounts / (amounts.sum() or 1.0)
