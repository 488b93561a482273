"""How ID3 and C4.5 grow a tree and walk it.

A tree is a list of forks, the root first. A nominal value is stored as the position of its level,
and a gap as NaN.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mlteach._lists import takes_lists
from mlteach._types import Array
from mlteach._validation import check_memory

MARGIN = 1e-6  # gains (in bits) and weights (in rows) that differ by less count as equal


class Split(NamedTuple):
    column: int
    n_branches: int
    gain: float
    threshold: float | None = None  # for a numeric column: x ≤ threshold takes the first branch
    gain_ratio: float = np.nan


@dataclass
class Fork:
    """A node: its weight in each class and, unless it is a leaf, its split."""

    counts: Array
    split: Split | None = None
    children: list[int] = field(default_factory=list)


class Rows(NamedTuple):
    """The rows that reach a node, and the fraction of each that does."""

    ids: Array
    weight: Array


class Table(NamedTuple):
    X: Array
    y: Array
    c: int
    n_levels: list[int]  # 0 for a numeric column

    def all_rows(self) -> Rows:
        return Rows(np.arange(len(self.y)), np.ones(len(self.y)))

    def counts(self, rows: Rows) -> Array:
        return np.bincount(self.y[rows.ids], rows.weight, self.c)


def branch_table(branch: Array, y: Array, w: Array, n_branches: int, c: int) -> Array:
    """The weight of each class (columns) in each branch (rows)."""
    cell = np.asarray(branch, dtype=int) * c + y  # a row's place, reading the table line by line
    return np.bincount(cell, w, n_branches * c).reshape(n_branches, c)


def first_highest(scores: Array) -> Array:
    """Along the last axis, the first score that is within MARGIN of the highest."""
    return (scores >= np.max(scores, axis=-1, keepdims=True) - MARGIN).argmax(axis=-1)


@takes_lists
def divide(X: Array, rows: Rows, split: Split, sizes: Array | None = None) -> list[Rows]:
    """The rows of each branch. One with a gap takes them all, in proportion to their sizes."""
    x, k = X[rows.ids, split.column], split.n_branches
    gap = np.isnan(x)
    branch = np.where(gap, k, x if split.threshold is None else x > split.threshold).astype(int)
    ends = np.bincount(branch, minlength=k)[:k].cumsum()  # of each branch, once they are sorted
    *groups, gaps = np.split(branch.argsort(kind="stable"), ends)
    if sizes is None:  # go by the known values or, if there are none, share equally
        sizes = np.bincount(branch, rows.weight, k)[:k] if not gap.all() else np.ones(k)
    check_memory(2 * len(gaps) * int(np.count_nonzero(sizes)), "Sharing out the gaps")
    parts = []
    for group, share in zip(groups, sizes / sizes.sum(), strict=True):
        ids, weight = rows.ids[group], rows.weight[group]
        if len(gaps) and share:
            ids = np.append(ids, rows.ids[gaps])
            weight = np.append(weight, share * rows.weight[gaps])
        parts.append(Rows(ids, weight))
    return parts


def grow_multiway(table: Table, choose: Callable[[Table, Rows], Split | None]) -> list[Fork]:
    """Split each mixed node as `choose` says, until it finds nothing worth a split."""
    tree: list[Fork] = []
    waiting: list[tuple[Fork | None, Rows]] = [(None, table.all_rows())]
    while waiting:
        parent, rows = waiting.pop()  # the last in comes out first, so growth is depth first
        fork = Fork(table.counts(rows))
        if parent:
            parent.children.append(len(tree))
        tree.append(fork)
        if training_errors(fork.counts) > MARGIN:
            fork.split = choose(table, rows)
        if fork.split:
            for part in reversed(divide(table.X, rows, fork.split)):
                waiting.append((fork, part))
    return tree


def training_errors(counts: Array) -> float:
    """The weight that a leaf with these counts gets wrong."""
    return float(sum(counts) - max(counts))


def renumbered(tree: list[Fork]) -> list[Fork]:
    """The forks that the root still leads to, numbered depth first."""
    new: dict[int, int] = {}
    waiting = [0]
    while waiting:
        t = waiting.pop()
        new[t] = len(new)
        waiting.extend(reversed(tree[t].children))
    return [Fork(tree[t].counts, tree[t].split, [new[u] for u in tree[t].children]) for t in new]


@takes_lists
def class_probabilities(tree: list[Fork], X: Array) -> Array:
    """The class proportions of the leaves that each row reaches, weighted by how much of it does.

    A leaf that no training row reached uses the proportions of its parent.
    """
    p = np.zeros((len(X), len(tree[0].counts)))
    waiting = [(tree[0], tree[0], Rows(np.arange(len(X)), np.ones(len(X))))]
    while waiting:
        fork, parent, rows = waiting.pop()
        if fork.split is None:
            counts = fork.counts if fork.counts.any() else parent.counts
            p[rows.ids] += rows.weight[:, None] * (counts / counts.sum())
            continue
        children = [tree[t] for t in fork.children]
        sizes = np.array([child.counts.sum() for child in children])
        for child, part in zip(children, divide(X, rows, fork.split, sizes), strict=True):
            if len(part.ids):
                waiting.append((child, fork, part))
    return p
