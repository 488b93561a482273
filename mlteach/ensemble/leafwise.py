"""Grow a tree from histograms, leaf by leaf, as LightGBM does.

A column's histogram is a small sorted table with a bin for each row, so CART's `try_column`
searches it and CART's `grow` builds the tree. Only `examine` and `divide` are new.
"""

from typing import NamedTuple

import numpy as np

from mlteach._compiled import part
from mlteach._types import Array
from mlteach.ensemble.binning import BinnedTable
from mlteach.tree.engine import ITEM, Rules, deal, leaf_score, may_split, try_column
from mlteach.tree.structure import Node, goes_left

BIN = ITEM  # a bin brings to a cut what a row does: G, H and n


class BinnedSample(NamedTuple):
    """What one tree is grown on."""

    table: BinnedTable
    g: Array
    h: Array
    rows: Array  # a node's rows are rows[node.buffer, node.start : node.stop]
    left: Array  # for each row, whether the latest split sent it left
    order: Array  # 0, 1, 2, …: the slots of a histogram are already sorted
    histograms: Array  # a leaf's is histograms[node.histogram], with G, H and n in each slot
    no_classes: Array = np.empty((3, 0))  # in place of CART's class counts


@part
def build_histogram(histogram: Array, rows: Array, slots: Array, g: Array, h: Array) -> None:
    """Sum g, h and the number of rows in every bin: one pass, and no sorting."""
    for cell in histogram:
        cell.G, cell.H, cell.n = 0.0, 0.0, 0
    for i in rows:
        g_i, h_i = g[i], h[i]
        for bundle in range(slots.shape[1]):
            cell = histogram[slots[i, bundle]]
            cell.G += g_i
            cell.H += h_i
            cell.n += 1


@part
def subtract_histogram(parent: Array, child: Array) -> None:
    """Turn a parent's histogram into that of its other child, without visiting a row."""
    for s in range(len(parent)):
        parent[s].G -= child[s].G
        parent[s].H -= child[s].H
        parent[s].n -= child[s].n


@part
def fill_implied_bin(cells: Array, implied: int, node: Node) -> None:
    """Unbundle a column: its commonest bin holds whatever its other bins do not."""
    G, H, n = node.G, node.H, node.n
    for b in range(len(cells)):
        if b != implied:
            G, H, n = G - cells[b].G, H - cells[b].H, n - cells[b].n
    cells[implied].G, cells[implied].H, cells[implied].n = G, H, n


@part
def examine(nodes: Array, t: int, sample: BinnedSample, rules: Rules, rng: None) -> None:
    """Add up node t's rows and, unless it must stay a leaf, find its best split between bins."""
    node, table, G, H = nodes[t], sample.table, 0.0, 0.0
    for p in range(node.start, node.stop):
        i = sample.rows[node.buffer, p]
        G, H = G + sample.g[i], H + sample.h[i]
    node.G, node.H, node.score = G, H, leaf_score(G, H, rules.reg_lambda)
    histogram = sample.histograms[node.histogram]
    for j in range(len(table.bins) if may_split(node.n, node.depth, rules) else 0):
        start, stop = table.starts[j], table.starts[j + 1]
        if table.implied[j] >= 0:
            fill_implied_bin(histogram[start:stop], table.implied[j], node)
        has_gaps = histogram[stop - 1].n > 0  # a column's last bin holds its gaps
        slots = sample.order[start : stop if has_gaps else stop - 1]
        try_column(j, table.x, slots, histogram, sample.no_classes, node, rules)


@part
def divide(nodes: Array, t: int, sample: BinnedSample, rules: Rules) -> int:
    """Share node t's rows and its histogram between its children. Return how many go left."""
    node, table, left, n_left = nodes[t], sample.table, sample.left, 0
    rows, dealt = sample.rows[node.buffer], sample.rows[1 - node.buffer]
    bins, x = table.bins[node.feature], table.x[table.starts[node.feature] :]
    for i in rows[node.start : node.stop]:
        left[i] = goes_left(node, x[bins[i]])
        n_left += left[i]
    middle = node.start + n_left
    deal(rows, dealt, node.start, node.n, middle, left)
    if n_left <= node.n - n_left:
        small, large, start, stop = nodes[node.left], nodes[node.right], node.start, middle
    else:
        small, large, start, stop = nodes[node.right], nodes[node.left], middle, node.stop
    # The larger child takes over its parent's histogram. Split k has node 2k as its right child.
    large.histogram, small.histogram = node.histogram, node.right // 2
    if may_split(node.n - (stop - start), node.depth + 1, rules):
        built = sample.histograms[small.histogram]
        build_histogram(built, dealt[start:stop], table.slots, sample.g, sample.h)
        subtract_histogram(sample.histograms[large.histogram], built)
    return n_left
