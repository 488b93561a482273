"""The compiled loops that grow a tree: for CART, forests and boosting alike.

Each column is sorted once. A node owns the same stretch of every sorted column, so one running sum
scores all its cuts, and a split only has to deal that stretch out to the two children. When a node
tries only a few of many columns, as in a forest, it is cheaper to sort just those as it needs them.

Squared error, two-class Gini impurity and XGBoost's objective are one calculation. Each gives row i
a slope g and a curvature w, and a leaf with sums G and H is worth ½G²/(H + λ).

Cuts are tried from the highest value down, so the rows with a node's lowest value are never read
or dealt out. In a sparse column, that is nearly all of them.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array
from mlteach.tree.sorting import (
    RANK_SHIFT,
    ROW_MASK,
    UNRANKED,
    is_constant,
    rank_column,
    sort_entries,
)
from mlteach.tree.structure import LEAF, UNDEFINED, goes_left

SQUARED_ERROR, TWO_CLASS_GINI, NEWTON, GINI, ENTROPY = range(5)

TIE = 1e-11  # scores this close, in proportion, differ only by rounding: the first one wins
STEPS_PER_CALL = 20_000_000  # then Python gets a turn, and can notice an interrupt


class Rules(NamedTuple):
    """What a split is judged by, and when growth stops."""

    criterion: int
    max_depth: int
    max_features: int
    max_leaves: int = 0  # 0 for no limit; with a limit, the best split is always made first
    min_split: int = 2
    min_leaf: int = 1
    min_weight: float = 0.0
    min_gain: float = 0.0
    reg_lambda: float = 0.0


class Work(NamedTuple):
    """The arrays that one tree's growth reads and writes."""

    x: Array  # the table, with a row for each column
    y: Array  # targets, or class numbers
    w: Array
    g: Array
    rows: Array  # the rows in use, grouped by node
    presorted: bool
    order: Array  # if presorted: column j's entries, in order within each node
    ranks: Array  # if not: the rank of each row in column j, found when first needed
    has_gaps: Array
    columns: Array  # the columns that this tree may use
    seed: Array  # the state of the random draws; 0 to take the columns in order
    left: Array  # which rows the split in hand sends left
    spare: Array  # three rows of scratch space
    counts: Array  # the weight of each class: in the node, and on either side of a cut


@part
def leaf_weight(G: float, H: float, reg_lambda: float) -> float:
    """The w that minimises G·w + ½(H + λ)·w²."""
    return -G / (H + reg_lambda)


@part
def leaf_score(G: float, H: float, reg_lambda: float) -> float:
    """How far the objective falls when a leaf takes its best weight."""
    return 0.5 * G * G / (H + reg_lambda)


@part
def split_score(G_left: float, H_left: float, G: float, H: float, reg_lambda: float) -> float:
    """The scores of both children. Less the parent's score and γ, this is the split's gain."""
    return leaf_score(G_left, H_left, reg_lambda) + leaf_score(G - G_left, H - H_left, reg_lambda)


@part
def class_term(count: float, W: float, criterion: int) -> float:
    """One class's part of W × impurity: W·p(1 - p) for Gini, or -W·p log₂ p for entropy."""
    if criterion == GINI:
        return count - count * count * (1 / W)
    return -count * math.log2(count / W) if 0 < count < W else 0.0


@part
def weight_to_catch_up(shortfall: float, H: float, criterion: int) -> float:
    """At least this weight must cross a cut before its score can rise by `shortfall`.

    A weight δ out of H raises Gini's score by at most 2δ, and entropy's by δ·log₂(eH/δ).
    """
    if shortfall <= 0:
        return 0.0
    if criterion == GINI:
        return shortfall / 2
    share = min(shortfall / H, 1.0)
    return H * share / (2 * math.log2(4 / share))


@part
def midpoint(low: float, high: float) -> float:
    """A threshold that parts two values, even if they are neighbouring floats."""
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@part
def scan(
    column: Array, work: Work, rules: Rules, G: float, H: float, n: int, to_beat: float, low: bool
) -> tuple[float, int]:
    """Move the cut down, a value at a time. Return the best score, and the cut's position.

    `column` is the node's sorted entries; those of its n rows that are left out never cross. Of
    equally good cuts the lowest wins if `low`. If none scores over `to_beat`, the position is 0.
    """
    by_class, total, crossed = rules.criterion >= GINI, work.counts[0], work.counts[1]
    for k in range(len(crossed)):
        crossed[k] = 0.0
    G_crossed, H_crossed, best, cut, bar = 0.0, 0.0, to_beat, 0, to_beat
    lowest, p, needed = column[0] | ROW_MASK, len(column), rules.min_weight
    entry = column[p - 1]
    while entry > lowest:
        value = entry & ~ROW_MASK
        while entry >= value:  # no threshold parts equal values, so they cross together
            i = entry & ROW_MASK
            H_crossed += work.w[i]
            if by_class:
                crossed[np.uint32(work.y[i])] += work.w[i]
            else:
                G_crossed += work.g[i]
            p -= 1
            entry = column[np.uint64(p - 1)]
        n_crossed, H_rest = len(column) - p, H - H_crossed
        if n - n_crossed < rules.min_leaf or H_rest < rules.min_weight or H_rest <= 0:
            break
        if n_crossed < rules.min_leaf or H_crossed < needed:
            continue
        if by_class:
            score = H
            for k in range(len(crossed)):
                score -= class_term(crossed[k], H_crossed, rules.criterion)
                score -= class_term(total[k] - crossed[k], H_rest, rules.criterion)
            needed = H_crossed + weight_to_catch_up(bar - score, H, rules.criterion)
        else:
            score = split_score(G_crossed, H_crossed, G, H, rules.reg_lambda)
        if score > bar or (low and score == bar > to_beat):
            best, cut = max(best, score), p
            bar = max(to_beat, best - TIE * abs(best)) if low else best + TIE * abs(best)
    return best, cut


