"""Nearest neighbours: measure the distances, keep the k smallest, and average or vote."""

import numpy as np

from mlteach._compiled import inlined, part
from mlteach._types import Array, Floats
from mlteach._validation import check_choice

TIE = 1 + 1e-10  # distances within this ratio count as equal, so that rounding decides nothing


@inlined
def distance(a: Array, b: Array, p: float = 2) -> float:
    """The Minkowski distance (Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p) between two rows."""
    if len(a) != len(b) or not p > 0:
        raise ValueError("A distance needs two rows of the same length, and p above 0.")
    if p == 1 or p == 2:  # the usual cases need no slow powers
        total = 0.0
        for j in range(len(a)):
            gap = abs(float(a[j]) - float(b[j]))
            total += gap if p == 1 else gap * gap
        if 1e-250 < total < np.inf:  # the squares neither vanished nor overflowed
            return total if p == 1 else np.sqrt(total)
    m = 0.0  # the largest gap
    for j in range(len(a)):
        m = np.maximum(m, abs(float(a[j]) - float(b[j])))
    if p == np.inf or m == 0 or m == np.inf:
        return m
    total = 0.0
    for j in range(len(a)):
        total += (abs(float(a[j]) - float(b[j])) / m) ** p
    return m * total ** (1 / p)


@inlined
def beats(new: float, row: int, old: float, old_row: int) -> bool:
    """Whether a row comes before an old one: it is nearer, or it ties and is earlier in X."""
    return new * TIE < old or (new <= old * TIE and row < old_row)


@inlined
def keep_if_nearer(best: Floats, rows: Array, new: float, row: int) -> None:
    """Put a row at distance `new` in its place among the best so far. The farthest drops out."""
    at = len(best) - 1
    if beats(new, row, best[at], rows[at]):
        while at > 0 and beats(new, row, best[at - 1], rows[at - 1]):
            best[at], rows[at] = best[at - 1], rows[at - 1]
            at -= 1
        best[at], rows[at] = new, row


@part
def scan(X: Array, query: Array, p: float, best: Floats, rows: Array, floor: Array) -> None:
    """Try every row of X for a place among the nearest. `best` starts as k infinities.

    floor[i] is a quick underestimate of row i's squared distance. Zeros will always do.
    """
    for i in range(len(X)):
        if floor[i] <= best[-1] ** 2:  # otherwise the row is not worth measuring
            keep_if_nearer(best, rows, distance(X[i], query, p), i)


def neighbor_weights(distances: Array, weights: str | None = "uniform") -> Array:
    """1 for each neighbour ("uniform"), or a weight proportional to 1/distance ("distance")."""
    check_choice("weights", weights, ("uniform", "distance", None))
    w = np.ones(np.shape(distances))
    if weights == "distance":
        # closest/distance is finite where 1/distance is not: neighbours at distance 0 keep
        # their weight of 1, and all the others then get 0.
        closest = np.min(distances, axis=-1, keepdims=True)
        np.divide(closest, distances, out=w, where=distances > closest)
    return w


def weighted_average(values: Array, weights: Array) -> Array:
    """Σᵢ wᵢ yᵢ / Σᵢ wᵢ over each query's neighbours."""
    return np.sum(np.multiply(weights, values), axis=-1) / np.sum(weights, axis=-1)


def vote(labels: Array, weights: Array, n_classes: int) -> Array:
    """Each class's share of the neighbours' weight, for labels 0, 1, …, n_classes − 1."""
    labels = np.atleast_2d(labels)  # a line for each query
    if np.min(labels) < 0 or np.max(labels) >= n_classes:
        raise ValueError(f"With n_classes={n_classes}, labels must run from 0 to {n_classes - 1}.")
    m = len(labels)
    cell = n_classes * np.arange(m)[:, None] + labels  # in a table of queries × classes
    totals = np.bincount(cell.ravel(), np.ravel(weights), m * n_classes).reshape(m, n_classes)
    return totals / totals.sum(axis=1, keepdims=True)
