"""Grow a binary tree: the one grower behind CART, forests and every kind of boosting.

Each column is sorted once. A node owns the same stretch of every sorted column, so running sums
score all its cuts, and a split only has to deal that stretch out to the two children.
"""

import heapq
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from mlteach._compiled import part
from mlteach._types import Array, Floats
from mlteach.tree.criteria import node_entropy, node_gini
from mlteach.tree.structure import Node, goes_left

GINI, ENTROPY, SQUARED_ERROR, NEWTON = range(4)
NO_LIMIT = 2**31 - 1
GAP = math.inf  # stands for a missing value, which is therefore sorted last
TIE = 1e-11  # scores this close, in proportion, differ only by rounding
ANY_GAIN = math.ulp(0.0)  # as `min_gain`, it allows every split that gains something
EPSILON = 2.0**-52  # the relative rounding error of one addition

# What a row, or a bin of rows, brings to one side of a cut: its residual G (times its weight), its
# weight H, and its number of rows n. In a classification tree, k is its class.
ITEM = np.dtype((np.record, [("G", "f8"), ("H", "f8"), ("n", "i4"), ("k", "u4")]))


class Rules(NamedTuple):
    """What a split is judged by, and when growth stops."""

    criterion: Any  # GINI, ENTROPY, SQUARED_ERROR or NEWTON (0 to 3), or a function of counts
    max_depth: int = NO_LIMIT
    max_leaves: int = NO_LIMIT
    max_features: int = NO_LIMIT
    shuffle: bool = False  # whether each node tries the columns in a random order
    min_split: int = 2
    min_leaf: int = 1
    min_weight: float = 0.0
    min_gain: float = 0.0
    reg_lambda: float = 0.0


class Sample(NamedTuple):
    """What one tree is grown on."""

    x: Array  # x[j, i] is row i's value in column j, or GAP
    y: Array  # targets, or class numbers
    w: Array
    rows: Array  # a node's rows are rows[node.buffer, node.start : node.stop]
    order: Array  # order[node.buffer, j, node.start :] lists them again, sorted by column j,
    last: Array  # but for those that tie for last place in the column, as row last[j] does
    listed: Array  # listed[t, j] is the length of that list, for node t
    columns: Array  # the columns' numbers, in the order in which a node tries them
    items: Array  # an ITEM for each row
    left: Array  # for each row, whether the latest split sent it left
    counts: Array  # class weights in the latest node, and on each side of a cut; or empty
    shares: Array  # shares[t, k] is class k's share of node t


@part
def leaf_weight(G: Any, H: Any, reg_lambda: float) -> Any:
    """The w that minimises G·w + ½(H + λ)·w²."""
    return -G / (H + reg_lambda)


@part
def leaf_score(G: float, H: float, reg_lambda: float) -> float:
    """How far the objective falls when a leaf takes its best weight."""
    return 0.5 * G * G / (H + reg_lambda)


@part
def split_score(G_left: float, H_left: float, G: float, H: float, reg_lambda: float) -> float:
    """The scores of both children. Minus the parent's score, this is the split's gain."""
    return leaf_score(G_left, H_left, reg_lambda) + leaf_score(G - G_left, H - H_left, reg_lambda)


@part
def class_score(counts: Array, weight: float, criterion: Any) -> float:
    """A leaf's weight times its purity, by a built-in criterion or a function of your own."""
    if isinstance(criterion, int):  # GINI and ENTROPY are numbers
        impurity = node_gini(counts) if criterion == GINI else node_entropy(counts)
    else:
        impurity = criterion(counts)
    return weight * (1 - impurity)


@part
def beats(score: float, best: float) -> bool:
    """Whether a score is higher by more than rounding error. So the first of equals wins."""
    return score > best and score - best > TIE * abs(score)


@part
def allowed(n: int, H: float, node: Node, rules: Rules) -> bool:
    """Whether both sides are large enough, if one has n of the node's rows and the weight H."""
    enough_rows = rules.min_leaf <= n <= node.n - rules.min_leaf
    return enough_rows and rules.min_weight <= H and rules.min_weight <= node.H - H


@part
def best_cut(x: Array, rows: Array, items: Array, node: Node, rules: Rules) -> tuple[float, int]:
    """Carry sorted rows across a cut, one by one. Return the best score, and how many crossed."""
    G, H, n = 0.0, 0.0, 0
    best, best_count = node.best, 0  # a cut must beat those of the earlier columns
    for count in range(1, len(rows)):
        i, following = rows[count - 1], rows[count]
        G, H, n = G + items[i].G, H + items[i].H, n + items[i].n
        if x[i] != x[following] and allowed(n, H, node, rules):
            score = split_score(G, H, node.G, node.H, rules.reg_lambda)
            if beats(score, best):
                best, best_count = score, count
    return best, best_count


