"""One round of LightGBM's method: choose the rows that matter most, and grow a tree on them."""

import numpy as np

from mlteach._compiled import compiled
from mlteach._types import Array
from mlteach.ensemble.binning import BinnedTable
from mlteach.ensemble.leafwise import BinnedSample, build_histogram, divide, examine
from mlteach.tree._parameters import share_of
from mlteach.tree.engine import (
    Rules,
    grow,
    leaf_weight,
)
from mlteach.tree.growth import blank_nodes, row_buffers
from mlteach.tree.structure import Tree


@compiled
def _grow_binned(nodes: Array, sample: BinnedSample, rules: Rules) -> int:
    build_histogram(sample.histograms[0], sample.rows[0], sample.table.slots, sample.g, sample.h)
    return grow(nodes, sample, rules, None, examine, divide)


def histogram_tree(
    table: BinnedTable, histograms: Array, rules: Rules, g: Array, h: Array, w: Array
) -> Tree:
    """Grow one tree on the rows of positive weight w. It may write over the `histograms`."""
    used, order = w > 0, np.arange(len(table.x), dtype=np.uint32)
    sample = BinnedSample(table, w * g, w * h, row_buffers(used), used, order, histograms)
    nodes = blank_nodes(sample.rows.shape[1], rules)
    nodes = nodes[: _grow_binned(nodes, sample, rules)].copy()
    nodes["threshold"] = table.edges[nodes["low"].astype(int)]  # from a slot back to a value
    nodes["impurity"] = -nodes["score"] / nodes["H"]
    values = leaf_weight(nodes["G"], nodes["H"], rules.reg_lambda)
    return Tree(nodes, values[:, None], len(table.bins))


def goss_weights(size: Array, a: float, b: float, rng: np.random.Generator) -> Array:
    """GOSS: keep the share a of rows with the largest gradients, and b more at random.

    Each sampled row stands for (1 - a)/b rows, so sums of gradients stay unbiased.
    """
    n = len(size)
    n_top, n_other = share_of("top_rate", a, n), share_of("other_rate", b, n)
    bar = np.partition(size, n - n_top)[n - n_top]
    top = size > bar
    # Ties at the bar go to the earliest rows, so that a seed means the same on any processor.
    top[np.flatnonzero(size == bar)[: n_top - top.sum()]] = True
    weights, rest = top.astype(float), np.flatnonzero(~top)
    sampled = rng.choice(rest, min(n_other, len(rest)), replace=False, shuffle=False)
    weights[sampled] = len(rest) / max(len(sampled), 1)
    return weights
