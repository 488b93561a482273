"""The linear algebra that the decompositions share."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.linalg import blas, eigh
from scipy.sparse.linalg import LinearOperator, eigsh

from mlteach._types import Array


def standardise(centred: Array) -> tuple[Array, Array]:
    """Centred columns over their standard deviations (divisor n), and those deviations."""
    deviations = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred))
    for j in np.flatnonzero((deviations < 1e-140) | (deviations > 1e140)):
        # Squares overflow or vanish in such units, but BLAS's norm rescales as it goes.
        deviations[j] = blas.dnrm2(centred[:, j] / np.sqrt(len(centred)))
    return centred / np.where(deviations > 0, deviations, 1), deviations


@dataclass
class Gram:
    """AᵀA for a wide A, kept as A. Only a few of its eigenpairs can be asked for."""

    A: Array

    def __len__(self) -> int:
        return self.A.shape[1]

    def diagonal(self) -> Array:
        return np.einsum("ij,ij->j", self.A, self.A)

    def rough_squares(self) -> Array:
        """The square of each entry, in single precision: enough for a first guess."""
        A = self.A.astype(np.float32)
        product = A.T @ A
        return np.square(product, out=product)

    def times(self, v: Array) -> Array:
        return (self.A @ v) @ self.A


def few_of_many(k: int, d: int) -> bool:
    """Whether k of d eigenpairs are quicker to find by iteration."""
    return d > 100 and 0 < 20 * k < d


def leading_eigenpairs(S: Array | Gram, k: int, scale: Array | None = None) -> tuple[Array, Array]:
    """The k largest eigenvalues of a symmetric S, largest first, and eigenvectors as columns.

    With `scale`, those of DSD for D = diag(scale).
    """
    d = len(S)
    if isinstance(S, Gram) or (few_of_many(k, d) and (S.diagonal().any() or S.any())):
        values, vectors = _lanczos(S, k, np.ones(d) if scale is None else scale)
    else:
        values, vectors = _dense(S if scale is None else scale[:, None] * S * scale, k)
    return values[::-1][:k], vectors[:, ::-1][:, :k]


def _lanczos(S: Array | Gram, k: int, scale: Array) -> tuple[Array, Array]:
    """A few eigenpairs of a large matrix, from its products with vectors alone."""
    times = S.times if isinstance(S, Gram) else partial(blas.dsymv, 1.0, np.asfortranarray(S.T))
    size = np.abs(S.diagonal() * scale**2).max() or 1.0  # ARPACK has an absolute tolerance too
    unit = scale / np.sqrt(size)
    product = LinearOperator((len(S), len(S)), lambda v: unit * times(unit * v), dtype=float)
    start = np.random.default_rng(0).normal(size=len(S))
    values, vectors = eigsh(product, k, which="LA", tol=1e-12, v0=start, ncv=max(2 * k + 2, 12))
    return size * values, vectors


def _dense(S: Array, k: int) -> tuple[Array, Array]:
    d = len(S)
    if d > 30 and 0 < 4 * k < d:
        values, vectors = eigh(S, subset_by_index=(d - k, d - 1), check_finite=False)
        if len(values) == k:  # LAPACK's bisection can come back short when eigenvalues tie
            return values, vectors
    return np.linalg.eigh(S)


def fix_signs(V: Array) -> Array:
    """v and −v are the same axis: turn each column so that its largest entry is positive."""
    largest = V[np.abs(V).argmax(axis=0), np.arange(V.shape[1])]
    return V * np.where(largest < 0, -1, 1)


def nearest_orthogonal(W: Array) -> Array:
    """(WWᵀ)^(−½) W, which is UVᵀ for W = UDVᵀ. It favours no row over another."""
    U, _, Vt = np.linalg.svd(W)
    return U @ Vt


def gaussian_log_density(centred: Array, covariance: Array) -> Array:
    """log N(x; 0, C) = −½ (d log 2π + log|C| + xᵀC⁻¹x) for each row x."""
    try:
        root = np.linalg.cholesky(covariance)
    except np.linalg.LinAlgError:
        raise ValueError(
            "The fitted covariance is singular, so there is no likelihood. Lower n_components."
        ) from None
    white = centred @ np.linalg.inv(root).T
    log_determinant = 2 * np.log(np.diag(root)).sum()
    return -0.5 * (len(root) * np.log(2 * np.pi) + log_determinant + (white**2).sum(axis=1))