@part
def draw(seed: Array, n: int) -> int:
    """A pseudo-random whole number below n, from Park and Miller's generator."""
    seed[0] = seed[0] * 48271 % 2147483647
    return seed[0] * n >> 31


@part
def find_split(node: Any, G: float, work: Work, rules: Rules) -> bool:
    """Write the node's best split into it, and say whether it is worth making."""
    n, H, newton, columns = np.int64(node.n), node.weight, rules.criterion == NEWTON, work.columns
    unsplit = leaf_score(G, H, rules.reg_lambda)
    if rules.criterion >= GINI:
        unsplit = H - H * node.impurity
    to_beat = unsplit + TIE * unsplit if newton else -math.inf  # CART splits even for no gain
    varied = False
    for tried in range(len(columns)):
        if tried >= rules.max_features and varied:
            break
        if work.seed[0]:
            pick = tried + draw(work.seed, len(columns) - tried)
            columns[tried], columns[pick] = columns[pick], columns[tried]
        j = columns[tried]
        x, column = work.x[j], work.spare[0][:n]
        if work.presorted:
            column = work.order[j][node.start : node.start + n]
        else:
            rows, ranks = work.rows[node.start : node.start + n], work.ranks[j]
            # Ranking a whole column pays once its nodes have sorted as many rows by value.
            tally = ranks[0]
            alone = tally <= UNRANKED and n - tally <= len(x)
            if tally <= UNRANKED:
                chosen = work.spare[0][: n if alone else len(x)]
                for p in range(len(chosen)):
                    chosen[p] = rows[p] if alone else p
                rank_column(x, ranks, chosen, work.spare)
            if alone:
                ranks[0] = tally - n
            else:
                sort_entries(rows, ranks, column, work.spare)
        if is_constant(column):
            continue
        varied, present = True, n
        while column[present - 1] >> RANK_SHIFT == len(x):
            present -= 1
        # Gaps cross the cut first and go right, or never cross and stay left. For a column that
        # has no gaps at all, xgboost's habit is to try only the left.
        habit = newton and not work.has_gaps[j]
        for gaps_left in range(habit, 1 + (habit or present < n)):
            run = column[: present if gaps_left else n]
            score, k = scan(run, work, rules, G, H, n, to_beat, not gaps_left)
            if k == 0:
                continue
            to_beat = score + TIE * abs(score)
            node.feature, node.gain = j, max(score - unsplit, 0.0)
            node.gaps_left = gaps_left > 0 if newton or present < n else 2 * k > n
            node.threshold = math.inf  # the cut between present and missing
            if k < present:
                low = x[run[k - 1] & ROW_MASK]
                node.threshold = midpoint(low, x[run[k] & ROW_MASK])
                if newton:  # xgboost sends a value that is exactly midway right
                    node.threshold = np.nextafter(node.threshold, low)
    if rules.criterion <= TWO_CLASS_GINI:  # a score is half a sum of squares; Gini is twice one
        node.gain *= 2 if rules.criterion == SQUARED_ERROR else 4
    return node.feature != UNDEFINED and node.gain >= rules.min_gain


@part
def make_leaf(node: Any) -> None:
    node.left = node.right = LEAF
    node.feature, node.threshold, node.gaps_left, node.gain = UNDEFINED, UNDEFINED, False, 0.0


@part
def describe(node: Any, value: Array, work: Work, rules: Rules) -> float:
    """Fill in the node's weight, value and impurity, and its rows' slopes g. Return G = Σg."""
    rows, y, w = work.rows[node.start : node.start + node.n], work.y, work.w
    total, H, G = work.counts[0], 0.0, 0.0
    for k in range(len(total)):
        total[k] = 0.0
    first, excess = y[rows[0] & ROW_MASK], 0.0  # measured from one target, a pure node is exact
    for entry in rows:
        i = entry & ROW_MASK
        H += w[i]
        excess += w[i] * (y[i] - first)
        if rules.criterion >= GINI:
            total[np.uint32(y[i])] += w[i]
    node.weight, node.impurity, mean = H, 0.0, first + excess / H
    if rules.criterion >= GINI:
        for k in range(len(total)):
            value[k] = total[k] / H
            node.impurity += class_term(value[k], 1.0, rules.criterion)
        return G
    centre = 0.0 if rules.criterion == NEWTON else mean  # λ pulls towards 0, so 0 must stay put
    squares = 0.0
    for entry in rows:
        i = entry & ROW_MASK
        work.g[i] = w[i] * (centre - y[i])
        G += work.g[i]
        squares += w[i] * (y[i] - mean) * (y[i] - mean)
    node.impurity, value[-1] = squares / H, mean
    if rules.criterion == NEWTON:
        value[0] = leaf_weight(G, H, rules.reg_lambda)
    if rules.criterion == TWO_CLASS_GINI:
        value[1] = min(max(mean, 0.0), 1.0)
        node.impurity, value[0] = 2 * node.impurity, 1 - value[1]
    return G


