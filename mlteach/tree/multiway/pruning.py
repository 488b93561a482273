"""C4.5's pruning: judge a leaf by a pessimistic estimate of its errors, with no held-out rows."""

from math import sqrt
from statistics import NormalDist

import numpy as np

from mlteach._types import Array
from mlteach.tree.multiway.growth import (
    MARGIN,
    Fork,
    Rows,
    Table,
    divide,
    first_highest,
    training_errors,
)

SLACK = 0.1 + MARGIN  # errors that a simpler tree may add and still be preferred


def estimated_errors(N: float, E: float, confidence: float = 0.25) -> float:
    """N times the error rate at which E or fewer errors in N rows has probability `confidence`."""
    if N < MARGIN:
        return 0.0
    if E < 1:  # exact at E = 0, where (1 − p)ᴺ = confidence; from there a line to E = 1
        at_zero = N * (1 - confidence ** (1 / N))
        return at_zero + E * (max(estimated_errors(N, 1, confidence), 1) - at_zero)
    if E + 0.5 >= N:  # f, below, would reach 1
        return N
    z, f = -NormalDist().inv_cdf(confidence), (E + 0.5) / N  # Wilson's bound, with continuity
    spread = z * sqrt(f * (1 - f) / N + z**2 / (4 * N**2))
    return N * (f + z**2 / (2 * N) + spread) / (1 + z**2 / N)


def leaf_errors(counts: Array, confidence: float) -> float:
    return estimated_errors(float(sum(counts)), training_errors(counts), confidence)


def branch_errors(tree: list[Fork], t: int, table: Table, rows: Rows, confidence: float) -> float:
    """The estimated errors of the subtree at t, if these rows were sent down it."""
    total, waiting = 0.0, [(t, rows)]
    while waiting:
        t, rows = waiting.pop()
        split = tree[t].split
        if split:
            waiting.extend(zip(tree[t].children, divide(table.X, rows, split), strict=True))
        elif len(rows.ids):
            total += leaf_errors(table.counts(rows), confidence)
    return total


def collapse(tree: list[Fork]) -> None:
    """Undo the splits whose subtree makes as many training errors as a leaf would."""
    errors = [training_errors(fork.counts) for fork in tree]
    for t, fork in reversed(list(enumerate(tree))):  # children come after their parents
        if fork.children:
            as_leaf, errors[t] = errors[t], sum(errors[u] for u in fork.children)
            if errors[t] >= as_leaf - 0.001:
                fork.split, fork.children = None, []


def prune_by_errors(tree: list[Fork], table: Table, confidence: float, raising: bool) -> None:
    """From the leaves up, give each node the simplest of its options that is nearly the best."""
    errors, waiting = {}, [(0, table.all_rows(), False)]
    while waiting:
        t, rows, children_done = waiting.pop()
        fork = tree[t]
        fork.counts = table.counts(rows)  # raising a branch changes the rows that reach it
        errors[t] = leaf_errors(fork.counts, confidence)
        if fork.split and not children_done:  # come back to it after its children
            parts = zip(fork.children, divide(table.X, rows, fork.split), strict=True)
            waiting += [(t, rows, True)] + [(child, part, False) for child, part in parts]
        elif fork.split:
            largest = largest_child(tree, fork)
            raised = branch_errors(tree, largest, table, rows, confidence) if raising else np.inf
            kept = sum(errors[child] for child in fork.children)
            if errors[t] <= min(raised, kept) + SLACK:
                fork.split, fork.children = None, []
            elif raised <= kept + SLACK:
                fork.split, fork.children = tree[largest].split, tree[largest].children
                waiting.append((t, rows, False))  # the raised branch is pruned again
            else:
                errors[t] = kept


def largest_child(tree: list[Fork], fork: Fork) -> int:
    """The child with the most weight; of equals, the last."""
    backwards = fork.children[::-1]
    return backwards[first_highest(np.array([tree[u].counts.sum() for u in backwards]))]
