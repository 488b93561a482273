"""Factor analysis: fit R ≈ LLᵀ + Ψ to a correlation matrix, test the fit, rotate it and use it.

L holds the loadings (d variables × k factors), and psi the diagonal of Ψ, the uniquenesses.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import Bounds, OptimizeResult, minimize
from scipy.special import chdtrc
from sklearn.exceptions import ConvergenceWarning

from mlteach._types import Array, Data, Seed
from mlteach._validation import as_generator, as_matrix, check_choice, check_number
from mlteach.decomposition.ica import nearest_orthogonal
from mlteach.decomposition.linalg import leading_eigenpairs
from mlteach.decomposition.pca import RANK_SHARE

FLOOR = 0.005  # the least uniqueness, as in R's factanal
CRITERIA = ("quartimax", "varimax", "equamax", "parsimax")
Path: TypeAlias = list[tuple[Array, float]]  # psi and F, at each step of a fit


class FitTest(NamedTuple):
    discrepancy: float
    chi_square: float
    dof: int
    p_value: float


def communalities(L: Array) -> Array:
    """hⱼ² = Σₘ Lⱼₘ²: the share of each variable's variance that the factors explain."""
    return np.vecdot(L, L)


def implied_correlation(L: Array, psi: Array) -> Array:
    """LLᵀ + Ψ."""
    return L @ np.transpose(L) + np.eye(len(L)) * psi


def principal_loadings(R: Array, k: int) -> Array:
    """L = Vₖ√Λₖ, which makes LLᵀ as near to R as k factors can."""
    values, V = leading_eigenpairs(R, k)
    return V * np.sqrt(np.maximum(values, 0))


def cholesky(R: Array) -> Array | None:
    """The triangular A with R = AAᵀ, or None if R is singular."""
    root, failed = lapack.dpotrf(R, lower=True)
    return None if failed or np.diag(root).min() ** 2 < RANK_SHARE else root


def unexplained(R: Array) -> Array:
    """1/(R⁻¹)ⱼⱼ: the share of each variance that a regression on the other variables leaves."""
    root = cholesky(R)
    if root is None:  # there is no inverse, so regress on the best single partner
        return 1 - np.square(R - np.eye(len(R))).max(axis=1)
    return 1 / np.diag(lapack.dpotri(root, lower=True)[0])


def principal_axis_steps(
    R: Array, k: int, floor: float = FLOOR, tol: float = 1e-8, max_iter: int = 1000
) -> Iterator[tuple[Array, Array]]:
    """Factor R − Ψ, update Ψ = 1 − h², and repeat. Yields L and psi."""
    psi = unexplained(R)
    for _ in range(max_iter):
        previous = psi
        L = principal_loadings(R - np.diag(psi), k)
        psi = np.maximum(1 - communalities(L), floor)
        yield L, psi
        if np.abs(psi - previous).max() < tol:
            return


def most_likely_loadings(R: Array, psi: Array, k: int) -> tuple[Array, Array]:
    """Given Ψ, the best L is Ψ^½ V (Θ − I)^½, where Ψ^(−½) R Ψ^(−½) = VΘVᵀ. Returns L and θ."""
    scale = 1 / np.sqrt(psi)
    theta, V = leading_eigenpairs(scale[:, None] * R * scale, k)
    theta = np.maximum(theta, 1)  # a factor with θ < 1 would lower the likelihood: leave it empty
    return V * np.sqrt(theta - 1) / scale[:, None], theta


def profile_loss(log_psi: Array, R: Array, k: int) -> tuple[float, Array]:
    """F = log|C| + tr(C⁻¹R) for C = LLᵀ + Ψ at the best L, and its gradient in log ψ."""
    psi = np.exp(log_psi)
    L, theta = most_likely_loadings(R, psi, k)
    loss = (log_psi + 1 / psi).sum() + (np.log(theta) - theta + 1).sum()
    return float(loss), (communalities(L) + psi - 1) / psi


