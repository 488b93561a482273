"""Grow a tree from histograms, always splitting the leaf that gains most."""

from typing import Any, NamedTuple

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array
from mlteach._validation import check_memory
from mlteach.ensemble.binning import BinnedTable
from mlteach.tree.engine import (
    STEPS_PER_CALL,
    TIE,
    Rules,
    add_children,
    draw,
    leaf_score,
    leaf_weight,
    make_leaf,
    partition,
    pop,
    push,
    split_score,
)
from mlteach.tree.growth import room_for_leaves
from mlteach.tree.structure import LEAF, NODE, UNDEFINED, Tree

BIN = np.dtype((np.record, [("G", "f8"), ("H", "f8"), ("n", "f8")]))


class Work(NamedTuple):
    """The arrays that one tree's growth reads and writes."""

    g: Array
    h: Array
    rows: Array  # the rows in use, grouped by node
    histograms: Array  # one for each leaf
    holder: Array  # which of them is each node's
    G: Array  # each node's sum of g
    cut: Array  # the last bin that each node sends left
    columns: Array
    seed: Array
    left: Array
    spare: Array


@part
def build_histogram(histogram: Array, rows: Array, slots: Array, g: Array, h: Array) -> None:
    """Sum g, h and the number of rows in every bin: one pass, and no sorting."""
    for cell in histogram:
        cell.G = cell.H = cell.n = 0.0
    for row in rows:
        i = np.uint64(row)
        g_i, h_i = g[i], h[i]
        for b in range(slots.shape[1]):
            cell = histogram[slots[i, b]]
            cell.G += g_i
            cell.H += h_i
            cell.n += 1.0


@part
def subtract_histogram(parent: Array, child: Array) -> None:
    """Turn a parent's histogram into that of its other child, without visiting a row."""
    for s in range(len(parent)):
        parent[s].G -= child[s].G
        parent[s].H -= child[s].H
        parent[s].n -= child[s].n


@part
def fill_implied_bin(cells: Array, implied: int, G: float, H: float, n: int) -> None:
    """Unbundle a column: its commonest bin holds whatever its other bins do not."""
    rest = cells[implied]
    rest.G, rest.H, rest.n = G, H, n
    for b in range(len(cells)):
        if b != implied:
            rest.G -= cells[b].G
            rest.H -= cells[b].H
            rest.n -= cells[b].n


@part
def scan_bins(
    cells: Array, down: int, rules: Rules, G: float, H: float, n: int, to_beat: float
) -> tuple[float, int, float]:
    """Carry bins across the cut. Return the best score, and the bins and rows that had crossed.

    The last cell holds the gaps. They never cross, so going `down` leaves them on the left.
    """
    G_crossed, H_crossed, n_crossed = 0.0, 0.0, 0.0
    best, bins_best, n_best = to_beat, 0, 0.0
    for b in range(len(cells) - 1):
        cell = cells[np.uint64(len(cells) - 2 - b if down else b)]
        G_crossed += cell.G
        H_crossed += cell.H
        n_crossed += cell.n
        if n - n_crossed < rules.min_leaf:
            break
        if n_crossed < rules.min_leaf or min(H_crossed, H - H_crossed) < rules.min_weight:
            continue
        score = split_score(G_crossed, H_crossed, G, H, rules.reg_lambda)
        if score > to_beat:
            best, bins_best, n_best, to_beat = score, b + 1, n_crossed, score + TIE * score
    return best, bins_best, n_best


@part
def find_split(node: Any, t: int, table: BinnedTable, work: Work, rules: Rules) -> bool:
    """Write the best split into node t, and say whether it gains anything."""
    n, G, H, columns = np.int64(node.n), work.G[t], node.weight, work.columns
    unsplit = leaf_score(G, H, rules.reg_lambda)
    to_beat, histogram = unsplit + TIE * unsplit, work.histograms[work.holder[t]]
    for tried in range(rules.max_features):
        if rules.max_features < len(columns):
            pick = tried + draw(work.seed, len(columns) - tried)
            columns[tried], columns[pick] = columns[pick], columns[tried]
        j = columns[tried]
        cells = histogram[table.starts[j] : table.starts[j + 1]]
        if table.implied[j] >= 0:
            fill_implied_bin(cells, table.implied[j], G, H, n)
        has_gaps = cells[-1].n > 0
        for down in range(1 + has_gaps):
            score, k, n_crossed = scan_bins(cells, down, rules, G, H, n, to_beat)
            cut = len(cells) - 2 - k if down else k - 1
            if k == 0 or cut < 0:
                continue
            to_beat, work.cut[t] = score + TIE * score, cut
            node.feature, node.gain = j, score - unsplit
            node.threshold = table.edges[table.starts[j] + cut]
            node.gaps_left = down > 0 if has_gaps else 2 * n_crossed > n
    return node.feature != UNDEFINED


