"""The lasso, by coordinate descent: minimise ‖y − Xβ‖² / 2n + α‖β‖₁."""

import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlteach._compiled import part, vectorised
from mlteach._types import Array, Data, Floats
from mlteach._validation import as_matrix, check_memory, check_number, check_target
from mlteach.linear_model.ordinary import column_lengths


@part
def soft_threshold(z: float, alpha: float) -> float:
    """The β that minimises ½(β − z)² + α|β|: z moved α towards zero, but not past it."""
    return max(z - alpha, 0.0) + min(z + alpha, 0.0)


@vectorised
def coordinate_sweep(
    columns: Array, squares: Array, alpha: float, beta: Floats, residual: Floats, features: Array
) -> float:
    """Give each feature in turn its best βⱼ with the others held; return ‖Δŷ‖ of the largest step.

    columns is Xᵀ and squares[j] is ‖xⱼ‖². beta and residual = y − Xβ are updated in place.
    """
    (d, n), largest = columns.shape, 0.0
    for j in features:
        if not (0 <= j < d == len(beta) == len(squares) and n == len(residual)):
            raise ValueError("The other arrays do not fit the shape of columns.")
        rho = squares[j] * beta[j]  # ρ = xⱼᵀ(the residual that the other features leave)
        for i in range(n):
            rho += columns[j, i] * residual[i]
        best = soft_threshold(rho, n * alpha) / squares[j]
        step, beta[j] = best - beta[j], best
        if step != 0:
            for i in range(n):
                residual[i] -= step * columns[j, i]
            largest = max(largest, abs(step) * squares[j] ** 0.5)
    return largest


def duality_gap(X: Data, y: Data, alpha: float, beta: Data, residual: Data) -> float:
    """A bound on how far the objective at β is above its minimum.

    Any u with every |xⱼᵀu| ≤ nα shows that the minimum is at least (uᵀy − ½‖u‖²) / n.
    """
    n, e = len(y), np.asarray(residual)
    u = e / max(1.0, np.abs(e @ X).max() / (n * alpha))
    objective = e @ e / (2 * n) + alpha * np.abs(beta).sum()
    return float(objective - (u @ y - u @ u / 2) / n)


def coordinate_descent(
    X: Data, y: Data, alpha: float, tol: float = 1e-4, start: Data = None
) -> Iterator[tuple[Array, float]]:
    """Yield β after each sweep with its duality gap (∞ if unmeasured), until the gap is small."""
    X, y = np.asfortranarray(X, dtype=float), check_target(y, len(X))
    check_problem(y, alpha, tol)
    columns, squares, everything = X.T, column_lengths(X) ** 2, np.arange(X.shape[1])
    beta = np.zeros(len(columns)) if start is None else np.array(start, dtype=float)
    residual = y.copy() if start is None else y - X @ beta
    while True:
        step = coordinate_sweep(columns, squares, float(alpha), beta, residual, everything)
        settled = step <= tol * np.sqrt(squares * beta**2).max()
        gap = duality_gap(X, y, alpha, beta, residual) if settled else np.inf
        yield beta.copy(), gap
        if settled and gap <= tol * (y @ y) / len(y):
            return
        active = np.flatnonzero(beta)
        for _ in range(4):  # most zeros stay zero, so four sweeps in five skip them
            coordinate_sweep(columns, squares, float(alpha), beta, residual, active)
            yield beta.copy(), np.inf


def solve_lasso(
    X: Array, y: Array, alpha: float, tol: float, max_iter: int, start: Array | None = None
) -> tuple[Array, float, int]:
    """Where coordinate descent ends: β, its duality gap, and the number of sweeps."""
    check_number("max_iter", max_iter, 1, integer=True)
    sweeps = enumerate(islice(coordinate_descent(X, y, alpha, tol, start), max_iter), start=1)
    [(count, (beta, gap))] = deque(sweeps, maxlen=1)
    if gap == np.inf:
        gap = duality_gap(X, y, alpha, beta, y - X @ beta)
    if gap > tol * (y @ y) / len(y):
        message = f"The lasso at alpha={alpha:g} needs more than max_iter={max_iter} sweeps."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return beta, gap, count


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
    X, y = np.asfortranarray(as_matrix(X, any_order=True)), check_target(y, len(X))
    if np.ndim(alphas) == 0:
        check_number("alphas", alphas, 1, integer=True)
        check_number("eps", eps, 0, 1, exclusive=True)
        check_memory(X.shape[1] * int(alphas), "The path")
        alpha_max = np.abs(X.T @ y).max() / len(y) or 1.0  # at 0, every α gives β = 0
        alphas = alpha_max * np.geomspace(1, eps, alphas)
    alphas = np.sort(check_target(alphas, name="alphas"))[::-1]
    path, gaps, beta = np.empty((X.shape[1], len(alphas))), np.empty(len(alphas)), None
    for m, alpha in enumerate(alphas):
        beta, gaps[m], _ = solve_lasso(X, y, alpha, tol, max_iter, beta)
        path[:, m] = beta
    return alphas, path, gaps


def check_problem(y: Array, alpha: float, tol: float) -> None:
    if alpha == 0:
        raise ValueError("alpha=0 is least squares: use LinearRegression.")
    check_number("alpha", alpha, 0, 1e300)
    check_number("tol", tol, 0, 1)
    if y.any() and not 1e-150 < np.abs(y).max() < 1e150:
        raise ValueError("y is too large or too small to square: rescale it.")
