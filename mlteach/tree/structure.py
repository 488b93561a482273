"""A fitted binary tree: how it is stored, walked and cut back."""

from typing import Any

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._tables import contiguous
from mlteach._types import Array

LEAF = -1  # the children of a leaf
UNDEFINED = -2  # its feature and threshold

_FIELDS = [
    ("threshold", "f8"),  # a row goes left if its value is at most this
    ("feature", "i4"),
    ("left", "i4"),
    ("right", "i4"),
    ("gaps_left", "?"),  # where a missing value goes
    ("depth", "i4"),
    ("start", "i4"),  # while growing, the node's rows are rows[start : start + n]
    ("n", "i4"),
    ("weight", "f8"),
    ("impurity", "f8"),
    ("gain", "f8"),
]
NODE = np.dtype((np.record, np.dtype(_FIELDS, align=True)))


@part
def goes_left(node: Any, x: float) -> bool:
    return (x <= node.threshold) | ((x != x) & node.gaps_left)


@part
def step_down(nodes: Array, t: int, cells: Array, row: int, across: int) -> int:
    """The child of node t that a row goes to. In a leaf, it stays."""
    node = nodes[np.uint64(t)]  # unsigned, to spare the test for a negative index
    left = goes_left(node, cells[np.uint64(row + across * max(node.feature, 0))])
    return max(t, node.right + left * (node.left - node.right))


@compiled
def descend(nodes: Array, cells: Array, down: int, across: int, leaf: Array) -> None:
    """Walk each row from the root to its leaf: four abreast, which takes half the time.

    X[i, j] is cells[i·down + j·across], whether the table is stored by rows or by columns.
    """
    last = len(leaf) - 1
    for i in range(0, len(leaf), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a = b = c = d = np.int64(0)
        while max(nodes[a].left, nodes[b].left, nodes[c].left, nodes[d].left) != LEAF:
            a = step_down(nodes, a, cells, i * down, across)
            b = step_down(nodes, b, cells, j * down, across)
            c = step_down(nodes, c, cells, k * down, across)
            d = step_down(nodes, d, cells, m * down, across)
        leaf[i], leaf[j], leaf[k], leaf[m] = a, b, c, d


@compiled
def list_depth_first(nodes: Array, stack: Array, listed: Array) -> int:
    """List the nodes that the root still leads to: each node, its left branch, then its right."""
    stack[0], height, count = 0, 1, 0
    while height:
        height -= 1
        listed[count] = stack[height]
        node = nodes[stack[height]]
        count += 1
        if node.left != LEAF:
            stack[height], stack[height + 1] = node.right, node.left
            height += 2
    return count


class Tree:
    """scikit-learn's `tree_`: arrays with one entry for each node, the root first.

    `value[t, 0]` holds node t's class proportions, or its one prediction. `gain[t]` is how far its
    split lowered weight × impurity (or, in second-order boosting, the objective).
    """

    n_outputs = 1

    def __init__(self, nodes: Array, values: Array, n_features: int) -> None:
        self.nodes, self.values, self.n_features = nodes, values, n_features

    children_left = property(lambda self: self.nodes["left"])
    children_right = property(lambda self: self.nodes["right"])
    feature = property(lambda self: self.nodes["feature"])
    threshold = property(lambda self: self.nodes["threshold"])
    missing_go_to_left = property(lambda self: self.nodes["gaps_left"])
    impurity = property(lambda self: self.nodes["impurity"])
    gain = property(lambda self: self.nodes["gain"])
    depth = property(lambda self: self.nodes["depth"])
    n_node_samples = property(lambda self: self.nodes["n"])
    weighted_n_node_samples = property(lambda self: self.nodes["weight"])
    value = property(lambda self: self.values[:, None, :])
    n_classes = property(lambda self: np.array([self.values.shape[1]]))
    node_count = property(lambda self: len(self.nodes))
    n_leaves = property(lambda self: (len(self.nodes) + 1) // 2)
    max_depth = property(lambda self: int(self.depth.max()))

    def parents(self) -> Array:
        """Each node's parent, which always has a smaller number; -1 for the root."""
        parent = np.full(self.node_count, -1)
        inner = np.flatnonzero(self.children_left != LEAF)
        parent[self.children_left[inner]] = parent[self.children_right[inner]] = inner
        return parent

    def apply(self, X: Array) -> Array:
        """The leaf that each row of X reaches."""
        X = contiguous(X)
        if X.ndim != 2 or X.shape[1] != self.n_features:
            raise ValueError(f"X has shape {X.shape}, but the tree has {self.n_features} columns.")
        leaf = np.empty(len(X), dtype=np.intp)
        down, across = (X.shape[1], 1) if X.flags.c_contiguous else (1, len(X))
        descend(read_only(self.nodes), read_only(X.ravel("A")), down, across, leaf)
        return leaf

    def predict(self, X: Array) -> Array:
        return self.values.take(self.apply(X), axis=0)

    def total_gains(self) -> Array:
        """The summed gain of the splits on each column."""
        inner = self.children_left != LEAF
        return np.bincount(self.feature[inner], self.gain[inner], self.n_features).astype(float)

    def collapse(self, which: Array) -> "Tree":
        """A copy in which the chosen nodes have become leaves."""
        nodes = self.nodes.copy()
        for field, blank in _BLANK_SPLIT.items():
            nodes[field][which] = blank
        return Tree(nodes, self.values, self.n_features).renumbered()

    def renumbered(self) -> "Tree":
        """A copy numbered depth first, without the nodes that were cut off."""
        scratch, old = np.empty((2, len(self.nodes)), dtype=np.intp)
        old = old[: list_depth_first(self.nodes, scratch, old)]
        new = np.full(len(self.nodes) + 1, LEAF)  # one longer, so that new[LEAF] is LEAF
        new[old] = np.arange(len(old))
        nodes = self.nodes.take(old)
        nodes["left"], nodes["right"] = new[nodes["left"]], new[nodes["right"]]
        return Tree(nodes, self.values.take(old, axis=0), self.n_features)


_BLANK_SPLIT = {
    "left": LEAF,
    "right": LEAF,
    "feature": UNDEFINED,
    "threshold": UNDEFINED,
    "gaps_left": False,
    "gain": 0,
}


def read_only(array: Array) -> Array:
    """A view that numba sees as one type, whether or not the caller's array was writable."""
    view = array.view()
    view.flags.writeable = False
    return view


def shares(amounts: Array) -> Array:
    """Non-negative amounts scaled to sum to 1, unless all are zero."""
    return amounts / (amounts.sum() or 1.0)
