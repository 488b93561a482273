"""Cheap proofs that a row is too far away to be a neighbour. They never drop a true one."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from mlteach._types import Array
from mlteach.neighbors.distances import part
from mlteach.neighbors.ranking import TIE

STEPS = 4096
BLOCK = 2**18  # distances to hold at once


@lru_cache(maxsize=8)
def table_of_powers(p: float) -> Array:
    return np.linspace(0, 1, STEPS + 1) ** p


@part
def inverse_radius(worst: float) -> float:
    """1/r for a radius r just past the worst neighbour so far and all that tie with it."""
    return 1 / (worst * TIE * TIE + 1e-300)


@part
def beyond(a: Array, b: Array, scale: float, p: float, powers: Array) -> bool:
    """Is Σⱼ (scale·|aⱼ − bⱼ|)ᵖ surely at least 1? It needs no root, and looks its powers up."""
    total = 0.0
    if p == 2:
        for j in range(len(a)):
            gap = (a[j] - b[j]) * scale
            total += gap * gap
    elif p == 1:
        for j in range(len(a)):
            total += abs(a[j] - b[j])
        total *= scale
    elif p == np.inf:
        for j in range(len(a)):
            total += np.floor(abs(a[j] - b[j]) * scale)  # a sum is quicker than a maximum
    else:
        for j in range(len(a)):
            total += powers[np.uint32(min(abs(a[j] - b[j]) * scale, 1.0) * STEPS)]
    return total >= 1


def euclidean_bounds(X: Array, queries: Array, k: int) -> Iterator[tuple[slice, tuple[Array, ...]]]:
    """For each block of queries: row i can be a neighbour of q only if low[i, q] ≤ limit[q].

    ‖x − q‖² = ‖x‖² − 2x·q + ‖q‖² gives a block from one matrix product. That is quick but rough,
    above all in single precision, so the limit lets in every row within the rounding error.
    minima[g, q] is the least of low[g::groups, q], which rules rows out a group at a time.
    """
    n, d = X.shape
    groups = min(n, max(4 * k, int(np.sqrt(k * n))))
    padding = -n % groups
    A, B = _centred_singles(X, queries, padding)
    x2, q2 = (np.einsum("ij,ij->i", Z, Z) for Z in (A, B))
    error = 2 * (d + 8) * np.finfo(np.float32).eps  # as a share of ‖x‖² + ‖q‖²
    x2[n:] = 1e30
    A[:, d], B[:, d] = -0.5 * (1 - error) * x2, 1
    B *= -2
    step = max(BLOCK // n, min(48 + 2 * d, 256, 64 * BLOCK // n + 1))
    buffer = np.empty(len(A) * min(step, len(B)), np.float32)
    for start in range(0, len(B), step):
        block = slice(start, start + step)
        m = len(q2[block])
        low = buffer[: len(A) * m].reshape(-1, m)
        np.matmul(A, B[block].T, out=low)  # ‖q‖² is left out: it is the same for every row
        minima = low.reshape(-1, groups, m).min(axis=0)
        # The k-th smallest of the groups' minima is no less than the k-th smallest of all.
        kth = np.partition(minima, k - 1, axis=0)[k - 1]
        limit = kth + 16 * error * (q2[block] + np.abs(kth)) + np.float32(1e-30)  # for underflow
        yield block, (low, minima, limit)


def _centred_singles(X: Array, queries: Array, padding: int) -> tuple[Array, Array]:
    """Both tables, moved and scaled alike into [−1, 1], in single precision with a spare column."""
    n, d = X.shape
    sample = X[:: n // 16 + 1]
    centre = np.sort(sample, axis=0)[len(sample) // 2]
    size = float(max(X.max(), queries.max())) - float(min(X.min(), queries.min())) or 1.0
    if size == np.inf:
        raise ValueError("The distances overflow. Rescale the columns.")
    A, B = np.zeros((n + padding, d + 1), np.float32), np.zeros((len(queries), d + 1), np.float32)
    step = 2**14 // d + 1
    for Z, single in ((X, A[:n]), (queries, B)):
        for start in range(0, len(Z), step):
            single[start : start + step, :d] = (Z[start : start + step] - centre) / size
    return A, B
