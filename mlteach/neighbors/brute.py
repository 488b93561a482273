"""Search by looking at every row."""

import numpy as np

from mlteach._types import Array
from mlteach.neighbors.bounds import beyond, euclidean_bounds, inverse_radius, table_of_powers
from mlteach.neighbors.distances import compiled, distance
from mlteach.neighbors.ranking import offer

CHUNK = 2**15  # numbers of X that stay in the processor's cache while the queries go by


def search_all(X: Array, queries: Array, p: float, distances: Array, indices: Array) -> None:
    """Offer each query every row that a cheap bound cannot rule out."""
    # A matrix product needs some queries to repay it, and its error grows with the columns.
    if p == 2 and len(queries) > 8 and X.shape[1] < 100_000:
        for block, (low, minima, limit) in euclidean_bounds(X, queries, indices.shape[1]):
            hopeful = divmod(np.flatnonzero(minima <= limit), len(limit))
            found = distances[block], indices[block], np.zeros(len(limit), dtype=np.intp)
            _measure(X, queries[block], low, limit, len(minima), *hopeful, *found)
    else:
        step = CHUNK // X.shape[1] + 1
        for first in range(0, len(X), step):
            _scan(
                X[first : first + step], first, queries, p, table_of_powers(p), distances, indices
            )


@compiled
def _measure(
    X: Array,
    queries: Array,
    low: Array,
    limit: Array,
    n_groups: int,
    group: Array,
    query: Array,
    distances: Array,
    indices: Array,
    filled: Array,
) -> None:
    """Measure query[t] against its hopeful group[t]: in the rows' order, so a tie moves nothing."""
    for first in range(0, len(X), n_groups):
        for t in range(len(query)):
            i, q = first + group[t], query[t]
            if low[i, q] <= limit[q] and i < len(X):
                filled[q] += 1  # the empty places beyond need not be moved
                gap = distance(queries[q], X[i], 2.0)
                offer(distances[q, : filled[q]], indices[q, : filled[q]], gap, i)


@compiled
def _scan(
    X: Array, first: int, queries: Array, p: float, powers: Array, distances: Array, indices: Array
) -> None:
    for q in range(len(queries)):
        scale = inverse_radius(distances[q, -1])
        for i in range(len(X)):
            if not beyond(queries[q], X[i], scale, p, powers):
                offer(distances[q], indices[q], distance(queries[q], X[i], p), first + i)
                scale = inverse_radius(distances[q, -1])
