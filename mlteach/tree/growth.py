"""Around the grower: sort a table once, hand it a sample, and turn its nodes into a tree."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from mlteach._compiled import compiled
from mlteach._types import Array
from mlteach._validation import check_memory
from mlteach.tree import engine
from mlteach.tree.engine import GINI, ITEM, NO_LIMIT, SQUARED_ERROR, Rules, Sample
from mlteach.tree.structure import NODE, Tree, renumbered


class SortedTable(NamedTuple):
    """A table's columns and the order of each. All the trees of an ensemble share one."""

    x: Array
    order: Array
    listed: Array  # for each column, how many rows come before those that tie for last place

    def only(self, columns: Array | slice) -> "SortedTable":
        return SortedTable(*(array[columns] for array in self))


def sort_columns(X: Array, falling: bool = False) -> SortedTable:
    """Sort each column once. A missing value becomes infinity, and so comes last.

    The grower never visits the rows in last place, so a column of two values ends on the commoner.
    With `falling`, every column without gaps is sorted downwards.
    """
    x, n = np.fmin(X.T, np.inf, order="C"), len(X)
    low, high = x.min(axis=1, keepdims=True), x.max(axis=1, keepdims=True)
    n_low, n_high = (np.array([*map(np.count_nonzero, x == end)]) for end in (low, high))
    binary, order = n_low + n_high == n, np.empty(x.shape, np.uint32)
    order[binary] = (x == high)[binary].argsort(kind="stable")  # many times quicker than on floats
    order[~binary] = (x[~binary] if binary.any() else x).argsort()
    down = (high[:, 0] < np.inf) & (falling | binary & (n_low > n_high))
    order[down] = order[down, ::-1]
    return SortedTable(x, order, n - np.where(down, n_low, n_high))


def most_leaves(n: int, rules: Rules) -> int:
    """The leaves of the largest tree that the rules allow on n rows."""
    return min(max(1, n // rules.min_leaf), 2 ** min(rules.max_depth, 31), rules.max_leaves)


def blank_nodes(n: int, rules: Rules) -> Array:
    """Room for the largest tree on n rows."""
    return np.zeros(2 * most_leaves(n, rules) - 1, NODE)


def row_buffers(used: Array) -> Array:
    """The numbers of the rows that are used, twice: a split deals from one buffer to the other."""
    return used.nonzero()[0].astype(np.uint32)[None].repeat(2, axis=0)


def make_sample(table: SortedTable, y: Array, w: Array, c: int, size: int) -> Sample:
    """Room for a tree of `size` nodes that counts c classes, on the rows of positive weight."""
    check_memory(size * c, f"A tree with {c:,} classes")
    (d, n), used, items = table.x.shape, w > 0, np.zeros(len(w), ITEM)
    check_memory(d * max(n, size / 2), f"A tree on {d:,} columns")
    items["n"], items["k"] = 1, y if c else 0
    order, listed = np.empty((2, d, n), np.uint32), np.empty((size, d), np.int32)
    order[0 if used.all() else 1] = table.order  # `_grow_sorted` deals from 1 to the root's 0
    listed[0], last = table.listed, table.order[:, -1].copy()
    y, w, rows = np.array(y, float), np.array(w, float), row_buffers(used)
    counts, shares = np.empty((3, c)), np.empty((size, c))
    return Sample(
        table.x, y, w, rows, order, last, listed, np.arange(d), items, used, counts, shares
    )


@compiled
def _grow_sorted(nodes: Array, sample: Sample, rules: Rules, rng: Generator) -> int:
    order, listed, n = sample.order, sample.listed[0], sample.rows.shape[1]
    if n < len(sample.w):  # leave out the rows that have no weight
        for j in range(len(listed)):
            listed[j] = engine.deal(order[1, j], order[0, j], 0, listed[j], n, sample.left)
    return engine.grow(nodes, sample, rules, rng, engine.examine, engine.divide)


def grow_tree(
    table: SortedTable, y: Array, w: Array, rules: Rules, rng: Generator, c: int = 0
) -> Tree:
    """Grow one tree on the rows of positive weight w. A classifier's y numbers its c classes."""
    if c == 2 and rules.criterion == GINI:  # Gini impurity is then twice the variance of y
        halved = rules._replace(criterion=SQUARED_ERROR, min_gain=rules.min_gain / 2)
        tree = grow_tree(table, y, w, halved, rng)
        tree.values = np.hstack([1 - tree.values, tree.values]).clip(0, 1)
        tree.nodes["impurity"] *= 2
        tree.nodes["gain"] *= 2
        return tree
    unit = 2 if rules.criterion == SQUARED_ERROR else 1  # a score is half a sum of squares
    rules, d = rules._replace(min_gain=rules.min_gain / unit), len(table.x)
    nodes = blank_nodes(int(np.count_nonzero(w)), rules)
    sample = make_sample(table, y, w, c, len(nodes))
    run = _grow_sorted.__wrapped__ if callable(rules.criterion) else _grow_sorted  # plain Python
    nodes = nodes[: run(nodes, sample, rules, rng)]
    nodes["gain"] *= unit
    if c:
        values, nodes["impurity"] = sample.shares, 1 - nodes["score"] / nodes["H"]
    else:
        steps = engine.leaf_weight(nodes["G"], nodes["H"], rules.reg_lambda)
        values = (nodes["centre"] + steps)[:, None]
    if rules.max_leaves < NO_LIMIT:  # as in scikit-learn, the nodes stay in the order of growth
        return Tree(nodes.copy(), values[: len(nodes)].copy(), d)
    depth_first = np.argsort(nodes["start"] * np.int64(NO_LIMIT) + nodes["depth"])
    return renumbered(nodes, values, d, depth_first)