@part
def partition(entries: Array, n_left: int, floor: int, left: Array, spare: Array) -> None:
    """Move the n_left rows that go left to the front, keeping both sides in order.

    Entries up to `floor` come first and are not looked at: copies of one stand in for them all.
    """
    stand_in, p, right, moved = entries[0], len(entries), len(entries), 0
    while p and entries[np.uint64(p - 1)] > floor:  # unsigned, to spare the test for negatives
        p -= 1
        # Writing to both sides is quicker than a branch that the processor cannot foresee.
        entries[np.uint64(right - 1)] = spare[np.uint64(moved)] = entry = entries[np.uint64(p)]
        goes = left[entry & ROW_MASK] != 0
        moved += goes
        right -= not goes
    for q in range(p, right):
        entries[np.uint64(q)] = stand_in
    for q in range(moved):
        entries[np.uint64(n_left - 1 - q)] = spare[q]


@part
def add_children(nodes: Array, t: int, first: int, n_left: int) -> None:
    """Make nodes `first` and `first + 1` the children of node t."""
    node, left, right = nodes[t], nodes[first], nodes[first + 1]
    make_leaf(left)
    make_leaf(right)
    node.left, node.right = first, first + 1
    left.depth = right.depth = node.depth + 1
    left.start, left.n = node.start, n_left
    right.start, right.n = node.start + n_left, node.n - n_left


@part
def push(heap: Array, size: int, priority: float, t: int) -> None:
    """Add node t to a binary heap of `size` rows (priority, node), the highest first."""
    while size and heap[(size - 1) >> 1, 0] < priority:
        above = (size - 1) >> 1
        heap[size, 0], heap[size, 1] = heap[above, 0], heap[above, 1]
        size = above
    heap[size, 0], heap[size, 1] = priority, t


@part
def pop(heap: Array, size: int) -> int:
    """Take the node of highest priority from a heap of `size` rows."""
    top, last, hole = int(heap[0, 1]), size - 1, 0
    while 2 * hole + 1 < last:
        below = 2 * hole + 1
        below += below + 1 < last and heap[below + 1, 0] > heap[below, 0]
        heap[hole, 0], heap[hole, 1] = heap[below, 0], heap[below, 1]
        hole = below
    push(heap, hole, heap[last, 0], int(heap[last, 1]))
    return top


@part
def split_rows(node: Any, work: Work, rules: Rules) -> int:
    """Deal the node's rows out to its children, in every column. Return how many go left."""
    start, stop, n_left = node.start, node.start + node.n, 0
    rows, spare, x = work.rows[start:stop], work.spare[0], work.x[node.feature]
    for row in rows:
        work.left[row & ROW_MASK] = left = goes_left(node, x[row & ROW_MASK])
        n_left += left
    if work.presorted and node.depth + 1 < rules.max_depth and node.n > rules.min_split:
        for j in work.columns:
            column = work.order[j][start:stop]
            if not is_constant(column):
                partition(column, n_left, column[0] | ROW_MASK, work.left, spare)
    partition(rows, n_left, np.int64(-1), work.left, spare)
    return n_left


@compiled
def grow(
    nodes: Array, values: Array, heap: Array, n_nodes: int, waiting: int, work: Work, rules: Rules
) -> tuple[int, int]:
    """Make splits from the heap, for a while. Return the numbers of nodes and of waiting splits."""
    steps = 0
    while (waiting or not n_nodes) and steps < STEPS_PER_CALL:
        first = n_nodes
        if n_nodes:
            t = pop(heap, waiting)
            waiting -= 1
            if n_nodes == len(nodes):  # no room for more leaves
                make_leaf(nodes[t])
                continue
            add_children(nodes, t, first, split_rows(nodes[t], work, rules))
            n_nodes += 2
        else:
            make_leaf(nodes[first])
            nodes[first].n, n_nodes = len(work.rows), 1
        for t in range(first, n_nodes):
            node = nodes[t]
            G = describe(node, values[t], work, rules)
            steps += int(node.n) * len(work.columns)
            if node.impurity <= 0 or node.depth >= rules.max_depth or node.n < rules.min_split:
                continue
            if find_split(node, G, work, rules):
                push(heap, waiting, node.gain if rules.max_leaves else float(t), t)
                waiting += 1
            else:
                make_leaf(node)
    return n_nodes, waiting
