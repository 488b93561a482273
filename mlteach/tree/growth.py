"""Sort a table once, then grow any number of trees on it."""

from functools import cached_property

import numpy as np

from mlteach._tables import by_columns
from mlteach._types import Array
from mlteach._validation import check_memory
from mlteach.tree import engine, sorting
from mlteach.tree.engine import Rules, Work
from mlteach.tree.structure import NODE, Tree, read_only

NO_LIMIT = 2**31 - 1
SORTING_COST = 6  # sorting a node's column takes about as long as dealing out this many
SEEDS = (1, 2**31 - 1)  # the range from which a tree's seed is drawn


class SortedTable:
    """A table whose columns are each sorted once, when a tree first needs them."""

    def __init__(self, X: Array) -> None:
        self.x = read_only(by_columns(X).T)
        self.has_gaps = np.isnan(self.x.max(axis=1))
        self.ranks = np.empty(self.x.shape, dtype=np.int32)
        self.ranks[:, 0] = sorting.UNRANKED

    @cached_property
    def entries(self) -> Array:
        """Every column's sorted entries. Once they exist, trees only read the table."""
        d, n = self.x.shape
        entries, spare = np.tile(np.arange(n, dtype=np.int64), (d, 1)), scratch_space(n)
        for column in zip(self.x, self.ranks, entries, strict=True):
            sorting.rank_column(*column, spare)
        return entries

    def entries_of(self, columns: Array, w: Array, n_rows: int, dealt: bool) -> Array:
        """These columns' entries for the rows of positive weight: a copy, if they are `dealt`."""
        if (len(columns), n_rows) == self.x.shape:
            return self.entries.copy() if dealt else self.entries
        # One place too many, because a row that is dropped is first written.
        order = np.empty((len(self.x), n_rows + 1), dtype=np.int64)
        sorting.keep_weighted_rows(self.entries, columns, w, order)
        return order

    def select(self, columns: Array) -> "SortedTable":
        table = SortedTable(self.x[columns].T)
        table.entries, table.ranks = self.entries[columns], self.ranks[columns]
        return table


def rows_in_order(x: Array) -> Array:
    """The stable argsort of one column, with gaps last."""
    x, n = read_only(np.ascontiguousarray(x, dtype=np.float64)), len(x)
    entries = np.arange(n, dtype=np.int64)
    sorting.rank_column(x, np.empty(n, np.int32), entries, scratch_space(n))
    return entries & sorting.ROW_MASK


def scratch_space(n: int) -> Array:
    return np.empty((3, max(n, 257)), dtype=np.int64)  # a radix sort needs 257 counters


def room_for_leaves(n: int, rules: Rules) -> int:
    """The most leaves that a tree on n rows can have."""
    by_rows = max(1, n // rules.min_leaf)
    return min(by_rows, 2 ** min(rules.max_depth, 31), rules.max_leaves or NO_LIMIT)


def grow_tree(
    table: SortedTable,
    y: Array,
    w: Array,
    rules: Rules,
    c: int = 1,
    seed: int = 0,
    columns: Array | None = None,
) -> Tree:
    """Grow one tree on the rows of positive weight w. A classifier's y numbers its c classes.

    With seed 0 the columns are tried in order, so the first of two equally good ones wins.
    """
    d, n = table.x.shape
    w = np.array(w, dtype=np.float64)
    rows = (w > 0).nonzero()[0].astype(np.int64, copy=False)
    leaves = room_for_leaves(len(rows), rules)
    check_memory(2 * leaves * c, f"A tree with {c:,} classes")
    columns = np.arange(d) if columns is None else columns.copy()
    presorted = d < SORTING_COST * rules.max_features
    order = np.empty((0, 0), np.int64)
    if presorted:
        order = table.entries_of(columns, w, len(rows), dealt=rules.max_depth > 1)
    work = Work(
        x=table.x,
        y=np.array(y, dtype=np.float64),
        w=w,
        g=np.empty(n),
        rows=rows,
        presorted=presorted,
        order=order,
        ranks=table.ranks,
        has_gaps=table.has_gaps,
        columns=columns,
        seed=np.array([seed], dtype=np.int64),
        left=np.empty(n, dtype=np.uint8),
        spare=scratch_space(n),
        counts=np.empty((2, c)),
    )
    nodes, values = np.zeros(2 * leaves - 1, dtype=NODE), np.empty((2 * leaves - 1, c))
    heap, n_nodes, waiting = np.empty((leaves, 2)), 0, 0
    while waiting or not n_nodes:
        n_nodes, waiting = engine.grow(nodes, values, heap, n_nodes, waiting, work, rules)
    if rules.max_leaves:  # numbered in the order of growth, as in scikit-learn
        return Tree(nodes[:n_nodes].copy(), values[:n_nodes].copy(), d)
    return Tree(nodes[:n_nodes], values[:n_nodes], d).renumbered()