@part
def best_class_cut(
    x: Array, rows: Array, items: Array, counts: Floats, node: Node, rules: Rules
) -> tuple[float, int]:
    """The same for classes: each row takes its weight from one side's counts to the other's."""
    whole, crossed, rest = counts[0], counts[1], counts[2]  # each has a place for every class
    for k in range(len(whole)):
        crossed[k], rest[k] = 0.0, whole[k]
    H, best, best_count = 0.0, node.best, 0
    for count in range(1, len(rows)):
        i, following = rows[count - 1], rows[count]
        H += items[i].H
        crossed[items[i].k] += items[i].H
        rest[items[i].k] -= items[i].H
        if x[i] != x[following] and allowed(count, H, node, rules):
            score = class_score(crossed, H, rules.criterion)
            score += class_score(rest, node.H - H, rules.criterion)
            if beats(score, best):
                best, best_count = score, count
    return best, best_count


@part
def record_split(node: Node, j: int, a: float, b: float, score: float) -> None:
    """Let the node cut column j midway between the values a and b."""
    low, high = (a, b) if a < b else (b, a)
    middle = low / 2 + high / 2  # this can round up to high, if no float lies between them
    node.threshold = middle if middle < high or high == GAP else low
    node.feature, node.low, node.best = j, low, score
    node.gain = score - node.score if beats(score, node.score) else 0.0


@part
def try_column(
    j: int, x: Array, rows: Array, items: Array, counts: Array, node: Node, rules: Rules
) -> None:
    """If column j has a better cut than the node's best so far, record it.

    The gaps come last, as one entry, and never cross. They stay right while the known values
    cross from the bottom up, and stay left in a second search, from the top down.
    """
    has_gaps = x[rows[-1]] == GAP
    for gaps_left in range(2 if has_gaps else 1):
        searched = rows[: len(rows) - gaps_left]
        if counts.size > 0:
            score, count = best_class_cut(x, searched, items, counts, node, rules)
        else:
            score, count = best_cut(x, searched, items, node, rules)
        if count > 0:
            record_split(node, j, x[rows[count - 1]], x[rows[count]], score)
            node.has_gaps, node.gaps_left = has_gaps, gaps_left
        if has_gaps:
            reverse(rows[:-1])  # the second time, this restores the order