def maximum_likelihood_path(
    R: Array, k: int, psi: Array, floor: float = FLOOR, tol: float = 1e-8, max_iter: int = 1000
) -> Path:
    """From a guess at psi, minimise F over floor ≤ ψ ≤ 1, by setting ψ = 1 − h² while that pays."""
    path: Path = []
    steepness = np.inf
    while len(path) < max_iter:
        psi = np.clip(psi, floor, 1)
        loss, slope = profile_loss(np.log(psi), R, k)
        path.append((psi, loss))
        previous, steepness = steepness, np.mean(slope**2)
        if steepness < 1e-12:
            break
        if steepness > previous / 5:
            return path + optimise(R, k, psi, floor, tol, max_iter - len(path))
        psi = psi * (1 - slope)  # which is 1 − h²
    return path


def optimise(R: Array, k: int, psi: Array, floor: float, tol: float, max_iter: int) -> Path:
    """Follow the slope of F downhill with SciPy's general optimiser."""
    path: Path = []

    def record(intermediate_result: OptimizeResult) -> None:
        path.append((np.exp(intermediate_result.x), float(intermediate_result.fun)))

    minimize(
        profile_loss,
        np.log(psi),
        args=(R, k),
        jac=True,  # profile_loss returns the gradient too
        method="L-BFGS-B",
        bounds=Bounds(np.log(floor), 0),
        callback=record,
        options={"gtol": tol, "ftol": 1e-12, "maxiter": max_iter, "maxfun": 30 * max_iter},
    )
    return path[:max_iter]


def most_likely_fit(
    R: Array, n: int, k: int, floor: float = FLOOR, tol: float = 1e-8, max_iter: int = 1000
) -> tuple[Path, FitTest]:
    """With too few factors F can have several minima, so a poor fit is tried again from ψ = 1."""
    guess = (1 - k / (2 * len(R))) * unexplained(R)
    path = maximum_likelihood_path(R, k, guess, floor, tol, max_iter)
    test = likelihood_ratio_test(R, path[-1][1], n, k)
    if test.p_value < 0.001:
        second = maximum_likelihood_path(R, k, np.ones(len(R)), floor, tol, max_iter)
        if second[-1][1] < path[-1][1]:
            return second, likelihood_ratio_test(R, second[-1][1], n, k)
    return path, test


def degrees_of_freedom(d: int, k: int) -> int:
    """R's d(d + 1)/2 entries, less dk + d parameters, of which k(k − 1)/2 only rotate."""
    return ((d - k) ** 2 - (d + k)) // 2


def likelihood_ratio_test(R: Array, loss: float, n: int, k: int) -> FitTest:
    """Are k factors enough? `loss` is the least F. A small p-value says no; NaN is no test."""
    d, root = len(R), cholesky(R)
    log_determinant = np.nan if root is None else 2 * np.log(np.diag(root)).sum()
    discrepancy = np.maximum(loss - log_determinant - d, 0)
    chi_square = (n - 1 - (2 * d + 5) / 6 - 2 * k / 3) * discrepancy
    dof = degrees_of_freedom(d, k)
    p_value = chdtrc(dof, chi_square) if dof > 0 else np.nan
    return FitTest(float(discrepancy), float(chi_square), dof, float(p_value))


def orthomax_weight(criterion: str | float, d: int, k: int) -> float:
    """The γ of a named criterion. A number stands for itself."""
    if not isinstance(criterion, str):
        check_number("criterion", criterion, 0, 1e6)
        return float(criterion)
    check_choice("criterion", criterion, CRITERIA)
    parsimax = d * (k - 1) / max(d + k - 2, 1)
    return {"quartimax": 0.0, "varimax": 1.0, "equamax": k / 2, "parsimax": parsimax}[criterion]


def orthomax_criterion(L: Array, gamma: float) -> Array:
    """Σⱼₘ Lⱼₘ⁴ − (γ/d) Σₘ (Σⱼ Lⱼₘ²)², which a rotation maximises. L may be a stack of tables."""
    squares, d = np.square(L), np.shape(L)[-2]
    sizes = squares.sum(axis=-2)  # of the factors
    return (squares**2).sum(axis=(-2, -1)) - gamma / d * (sizes**2).sum(axis=-1)


