"""Sequential minimal optimisation: improve the dual two multipliers at a time.

Classification and regression share one dual, in the coefficients of f(x) = Σ βᵢ·K(xᵢ, x) + b:

    maximise  y·β − ε·Σ|βᵢ| − ½·βᵀKβ   subject to  Σβᵢ = 0  and  lowerᵢ ≤ βᵢ ≤ upperᵢ.

A classifier has βᵢ = αᵢyᵢ with 0 ≤ αᵢ ≤ C, and ε = 0. A regressor has βᵢ = αᵢ − αᵢ* in [−C, C].
The residual g = y − Kβ is the gradient of the smooth part. The choice of pairs is that of Fan,
Chen and Lin (JMLR 6, 2005).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._lists import takes_lists
from mlteach._types import Array


@part
def slopes(beta: float, lower: float, upper: float, epsilon: float) -> tuple[float, float]:
    """What to add to gᵢ for the dual's slope just above βᵢ and just below it.

    At its upper limit βᵢ cannot rise, so `above` is −∞. At its lower limit, `below` is +∞.
    """
    above = -np.inf if beta >= upper else (-epsilon if beta >= 0 else epsilon)
    below = np.inf if beta <= lower else (epsilon if beta <= 0 else -epsilon)
    return above, below


@compiled
def all_slopes(beta: Array, lower: Array, upper: Array, epsilon: float) -> tuple[Array, Array]:
    if not len(beta) == len(lower) == len(upper):
        raise ValueError("beta, lower and upper must have the same length.")
    above, below = np.empty(len(beta)), np.empty(len(beta))
    for t in range(len(beta)):
        above[t], below[t] = slopes(beta[t], lower[t], upper[t], epsilon)
    return above, below


@part
def curvature(K_ii: float, K_jj: float, K_ij: float) -> float:
    """η = ‖φ(xᵢ) − φ(xⱼ)‖², kept above zero for equal rows and for invalid kernels."""
    return max(K_ii + K_jj - 2 * K_ij, 1e-15 * abs(K_ii + K_jj) + 1e-300)


@part
def select_pair(
    K: Array, diagonal: Array, g: Array, above: Array, below: Array
) -> tuple[int, int, float]:
    """The i whose rise pays most, the j whose fall then gains most, and the KKT violation."""
    i, highest, lowest = 0, -np.inf, np.inf
    for t in range(len(g)):
        if g[t] + above[t] > highest:
            i, highest = t, g[t] + above[t]
        lowest = min(lowest, g[t] + below[t])
    gains = np.empty(len(g))  # twice the dual's rise, if row t is i's partner
    for t in range(len(g)):
        slope = highest - g[t] - below[t]
        eta = curvature(diagonal[i], diagonal[t], K[i, t])
        gains[t] = slope * slope / eta if slope > 0 else -1.0
    j, best_gain = 0, -1.0
    for t in range(len(g)):
        if gains[t] > best_gain:
            j, best_gain = t, gains[t]
    return i, j, max(highest - lowest, 0.0)


@part
def update_pair(
    beta_i: float, beta_j: float, slope: float, eta: float, ceiling: float, floor: float
) -> tuple[float, float]:
    """Raise βᵢ and lower βⱼ equally: to the top of the parabola, or until one meets its limit."""
    step = min(slope / eta, ceiling - beta_i, beta_j - floor)
    # Land exactly on a limit, or rounding would leave a support vector that is not one.
    reach = step * (1 + 1e-14)
    return (
        ceiling if reach >= ceiling - beta_i else beta_i + step,
        floor if reach >= beta_j - floor else beta_j - step,
    )


@compiled
def smo(
    K: Array, g: Array, beta: Array, lower: Array, upper: Array, eps: float, tol: float, steps: int
) -> int:
    """Improve β and g in place, until KKT holds to within tol or the steps run out. Count them."""
    check_problem(K, g, beta)
    diagonal = np.diag(K)
    above, below = all_slopes(beta, lower, upper, eps)
    for step in range(steps):
        i, j, violation = select_pair(K, diagonal, g, above, below)
        if not violation > tol:
            return step
        slope = (g[i] + above[i]) - (g[j] + below[j])
        eta = curvature(K[i, i], K[j, j], K[i, j])
        ceiling = 0.0 if beta[i] < 0 else upper[i]  # the slope of ε·|β| changes at zero
        floor = 0.0 if beta[j] > 0 else lower[j]
        new_i, new_j = update_pair(beta[i], beta[j], slope, eta, ceiling, floor)
        change_i, change_j = new_i - beta[i], new_j - beta[j]
        for t in range(len(g)):
            g[t] -= change_i * K[i, t] + change_j * K[j, t]
        beta[i], beta[j] = new_i, new_j
        above[i], below[i] = slopes(new_i, lower[i], upper[i], eps)
        above[j], below[j] = slopes(new_j, lower[j], upper[j], eps)
    return steps


@part
def check_problem(K: Array, g: Array, beta: Array) -> None:
    if K.shape != (len(g), len(g)) or len(beta) != len(g) or len(g) == 0:
        raise ValueError("g and beta must hold n numbers each, and K must be n × n.")
    if g.dtype.kind != "f" or beta.dtype.kind != "f":
        raise ValueError("g and beta are changed in place, so they must hold floats: 0.0, not 0.")


@takes_lists
def intercept(rise: Array, fall: Array) -> float:
    """The b with riseᵢ ≤ b ≤ fallᵢ, these being the dual's slopes above and below each βᵢ.

    A free support vector has rise = fall, and so fixes b. Without one, take the middle.
    """
    free = rise[rise == fall]
    return float(free.sum() / len(free) if len(free) else (rise.max() + fall.min()) / 2)


def box(y: Array, C: float | Array) -> tuple[Array, Array]:
    """0 ≤ αᵢ ≤ C as the lower and upper limits of βᵢ = αᵢyᵢ, for labels y = ±1."""
    end = np.multiply(y, C, dtype=float)
    return np.minimum(end, 0.0), np.maximum(end, 0.0)


class Step(NamedTuple):
    """A classifier's multipliers after one step, and the rows that the step moved."""

    pair: tuple[int, ...]
    alpha: Array
    b: float
    violation: float


def smo_steps(
    K: Array, y: Array, C: float = 1.0, tol: float = 1e-3, max_steps: int = 10_000
) -> Iterator[Step]:
    """Replay `smo` for labels y = ±1: first α = 0, then the state after each step."""
    K, g = np.ascontiguousarray(K, dtype=np.float64), np.array(y, dtype=np.float64)
    if g.ndim != 1 or set(g.tolist()) != {-1, 1} or K.shape != (len(g), len(g)):
        raise ValueError("y must hold n labels, both −1 and +1, and K their n × n kernel matrix.")
    if not C > 0:
        raise ValueError(f"C={C!r}, but it must be above 0.")
    lower, upper = box(g, float(C))
    beta, before = np.zeros(len(g)), np.zeros(len(g))
    for _ in range(max_steps + 1):
        above, below = all_slopes(beta, lower, upper, 0.0)
        rise, fall = g + above, g + below
        pair = tuple(np.flatnonzero(beta != before).tolist())
        yield Step(pair, np.abs(beta), intercept(rise, fall), max(rise.max() - fall.min(), 0.0))
        before = beta.copy()
        if not smo(K, g, beta, lower, upper, 0.0, float(tol), 1):
            return
