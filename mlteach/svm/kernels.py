"""Kernels, and a bounded store for their values.

Each kernel takes two tables and returns the matrix of K(x, z), a row per x and a column per z.
"""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np
from scipy.linalg.blas import daxpy
from scipy.spatial.distance import cdist

from mlteach._exp import exp_of_difference
from mlteach._types import Array

Kernel: TypeAlias = Callable[[Array, Array], Array]


def linear_kernel(X: Array, Z: Array) -> Array:
    """K(x, z) = x·z."""
    return np.asarray(X, dtype=float) @ np.transpose(Z)


def polynomial_kernel(
    X: Array, Z: Array, degree: int = 3, gamma: float = 1.0, coef0: float = 0.0
) -> Array:
    """K(x, z) = (γ·x·z + r)^degree, where r is `coef0`."""
    base = gamma * linear_kernel(X, Z) + coef0
    K = np.ones_like(base)
    for _ in range(degree):  # many times quicker than a general power
        K *= base
    return K


def sigmoid_kernel(X: Array, Z: Array, gamma: float = 1.0, coef0: float = 0.0) -> Array:
    """K(x, z) = tanh(γ·x·z + r), which need not be an inner product in any space."""
    return np.tanh(gamma * linear_kernel(X, Z) + coef0)


def rbf_kernel(X: Array, Z: Array, gamma: float = 1.0) -> Array:
    """K(x, z) = exp(−γ·‖x − z‖²), with ‖x − z‖² = x·x + z·z − 2·x·z."""
    X, Z = np.asarray(X, dtype=float), np.asarray(Z, dtype=float)
    xx, zz = np.einsum("ij,ij->i", X, X), np.einsum("ij,ij->i", Z, Z)
    if not (gamma * zz.max() < 1e4 and np.isfinite(xx).all()):  # the terms would cancel or overflow
        return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))
    return exp_of_difference((2.0 * gamma * X) @ Z.T, gamma * xx, gamma * zz)


def blocks(n_rows: int, row_length: int, d: int) -> Iterator[slice]:
    """Cut a kernel matrix into runs of rows that take little memory."""
    size = max(32, min(d, 256), 2**16 // max(row_length, 1))  # wide tables need longer runs to pay
    return (slice(start, start + size) for start in range(0, n_rows, size))


class KernelMatrix:
    """The n × n kernel matrix of X, of which at most `cache_size` megabytes are ever kept."""

    def __init__(self, kernel: Kernel, X: Array, cache_size: float = 200) -> None:
        self.kernel, self.X = kernel, X
        self.cache_size, self.clock = cache_size, 0

    def _open_cache(self) -> None:
        """Left until it is needed, which in a small problem is never."""
        n = len(self.X)
        capacity = int(min(n, self.cache_size * 2**20 / (8 * n)))
        self.cache = np.empty((capacity, n))
        self.row_in = np.full(capacity, -1)  # for each slot of the cache
        self.last_used = np.zeros(capacity, dtype=int)
        self.slot_of = np.full(n, -1)  # for each row of the matrix

    def square(self, rows: Array) -> Array:
        """K[rows, rows], of which symmetry gives nearly half for nothing."""
        X, height = self.X[rows], max(64, len(rows) // 16)
        if len(rows) <= height:
            return np.array(self.kernel(X, X), dtype=np.float64, order="C")
        K = np.empty((len(rows), len(rows)))
        for start in range(0, len(rows), height):
            end = start + height
            K[start:end, start:] = self.kernel(X[start:end], X[start:])
            K[end:, start:end] = K[start:end, end:].T
        return K

    def combine(self, rows: Array, weights: Array, keep: Array) -> Array:
        """weights @ K[rows]. The rows marked in `keep` are worth storing for next time."""
        if self.kernel is linear_kernel:
            return self.X @ (weights @ self.X[rows])
        if not self.clock:
            self._open_cache()
        self.clock += 1
        slots = self.slot_of[rows]
        stored = slots >= 0
        total = np.zeros(len(self.X))
        for slot, weight in zip(slots[stored].tolist(), weights[stored].tolist(), strict=True):
            total = daxpy(self.cache[slot], total, a=weight)  # total += weight·row, in place
        self.last_used[slots[stored]] = self.clock
        rows, weights, keep = rows[~stored], weights[~stored], keep[~stored]
        for block in blocks(len(rows), len(self.X), self.X[0].size):
            values = self.kernel(self.X[rows[block]], self.X)
            total += weights[block] @ values
            self._store(rows[block], values, np.flatnonzero(keep[block]))
        return total

    def _store(self, rows: Array, values: Array, chosen: Array) -> None:
        """Overwrite the slots that have been idle longest."""
        idle = np.argsort(self.last_used, kind="stable")[: len(chosen)]
        for slot, k in zip(idle[self.last_used[idle] < self.clock], chosen, strict=False):
            if self.row_in[slot] >= 0:
                self.slot_of[self.row_in[slot]] = -1
            self.cache[slot], self.row_in[slot] = values[k], rows[k]
            self.slot_of[rows[k]], self.last_used[slot] = slot, self.clock


class StoredMatrix(KernelMatrix):
    """A kernel matrix that is known in full."""

    def __init__(self, K: Array) -> None:
        self.K = K

    def square(self, rows: Array) -> Array:
        return self.K if len(rows) == len(self.K) else self.K.take(rows, axis=0).take(rows, axis=1)

    def combine(self, rows: Array, weights: Array, keep: Array) -> Array:
        return weights @ self.K[rows]


def two_blocks(K: Array, first: slice, second: slice) -> Array:
    """The rows and columns of K that lie in either of two runs."""
    middle = first.stop - first.start
    both = np.empty((middle + second.stop - second.start,) * 2)
    both[:middle, :middle], both[:middle, middle:] = K[first, first], K[first, second]
    both[middle:, :middle], both[middle:, middle:] = K[second, first], K[second, second]
    return both