@part
def split_rows(node: Any, cut: int, table: BinnedTable, work: Work) -> int:
    rows, j = work.rows[node.start : node.start + node.n], node.feature
    bins, gap_bin = table.bins[j], table.starts[j + 1] - table.starts[j] - 1
    n_left = 0
    for row in rows:
        i = np.uint64(row)
        work.left[i] = left = (bins[i] <= cut) | ((bins[i] == gap_bin) & node.gaps_left)
        n_left += left
    partition(rows, n_left, np.int64(-1), work.left, work.spare)
    return n_left


@compiled
def grow_leafwise(
    nodes: Array,
    values: Array,
    heap: Array,
    n_nodes: int,
    waiting: int,
    table: BinnedTable,
    work: Work,
    rules: Rules,
) -> tuple[int, int]:
    """Make the best splits, for a while. Return the numbers of nodes and of waiting splits."""
    steps = 0
    while (waiting or not n_nodes) and steps < STEPS_PER_CALL:
        first = small = large = t = n_nodes
        if n_nodes:
            t = pop(heap, waiting)
            waiting -= 1
            if n_nodes == len(nodes):  # no room for more leaves
                make_leaf(nodes[t])
                continue
            add_children(nodes, t, first, split_rows(nodes[t], work.cut[t], table, work))
            n_nodes += 2
            small = first + (nodes[first + 1].n < nodes[first].n)
            large = 2 * first + 1 - small
            work.holder[large] = work.holder[t]
        else:
            make_leaf(nodes[first])
            nodes[first].n, n_nodes = len(work.rows), 1
        # Only the smaller child's rows are visited. The larger has what is left of the parent.
        node, G, H = nodes[small], 0.0, 0.0
        rows = work.rows[node.start : node.start + node.n]
        for row in rows:
            G += work.g[np.uint64(row)]
            H += work.h[np.uint64(row)]
        work.G[small], node.weight = G, H
        if large != small:
            work.G[large], nodes[large].weight = work.G[t] - G, nodes[t].weight - H
        growing = n_nodes < len(nodes) and nodes[large].depth < rules.max_depth
        if growing and nodes[large].n >= rules.min_split:
            work.holder[small], histogram = n_nodes >> 1, work.histograms[n_nodes >> 1]
            build_histogram(histogram, rows, table.slots, work.g, work.h)
            if large != small:
                subtract_histogram(work.histograms[work.holder[large]], histogram)
            steps += len(rows) * table.slots.shape[1] + len(histogram)
        for t in range(first, n_nodes):
            node, G = nodes[t], work.G[t]
            # Its impurity is minus its score, for each unit of H.
            node.impurity = -leaf_score(G, node.weight, rules.reg_lambda) / node.weight
            values[t, 0] = leaf_weight(G, node.weight, rules.reg_lambda)
            if growing and node.n >= rules.min_split and find_split(node, t, table, work, rules):
                push(heap, waiting, node.gain, t)
                waiting += 1
    return n_nodes, waiting


def workspace(table: BinnedTable, rules: Rules, seed: int) -> Work:
    """Arrays that every tree of a fit can reuse."""
    d, n = table.bins.shape
    leaves = room_for_leaves(n, rules)
    check_memory(3 * leaves * len(table.edges), f"The histograms of {leaves:,} leaves")
    return Work(
        g=np.empty(n),
        h=np.empty(n),
        rows=np.arange(n),
        histograms=np.empty((leaves, len(table.edges)), dtype=BIN),
        holder=np.zeros(2 * leaves, dtype=np.int64),
        G=np.zeros(2 * leaves),
        cut=np.zeros(2 * leaves, dtype=np.int64),
        columns=np.arange(d),
        seed=np.array([seed], dtype=np.int64),
        left=np.empty(n, dtype=np.uint8),
        spare=np.empty(n, dtype=np.int64),
    )


def grow_histogram_tree(table: BinnedTable, work: Work, rules: Rules) -> Tree:
    """Grow one tree on `work.rows`, from `work.g` and `work.h`."""
    size = 2 * len(work.histograms) - 1
    nodes, values, heap = np.zeros(size, dtype=NODE), np.empty((size, 1)), np.empty((size, 2))
    n_nodes = waiting = 0
    while waiting or not n_nodes:
        n_nodes, waiting = grow_leafwise(nodes, values, heap, n_nodes, waiting, table, work, rules)
    return Tree(nodes[:n_nodes].copy(), values[:n_nodes].copy(), len(table.bins))


def training_leaves(tree: Tree, rows: Array) -> Array:
    """Each row's leaf, read from how growth left all the rows grouped."""
    leaves = (tree.children_left == LEAF).nonzero()[0]
    leaves = leaves[tree.nodes["start"][leaves].argsort()]
    leaf = np.empty(len(rows), dtype=np.intp)
    leaf[rows] = leaves.repeat(tree.n_node_samples[leaves])
    return leaf
