"""Three ways to fit R ≈ LLᵀ + Ψ to a correlation matrix, and what follows from a fit.

L holds the loadings (d variables × k factors), and psi the diagonal of Ψ, the uniquenesses.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import Bounds, OptimizeResult, minimize
from scipy.special import chdtrc

from mlteach._types import Array
from mlteach.decomposition.linalg import Gram, leading_eigenpairs
from mlteach.decomposition.pca import RANK_SHARE

MIN_UNIQUENESS = 0.005  # as in R's factanal


def communalities(L: Array) -> Array:
    """hⱼ² = Σₘ Lⱼₘ²: the share of each variable's variance that the factors explain."""
    return np.einsum("jm,jm->j", L, L)


def implied_correlation(L: Array, psi: Array) -> Array:
    """LLᵀ + Ψ."""
    return L @ L.T + np.diag(psi)


def principal_loadings(R: Array, k: int) -> Array:
    """L = Vₖ√Λₖ, which makes LLᵀ as near to R as k factors can."""
    values, V = leading_eigenpairs(R, k)
    return V * np.sqrt(np.maximum(values, 0))


def squared_multiple_correlations(R: Array) -> Array:
    """1 − 1/(R⁻¹)ⱼⱼ, the R² of each variable on the others: a first guess at its communality.

    A singular R has no inverse, so there each variable is regressed on its best single partner.
    """
    root = _cholesky(R)
    if root is None:
        squares = R.rough_squares() if isinstance(R, Gram) else R**2
        np.fill_diagonal(squares, 0)
        return squares.max(axis=1).astype(np.float64)
    return 1 - 1 / np.diag(lapack.dpotri(root, lower=True)[0])


def principal_axis_steps(
    R: Array, k: int, floor: float = MIN_UNIQUENESS, tol: float = 1e-8, max_iter: int = 1000
) -> Iterator[tuple[Array, Array]]:
    """Factor R − Ψ, update Ψ = 1 − h², and repeat. Yields L and psi."""
    psi = 1 - squared_multiple_correlations(R)
    for _ in range(max_iter):
        L = principal_loadings(R - np.diag(psi), k)
        psi, previous = np.maximum(1 - communalities(L), floor), psi
        yield L, psi
        if np.abs(psi - previous).max() < tol:
            return


def most_likely_loadings(R: Array, psi: Array, k: int) -> tuple[Array, Array]:
    """Given Ψ, the best L is Ψ^½ V (Θ − I)^½, where Ψ^(−½) R Ψ^(−½) = VΘVᵀ. Returns L and θ."""
    root = np.sqrt(psi)
    theta, V = leading_eigenpairs(R, k, scale=1 / root)
    theta = np.maximum(theta, 1)  # a factor with θ < 1 would lower the likelihood: leave it empty
    return root[:, None] * V * np.sqrt(theta - 1), theta


def profile_loss(log_psi: Array, R: Array, k: int) -> tuple[float, Array]:
    """log|C| + tr(C⁻¹R) for C = LLᵀ + Ψ at the best L, and its gradient in log ψ.

    The log-likelihood of n standardised rows is −(n/2)(d log 2π + this loss).
    """
    psi = np.exp(log_psi)
    L, theta = most_likely_loadings(R, psi, k)
    loss = (log_psi + 1 / psi).sum() + (np.log(theta) - theta + 1).sum()
    return float(loss), (communalities(L) + psi - 1) / psi


def maximum_likelihood_path(
    R: Array,
    k: int,
    floor: float = MIN_UNIQUENESS,
    tol: float = 1e-8,
    max_iter: int = 1000,
    start: Array | None = None,
) -> list[tuple[Array, float]]:
    """Minimise `profile_loss` over floor ≤ ψ ≤ 1. Returns psi and the loss after each step."""
    d = len(R)
    if start is None:  # Jöreskog's start, as in R
        start = (1 - k / (2 * d)) * (1 - squared_multiple_correlations(R))
    start = np.clip(start, floor, 1)
    path = []

    def record(intermediate_result: OptimizeResult) -> None:
        path.append((np.exp(intermediate_result.x), float(intermediate_result.fun)))

    end = minimize(
        profile_loss,
        np.log(start),
        args=(R, k),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(np.log(floor), 0),
        callback=record,
        options={"gtol": tol, "ftol": 1e-12, "maxiter": max_iter, "maxfun": 30 * max_iter},
    )
    return path or [(start, float(end.fun))]


def score_weights(L: Array, psi: Array) -> Array:
    """B with E[f | z] = Bz: B = Lᵀ(LLᵀ + Ψ)⁻¹ = (I + LᵀΨ⁻¹L)⁻¹ LᵀΨ⁻¹, only a k × k system."""
    weighted = L.T / psi
    return np.linalg.solve(np.eye(L.shape[1]) + weighted @ L, weighted)


def degrees_of_freedom(d: int, k: int) -> int:
    """R's d(d + 1)/2 entries, less dk + d parameters, of which k(k − 1)/2 only rotate."""
    return ((d - k) ** 2 - (d + k)) // 2


class FitTest(NamedTuple):
    discrepancy: float
    chi_square: float
    dof: int
    p_value: float


def likelihood_ratio_test(R: Array, loss: float, n: int, k: int) -> FitTest:
    """Are k factors enough? `loss` is the least `profile_loss`; a small p-value says no.

    The discrepancy is log|C| + tr(C⁻¹R) − log|R| − d, and the multiplier is Bartlett's. With a
    singular R or no degrees of freedom there is no test, and what is undefined is NaN.
    """
    d, root = len(R), _cholesky(R)
    discrepancy = np.nan if root is None else max(loss - 2 * np.log(np.diag(root)).sum() - d, 0)
    chi_square = (n - 1 - (2 * d + 5) / 6 - 2 * k / 3) * discrepancy
    dof = degrees_of_freedom(d, k)
    p_value = chdtrc(dof, chi_square) if dof > 0 else np.nan
    return FitTest(float(discrepancy), float(chi_square), dof, float(p_value))


def _cholesky(R: Array | Gram) -> Array | None:
    if isinstance(R, Gram):  # of fewer rows than columns, and so singular
        return None
    root, failed = lapack.dpotrf(R.T, lower=True, clean=False)
    return None if failed or np.diag(root).min() ** 2 < RANK_SHARE else root
