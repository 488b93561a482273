"""Kernels, and a bounded store for their values.

Each kernel takes two tables and returns the matrix of K(x, z), a row per x and a column per z.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from scipy.linalg.blas import daxpy
from scipy.spatial.distance import cdist

from mlteach._types import Array, Data
from mlteach._validation import check_choice, check_memory, check_number

Kernel: TypeAlias = Callable[[Array, Array], Array]


def two_tables(X: Data, Z: Data) -> tuple[Array, Array]:
    """X and Z as arrays, unless their columns differ or their kernel matrix would be too large."""
    X, Z = np.asarray(X, dtype=float), np.asarray(Z, dtype=float)
    if X.shape[-1:] != Z.shape[-1:]:
        raise ValueError(f"X and Z need the same columns, but have shapes {X.shape} and {Z.shape}.")
    if X.ndim == Z.ndim == 2:
        check_memory(len(X) * len(Z), "The kernel matrix")
    return X, Z


def linear_kernel(X: Array, Z: Array) -> Array:
    """K(x, z) = x·z."""
    X, Z = two_tables(X, Z)
    return X @ Z.T


def polynomial_kernel(
    X: Array, Z: Array, degree: int = 3, gamma: float = 1.0, coef0: float = 0.0
) -> Array:
    """K(x, z) = (γ·x·z + r)^degree, where r is `coef0`."""
    check_number("degree", degree, 0, integer=True)
    base = linear_kernel(np.multiply(gamma, X), Z)
    base += coef0
    K = np.ones_like(base)
    for _ in range(degree):  # many times quicker than a general power
        K *= base
    return K


def sigmoid_kernel(X: Array, Z: Array, gamma: float = 1.0, coef0: float = 0.0) -> Array:
    """K(x, z) = tanh(γ·x·z + r), which need not be an inner product in any space."""
    return np.tanh(gamma * linear_kernel(X, Z) + coef0)


def rbf_kernel(X: Array, Z: Array, gamma: float = 1.0) -> Array:
    """K(x, z) = exp(−γ·‖x − z‖²), with ‖x − z‖² = x·x + z·z − 2·x·z."""
    X, Z = np.atleast_2d(*two_tables(X, Z))
    xx, zz = gamma * np.einsum("ij,ij->i", X, X), gamma * np.einsum("ij,ij->i", Z, Z)
    if not (zz.max() < 1e4 and xx.max(initial=0) < np.inf):  # the terms would cancel or overflow
        return np.exp(-gamma * cdist(X, Z, "sqeuclidean"))
    exponent = (2 * gamma * X) @ Z.T
    exponent -= xx[:, None]
    exponent -= zz
    return np.exp(exponent, out=exponent)


def checked_kernel(kernel: Kernel, X: Array, Z: Array) -> Array:
    """The matrix that a user's own kernel gives, unless it has the wrong shape."""
    K = np.asarray(kernel(X, Z), dtype=float)
    if K.shape != (len(X), len(Z)):
        raise ValueError(
            f"For tables of {len(X)} and {len(Z)} rows, the kernel must return a "
            f"{len(X)} × {len(Z)} matrix, but it returned one of shape {K.shape}."
        )
    return K


def named_kernel(name: Any, degree: int, gamma: float, coef0: float) -> Kernel:
    """The kernel that an estimator's settings ask for."""
    kernels: dict[str, Kernel] = {
        "linear": linear_kernel,
        "poly": partial(polynomial_kernel, degree=degree, gamma=gamma, coef0=coef0),
        "rbf": partial(rbf_kernel, gamma=gamma),
        "sigmoid": partial(sigmoid_kernel, gamma=gamma, coef0=coef0),
        "precomputed": as_given,
    }
    check_choice("kernel", name, kernels)
    return kernels[name]


def check_precomputed(K: Array, tolerance: float) -> None:
    if len(K) != len(K.T) or abs(K - K.T).max() > tolerance * abs(K).max():
        raise ValueError("With kernel='precomputed', X must be a square, symmetric matrix.")


def as_given(K: Array, _: Array) -> Array:
    return K


def blocks(n_rows: int, row_length: int, d: int) -> Iterator[slice]:
    """Cut a kernel matrix into runs of rows that take little memory."""
    size = max(32, min(d, 256), 2**16 // max(row_length, 1))  # wide tables need longer runs to pay
    return (slice(start, start + size) for start in range(0, n_rows, size))


class KernelMatrix:
    """The n × n kernel matrix of X, of which at most `cache_size` megabytes are ever kept."""

    def __init__(self, kernel: Kernel, X: Array, cache_size: float = 200) -> None:
        self.kernel, self.X = kernel, X
        self.capacity = cache_size * 2**20 / (8 * len(X))  # in rows
        self.cache: dict[int, Array] = {}

    def square(self, rows: Array) -> Array:
        """K[rows, rows]."""
        X = self.X[rows]
        return np.ascontiguousarray(self.kernel(X, X), dtype=np.float64)

    def combine(self, rows: Array, weights: Array, keep: Array) -> Array:
        """weights @ K[rows]. The rows marked in `keep` are worth storing for next time."""
        if self.kernel is linear_kernel:
            return self.X @ (weights @ self.X[rows])
        total, stored = np.zeros(len(self.X)), np.array([r in self.cache for r in rows], bool)
        for row, weight, again in zip(rows[stored], weights[stored], keep[stored], strict=True):
            values = self.cache[row] if again else self.cache.pop(row)
            total = daxpy(values, total, a=weight)  # total += weight·values, in place
        rows, weights, keep = rows[~stored], weights[~stored], keep[~stored]
        for block in blocks(len(rows), len(self.X), self.X[0].size):
            values = self.kernel(self.X[rows[block]], self.X)
            total += weights[block] @ values
            room = int(min(self.capacity - len(self.cache), len(values)))
            for k in np.flatnonzero(keep[block])[:room]:
                self.cache[rows[block][k]] = values[k].copy()
        return total