@part
def reverse(rows: Array) -> None:
    """Reverse an array in place."""
    for p in range(len(rows) // 2):
        rows[p], rows[-1 - p] = rows[-1 - p], rows[p]


@part
def best_split(node: Node, t: int, sample: Sample, rules: Rules, rng: Generator) -> None:
    """Unless node t must stay a leaf, try the columns in turn, and leave the best cut in it."""
    columns, order, varied = sample.columns, sample.order[node.buffer], False
    splittable = node.impurity > 0 and may_split(node.n, node.depth, rules)
    for tried in range(len(columns) if splittable else 0):
        if tried >= rules.max_features and varied:  # go past the limit only to find some cut
            break
        if rules.shuffle:  # swap one of the untried columns, at random, into the next place
            pick = tried + int(rng.random() * (len(columns) - tried))
            columns[tried], columns[pick] = columns[pick], columns[tried]
        j = columns[tried]
        x, rows, n = sample.x[j], order[j, node.start :], sample.listed[t, j]
        if n < node.n:  # the rows in last place never cross a cut, so one will do for them all
            rows[n], n = sample.last[j], n + 1
        if n > 1:
            try_column(j, x, rows[:n], sample.items, sample.counts, node, rules)
        varied |= x[rows[0]] != x[rows[n - 1]]


@part
def describe(node: Node, sample: Sample, rules: Rules) -> None:
    """Write the items of the node's rows, and add them up."""
    y, w, items = sample.y, sample.w, sample.items
    rows = sample.rows[node.buffer, node.start : node.stop]
    total = excess = squares = G = H = 0.0
    for i in rows:
        total += w[i]
        excess += w[i] * (y[i] - y[rows[0]])  # measured so, the mean of equal targets is exact
    centre = 0.0 if rules.criterion == NEWTON else y[rows[0]] + excess / total
    for i in rows:
        items[i].G = w[i] * (centre - y[i])
        items[i].H = max(w[i], len(rows) * EPSILON * total)  # less would be lost in rounding
        G, H = G + items[i].G, H + items[i].H
        squares += items[i].G * (centre - y[i])
    node.centre, node.G, node.H, node.impurity = centre, G, H, squares / total
    node.score = leaf_score(G, H, rules.reg_lambda)


@part
def count_classes(node: Node, t: int, sample: Sample, rules: Rules) -> None:
    """Find the weight of each class in node t, and its share."""
    counts = sample.counts[0]
    for k in range(len(counts)):
        counts[k] = 0.0
    for i in sample.rows[node.buffer, node.start : node.stop]:
        counts[sample.items[i].k] += sample.items[i].H
    for k in range(len(counts)):
        sample.shares[t, k] = counts[k] / node.H
    node.score = class_score(sample.counts[0], node.H, rules.criterion)


@part
def may_split(n: int, depth: int, rules: Rules) -> bool:
    """Whether the limits on growth allow a node of n rows, at this depth, to be split."""
    return depth < rules.max_depth and n >= rules.min_split


@part
def examine(nodes: Array, t: int, sample: Sample, rules: Rules, rng: Generator) -> None:
    """Describe node t, and find its best split."""
    describe(nodes[t], sample, rules)
    if sample.counts.size > 0:
        count_classes(nodes[t], t, sample, rules)
    best_split(nodes[t], t, sample, rules, rng)


@part
def deal(rows: Array, dealt: Array, start: int, n: int, middle: int, left: Array) -> int:
    """Copy n rows in order: to dealt[start:] if they go left, or else to dealt[middle:].

    Return how many go left.
    """
    next_left, next_right = start, middle
    for p in range(start, start + n):
        i = rows[p]
        dealt[next_left if left[i] else next_right] = i
        next_left += left[i]
        next_right += not left[i]
    return next_left - start


@part
def divide(nodes: Array, t: int, sample: Sample, rules: Rules) -> int:
    """Share node t's rows between its children, in every column. Return how many go left."""
    node, rows, order, left, n_left = nodes[t], sample.rows, sample.order, sample.left, 0
    old, new, start = node.buffer, 1 - node.buffer, node.start
    for p in range(start, node.stop):
        i = rows[old, p]
        left[i] = goes_left(node, sample.x[node.feature, i])
        n_left += left[i]
    growing = may_split(max(n_left, node.n - n_left), node.depth + 1, rules)
    for j in range(len(sample.x) if growing else 0):
        n = sample.listed[t, j]
        went_left = deal(order[old, j], order[new, j], start, n, start + n_left, left)
        sample.listed[node.left, j], sample.listed[node.right, j] = went_left, n - went_left
    return deal(rows[old], rows[new], start, node.n, start + n_left, left)


@part
def new_leaf(nodes: Array, t: int, start: int, stop: int, depth: int) -> None:
    """Give node t its stretch of the rows. It has no split yet, and leads to itself."""
    node = nodes[t]
    node.start, node.stop, node.n = start, stop, stop - start
    node.depth, node.buffer = depth, depth % 2
    node.left = node.right = t
    node.best = node.gain = -math.inf


@part
def add_children(nodes: Array, t: int, n_left: int) -> None:
    """The left child owns the first n_left rows of node t's stretch, and the right the rest."""
    node = nodes[t]
    middle = node.start + n_left
    new_leaf(nodes, node.left, node.start, middle, node.depth + 1)
    new_leaf(nodes, node.right, middle, node.stop, node.depth + 1)
    if not node.has_gaps:  # with none to learn from, a gap will follow the majority
        node.gaps_left = n_left > node.n - n_left


@part
def grow(
    nodes: Array, sample: Any, rules: Rules, rng: Any, examine: Callable, divide: Callable
) -> int:
    """From the root, nodes[0], always split the leaf that gains most. Return the node count."""
    new_leaf(nodes, 0, 0, sample.rows.shape[1], 0)  # the root gets all the rows
    new, count = 0, 1  # the newest leaves have the numbers from `new` up to `count`
    waiting = [(math.inf, 0)]  # this entry stays last, and is never taken
    while True:
        for t in range(new, count):
            examine(nodes, t, sample, rules, rng)
            if nodes[t].gain >= rules.min_gain:
                heapq.heappush(waiting, (-nodes[t].gain, t))  # a heap gives up its least first
        if len(waiting) == 1 or count == len(nodes):  # it has room for max_leaves leaves
            return count
        _, t = heapq.heappop(waiting)
        nodes[t].left, nodes[t].right = count, count + 1
        add_children(nodes, t, divide(nodes, t, sample, rules))
        new, count = count, count + 2
