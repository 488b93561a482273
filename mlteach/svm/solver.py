"""Run SMO on tables of any size, and know when to stop.

SMO works on a working set of rows, whose kernel matrix is small. Control comes back to Python
many times a second, so a long fit can be interrupted.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from mlteach._types import Array
from mlteach.svm.kernels import KernelMatrix
from mlteach.svm.pairs import all_slopes, intercept, smo

PRECISION = float(np.finfo(np.float64).eps)
NEWCOMERS = 64  # the fewest rows that join a working set from each side
MAX_FREE = 2500  # free support vectors in a working set
SMALL = 400  # so many rows make one working set
OVERFLOW = "The kernel's values overflow. Standardise the columns of X."


class Solution(NamedTuple):
    beta: Array
    b: float
    n_steps: int
    trouble: str  # why the KKT conditions are not met; empty if they are


class UnboundedDual(ValueError):
    """With C = ∞, no function satisfies all the constraints."""


def is_free(beta: Array, lower: Array, upper: Array) -> Array:
    """Which rows are support vectors with room to move either way."""
    return (lower < beta) & (beta < upper) & (beta != 0)


def working_set(rise: Array, fall: Array) -> Array:
    """The free support vectors, and the other rows that most want to rise or to fall."""
    if len(rise) <= SMALL:
        return np.arange(len(rise))
    chosen = rise == fall
    free = np.flatnonzero(chosen)
    k = min(max(NEWCOMERS, min(len(free), MAX_FREE) // 4), len(rise) - 1)
    for reluctance in (np.where(chosen, np.inf, -rise), np.where(chosen, np.inf, fall)):
        keenest = np.argpartition(reluctance, k)[:k]
        chosen[keenest] = True
    if len(free) > MAX_FREE:  # leave out those that already agree on b
        chosen[free[np.argsort(rise[free])[MAX_FREE // 2 : -MAX_FREE // 2]]] = False
    return np.flatnonzero(chosen)


def newton_steps(
    K: Array, g: Array, beta: Array, lower: Array, upper: Array, epsilon: float
) -> None:
    """Move all the free multipliers at once towards their joint optimum, in place.

    Large C or unequal units make the dual a long narrow ridge, along which pairs can only zigzag.
    """
    free = np.flatnonzero(is_free(beta, lower, upper))
    effort = 500 * len(g) ** 2 + 2 * 10**6  # about what a long burst of SMO costs
    while len(free) > 2 and (effort := effort - len(free) ** 3 - 3 * 10**5) > 0:
        rows, start = K.take(free, axis=0), beta[free]
        H, slope = rows.take(free, axis=1), g[free] - epsilon * np.sign(start)
        # The last multiplier offsets the others, so that Σβ stays 0.
        reduced = H[:-1, :-1] - H[:-1, -1:] - H[-1:, :-1] + H[-1, -1]
        reduced.flat[:: len(free)] += 4 * PRECISION * abs(H.trace())
        _, direction, failed = dposv(reduced, slope[:-1] - slope[-1])
        if failed or not direction.any():
            return
        direction = np.append(direction, -direction.sum())
        limit = np.where(direction * start < 0, 0, np.where(start > 0, upper[free], lower[free]))
        room = np.abs((limit - start) / direction)
        step = min(1.0, room.min())
        beta[free] = np.where(room <= step, limit, start + step * direction)
        g -= (beta[free] - start) @ rows
        if step == 1:
            return
        free = free[room > step]


def improve(
    K: Array,
    g: Array,
    beta: Array,
    lower: Array,
    upper: Array,
    epsilon: float,
    tol: float,
    max_steps: int,
) -> int:
    """Solve one working set in place, with Newton's help if SMO is slow; count SMO's steps."""
    q, steps = len(g), 0
    burst, max_steps = 3 * q, min(max_steps, 40 * q)
    while True:
        taken = smo(K, g, beta, lower, upper, epsilon, tol, min(burst, max_steps - steps))
        steps += taken
        if taken < burst:
            return steps
        newton_steps(K, g, beta, lower, upper, epsilon)
        # Share the time evenly: the fewer the free multipliers, the cheaper Newton's method is.
        n_free = int(is_free(beta, lower, upper).sum())
        burst = min(8 * q, (3 * 10**4 + n_free**3 // 3) // q + 1)


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def solve_dual(
    K: KernelMatrix,
    y: Array,
    lower: Array,
    upper: Array,
    epsilon: float = 0.0,
    tol: float = 1e-3,
    max_steps: int = 10**6,
) -> Solution:
    """Maximise y·β − ε·Σ|βᵢ| − ½·βᵀKβ subject to Σβᵢ = 0 and lower ≤ β ≤ upper."""
    beta, g, diagonal = np.zeros(len(y)), y.astype(np.float64), np.zeros(len(y))
    steps, size, hard = 0, np.abs(y).max(), (upper - lower).min() == np.inf
    while True:
        above, below = all_slopes(beta, lower, upper, epsilon)
        rise, fall = g + above, g + below
        violation = rise.max() - fall.min()
        rounding = PRECISION * (4 * size + np.abs(beta) @ diagonal)  # the error in g = y − Kβ
        if hard and not PRECISION * np.abs(beta).sum() * (diagonal.max() or 1) <= 1e-4 * size:
            raise UnboundedDual
        if not violation < np.inf:
            raise ValueError(OVERFLOW)
        if violation <= max(tol, rounding) or steps >= max_steps:
            trouble = _trouble(violation, rounding, tol, steps)
            return Solution(beta, intercept(rise, fall), steps, trouble)

        rows = working_set(rise, fall)
        whole = len(rows) == len(y)
        square, new, residual = K.square(rows), beta[rows], g[rows]
        if not np.isfinite(square).all():
            raise ValueError(OVERFLOW)
        diagonal[rows] = np.abs(square.diagonal())
        low, high = lower[rows], upper[rows]
        # While other rows are still far out, a rough answer for these is enough.
        goal = max(tol / 2, rounding / 2, 0.0 if whole else violation / 10)
        steps += max(1, improve(square, residual, new, low, high, epsilon, goal, max_steps - steps))
        if whole:
            g = y - square @ new
        else:
            moved = new != beta[rows]
            free = is_free(new, low, high)
            g -= K.combine(rows[moved], (new - beta[rows])[moved], keep=free[moved])
        beta[rows] = new


def _trouble(violation: float, rounding: float, tol: float, steps: int) -> str:
    if violation > max(tol, rounding):
        return f"after {steps:,} steps the KKT conditions are still violated by {violation:.2g}"
    if rounding > tol:
        return f"rounding errors in the sums of kernel values reach {rounding:.2g}, more than tol"
    return ""
