"""The lasso, by coordinate descent: minimise ‖y − Xβ‖² / 2n + α‖β‖₁."""

import warnings
from collections.abc import Iterator
from itertools import islice
from numbers import Integral

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlteach._compiled import compiled, part
from mlteach._tables import by_columns
from mlteach._types import Array, Data
from mlteach._validation import as_matrix, check_memory, check_number, check_target
from mlteach.linear_model._base import LinearRegressor, column_lengths


@part
def soft_threshold(z: float, alpha: float) -> float:
    """The β that minimises ½(β − z)² + α|β|: z moved α towards zero, but not past it."""
    return max(z - alpha, 0.0) + min(z + alpha, 0.0)


@compiled(allocates=True, fastmath={"reassoc", "contract"})
def coordinate_sweep(
    columns: Array, squares: Array, alpha: float, beta: Array, residual: Array, features: Array
) -> float:
    """Give each feature in turn its best βⱼ with the others held; return ‖Δŷ‖ of the largest step.

    columns is Xᵀ and squares[j] is ‖xⱼ‖². beta and residual = y − Xβ are updated in place.
    """
    n, largest = len(residual), 0.0
    for j in features:
        x = columns[j]
        rho = squares[j] * beta[j]  # ρ = xⱼᵀ(the residual that the other features leave)
        for i in range(n):
            rho += x[i] * residual[i]
        best = soft_threshold(rho, n * alpha) / squares[j]
        step, beta[j] = best - beta[j], best
        if step != 0:
            for i in range(n):
                residual[i] -= step * x[i]
            largest = max(largest, abs(step) * squares[j] ** 0.5)
    return largest


def duality_gap(X: Array, y: Array, alpha: float, beta: Array, residual: Array) -> float:
    """A bound on how far the objective at β is above its minimum.

    Any u with every |xⱼᵀu| ≤ nα shows that the minimum is at least (uᵀy − ½‖u‖²) / n.
    """
    n = len(y)
    u = residual / max(1.0, np.abs(X.T @ residual).max() / (n * alpha))
    objective = residual @ residual / (2 * n) + alpha * np.abs(beta).sum()
    return float(objective - (u @ y - u @ u / 2) / n)


def coordinate_descent(
    X: Array, y: Array, alpha: float, tol: float = 1e-4, start: Array | None = None
) -> Iterator[tuple[Array, float]]:
    """Yield β after each sweep with its duality gap (∞ if unmeasured), until it is small.

    Most zeros stay zero, so only every fifth sweep visits them.
    """
    X = np.asfortranarray(X, dtype=np.float64)
    y = check_target(y, len(X))
    _check_problem(y, alpha, tol)
    columns, squares = X.T, column_lengths(X) ** 2
    beta = np.zeros(len(columns)) if start is None else np.array(start, dtype=np.float64)
    residual = y.copy() if start is None else y - X @ beta
    everything, enough = np.arange(len(beta)), tol * (y @ y) / len(y)
    while True:
        step = coordinate_sweep(columns, squares, float(alpha), beta, residual, everything)
        settled = step <= tol * np.sqrt(squares * beta**2).max()
        gap = duality_gap(X, y, alpha, beta, residual) if settled else np.inf
        yield beta.copy(), gap
        if gap <= enough:
            return
        active = np.flatnonzero(beta)
        for _ in range(4):
            coordinate_sweep(columns, squares, float(alpha), beta, residual, active)
            yield beta.copy(), np.inf


def lasso_path(
    X: Data,
    y: Data,
    *,
    eps: float = 1e-3,
    alphas: Data = 100,
    max_iter: int = 1000,
    tol: float = 1e-4,
) -> tuple[Array, Array, Array]:
    """Falling values of α, the coefficients at each (d × alphas), and the duality gaps.

    There is no intercept: centre X and y first. A number of alphas spans from the smallest α
    at which every coefficient is zero down to eps times that. Each fit starts from the last.
    """
    X = by_columns(as_matrix(X, any_order=True))
    y = check_target(y, len(X))
    if isinstance(alphas, Integral):
        check_number("alphas", alphas, 1)
        check_number("eps", eps, 0, 1, exclusive=True)
        check_memory(X.shape[1] * int(alphas), "The path")
        alpha_max = np.abs(X.T @ y).max() / len(y) or 1.0  # at 0, every α gives β = 0
        alphas = alpha_max * np.geomspace(1, eps, int(alphas))
    alphas = np.sort(check_target(alphas, name="alphas"))[::-1]
    path, gaps, beta = np.empty((X.shape[1], len(alphas))), np.empty(len(alphas)), None
    for m, alpha in enumerate(alphas):
        beta, gaps[m], _ = _descend(X, y, alpha, tol, max_iter, beta)
        path[:, m] = beta
    return alphas, path, gaps


def _check_problem(y: Array, alpha: float, tol: float) -> None:
    check_number("alpha", alpha, 0, 1e300)
    if alpha == 0:
        raise ValueError("alpha=0 is least squares: use LinearRegression.")
    check_number("tol", tol, 0, 1)
    if y.any() and not 1e-150 < np.abs(y).max() < 1e150:
        raise ValueError("y is too large or too small to square: rescale it.")


def _descend(
    X: Array, y: Array, alpha: float, tol: float, max_iter: int, start: Array | None = None
) -> tuple[Array, float, int]:
    check_number("max_iter", max_iter, 1, integer=True)
    sweeps = 0
    for state in islice(coordinate_descent(X, y, alpha, tol, start), max_iter):
        (beta, gap), sweeps = state, sweeps + 1
    if gap == np.inf:
        gap = duality_gap(X, y, alpha, beta, y - X @ beta)
    if gap > tol * (y @ y) / len(y):
        message = f"The lasso at alpha={alpha:g} needs more than max_iter={max_iter} sweeps."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return beta, gap, sweeps


class Lasso(LinearRegressor):
    """Minimise ‖y − Xβ − b‖² / 2n + α‖β‖₁. The penalty depends on units: standardise X first."""

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        fit_intercept: bool = True,
        max_iter: int = 1000,
        tol: float = 1e-4,
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.max_iter = max_iter
        self.tol = tol

    def _solve(self, X: Array, y: Array) -> Array:
        beta, self.dual_gap_, self.n_iter_ = _descend(X, y, self.alpha, self.tol, self.max_iter)
        return beta