def best_angle(z: Array, gamma: float) -> Array:
    """The best turn of two factors with loadings z = x + iy: ¼ arg q, q = Σz⁴ − (γ/d)(Σz²)²."""
    squares, d = np.square(z), np.shape(z)[-1]
    q = (squares**2).sum(axis=-1) - gamma / d * squares.sum(axis=-1) ** 2
    flat = np.abs(q) <= 1e-12 * np.vecdot(squares, squares).real  # every angle is as good: stay
    return np.where(flat, 0, np.angle(q) / 4)


def turn_pairs(L: Array, gamma: float, T: Array, tol: float, sweeps: int) -> tuple[Array, bool]:
    """Improve a stack of rotations T, pair by pair. Returns them, and whether they settled."""
    axes, k = np.array(T, dtype=float).mT, len(L[0])  # a row for each factor
    # Pairs with the same sum modulo k share no factor, so they can turn at the same time.
    first, second = np.triu_indices(k, 1)
    groups = (first + second) % k
    rounds = [(first[groups == g], second[groups == g]) for g in np.unique(groups)]
    for _ in range(sweeps):
        before = axes.copy()
        for a, b in rounds:
            pair = axes[:, a] + 1j * axes[:, b]
            angle = best_angle(pair @ np.transpose(L), gamma)
            pair *= np.exp(-1j * angle)[..., None]
            axes[:, a], axes[:, b] = pair.real, pair.imag
        if np.abs(axes - before).max() < tol:
            return axes.mT, True
    return axes.mT, False


def best_rotation(L: Array, gamma: float, rng: np.random.Generator) -> Array:
    """The criterion can have several peaks: climb roughly from ten starts, and polish the best."""
    k = len(L[0])
    starts = rng.normal(size=(10 if k > 2 else 1, k, k))
    starts[0] = np.eye(k)
    ends, _ = turn_pairs(L, gamma, nearest_orthogonal(starts), tol=1e-3, sweeps=50)
    best = orthomax_criterion(L @ ends, gamma).argmax()
    [T], settled = turn_pairs(L, gamma, ends[[best]], tol=1e-8, sweeps=1000)
    if not settled:
        warnings.warn("The rotation was still moving after 1,000 sweeps.", ConvergenceWarning, 3)
    return T


def standard_order(L: Array) -> Array:
    """The signed permutation that puts larger factors first, each with a positive column sum."""
    order = np.argsort(-np.square(L).sum(axis=0), kind="stable")
    return np.diag(np.where(np.sum(L, axis=0) < 0, -1.0, 1.0))[:, order]


def orthomax(
    loadings: Data,
    criterion: str | float = "varimax",
    normalize: bool = False,
    random_state: Seed = 0,
) -> tuple[Array, Array]:
    """The rotated loadings LT, and T. `criterion` is a name or γ; `normalize` is Kaiser's rule."""
    loadings = as_matrix(loadings)
    gamma = orthomax_weight(criterion, *loadings.shape)
    L = scaled = loadings / (np.abs(loadings).max() or 1)  # fourth powers overflow easily
    if normalize:
        lengths = np.linalg.norm(L, axis=1, keepdims=True)
        L = L / np.where(lengths > 1e-12, lengths, np.inf)  # a row of zeros has no direction
    T = best_rotation(L, gamma, as_generator(random_state))
    T = T @ standard_order(scaled @ T)
    return loadings @ T, T


def score_weights(L: Array, psi: Array) -> Array:
    """B with E[f | z] = Bz: B = Lᵀ(LLᵀ + Ψ)⁻¹ = (I + LᵀΨ⁻¹L)⁻¹ LᵀΨ⁻¹, only a k × k system."""
    weighted = np.transpose(L) / psi
    return np.linalg.solve(np.eye(len(weighted)) + weighted @ L, weighted)
