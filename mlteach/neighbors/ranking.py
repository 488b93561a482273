"""The order of neighbours: nearer first, and of two equally near, the earlier in the table."""

import numpy as np

from mlteach._types import Array
from mlteach.neighbors.distances import part

TIE = 1 + 1e-10  # distances within this ratio count as equal: rounding varies between processors


@part
def offer(distances: Array, indices: Array, distance: float, row: int) -> None:
    """Insert a row into a query's ordered list of the k best so far, if it belongs there."""
    k, farther, one = np.uint64(len(indices)), distance * TIE, np.uint64(1)
    at = k  # unsigned, to spare the test for a negative index
    if distances[k - one] > farther:  # the last drops out, and all that are farther move back
        at -= one
        while at and distances[at - one] > farther:
            distances[at], indices[at] = distances[at - one], indices[at - one]
            at -= one
    while at and distance <= distances[at - one] * TIE:
        distance = distances[at - one]  # so that tied rows get exactly equal weights
        if indices[at - one] < row:
            break
        if at < k:
            distances[at], indices[at] = distance, indices[at - one]
        at -= one
    if at < k:
        distances[at], indices[at] = distance, row


def smallest(D: Array, k: int) -> tuple[Array, Array]:
    """The k smallest distances in each row of D, and their positions, by sorting the row."""
    n = D.shape[1]
    order = np.argsort(D, axis=1)
    D = np.take_along_axis(D, order, axis=1)
    starts_tie = np.ones(D.shape, dtype=bool)
    starts_tie[:, 1:] = D[:, 1:] > D[:, :-1] * TIE
    rank = np.maximum.accumulate(starts_tie * np.arange(n), axis=1)
    indices = np.sort(rank * n + order, axis=1, kind="stable")[:, :k] % n
    return np.take_along_axis(D, rank[:, :k], axis=1), indices
