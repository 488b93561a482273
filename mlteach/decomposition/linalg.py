"""The linear algebra that the decompositions and the maps share."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse.linalg import LinearOperator, eigsh

from mlteach._types import Array


def leading_eigenpairs(S: Array, k: int) -> tuple[Array, Array]:
    """The k largest eigenvalues of a symmetric S, largest first, and eigenvectors as columns."""
    found = few_eigenpairs(S, k) if 0 < 4 * k < len(S) else None
    values, V = found or np.linalg.eigh(S)  # both put the smallest first
    return values[::-1][:k], V[:, ::-1][:, :k]


def few_eigenpairs(S: Array, k: int) -> tuple[Array, Array] | None:
    """The k largest eigenpairs, without finding the rest; or None, if ties spoil the short cut."""
    d = len(S)
    if d <= max(100, 20 * k):
        values, V, count, *_ = lapack.dsyevr(S, range="I", il=d - k + 1, iu=d)
        return (values[:k], V) if count == k else None
    # Lanczos's method needs only products of S with vectors.
    S, rng = np.asfortranarray(np.transpose(S), dtype=float), np.random.default_rng(0)
    size = blas.dnrm2(S.ravel("F"))  # of S / size, the squared eigenvalues sum to one
    if size == 0:
        return None

    def largest(count: int, multiply: Callable[[Array], Array], tol: float) -> tuple[Array, Array]:
        product, start = LinearOperator(S.shape, multiply, dtype=float), rng.normal(size=len(S))
        return eigsh(product, count, which="LA", tol=tol, v0=start, ncv=max(2 * count + 2, 12))

    times = partial(blas.dsymv, 1 / size, S)  # which reads only half of a symmetric matrix
    values, V = largest(k, times, 1e-12)
    # One starting vector sees only one eigenvector of a repeated eigenvalue, as a ring or a grid
    # has. If the rest of S is large enough to hide a second, look there from another start.
    if k > 1 and 1 - values @ values > values[0] ** 2 + 1e-12:
        [best_of_rest], _ = largest(1, lambda v: times(v) - V @ (values * (v @ V)), 1e-3)
        if best_of_rest > values[0] + 1e-12:
            return None
    return size * values, V


def fix_signs(V: Array) -> Array:
    """v and −v are the same axis: make each column's (first) largest entry positive."""
    sizes = np.abs(V)
    largest = np.argmax(sizes >= (1 - 1e-10) * sizes.max(axis=0), axis=0)
    return V * np.where(V[largest, np.arange(V.shape[1])] < 0, -1, 1)


def standardise(centred: Array) -> tuple[Array, Array]:
    """Centred columns over their standard deviations (divisor n), and those deviations."""
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    for j in np.flatnonzero((deviations < 1e-140) | (deviations > 1e140)):
        deviations[j] = blas.dnrm2(centred[:, j] / np.sqrt(len(centred)))
    return centred / np.where(deviations > 0, deviations, 1), deviations
