"""Objectives and optimality conditions: they certify a solution without trusting its solver.

K is the kernel matrix of the training rows. For classification y = ±1 and α ≥ 0; for regression
β = α − α*. Every primal value is at least every dual value, and they meet only at the optimum.
"""

import numpy as np

from mlteach._lists import takes_lists
from mlteach._types import Array


@takes_lists
def margin_width(alpha: Array, y: Array, K: Array) -> float:
    """2 / ‖w‖, where w = Σ αᵢyᵢφ(xᵢ)."""
    return float(2 / np.sqrt((alpha * y) @ K @ (alpha * y)))


@takes_lists
def slack(y: Array, f: Array) -> Array:
    """The hinge loss ξᵢ = max(0, 1 − yᵢfᵢ): how far each row falls short of its margin."""
    return np.maximum(0, 1 - y * f)


@takes_lists
def primal_objective(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    """½‖w‖² + C·Σξᵢ. A hard margin (C = ∞) has no ξ: `kkt_violations` tests its constraints."""
    beta = alpha * y
    penalty = 0 if np.isinf(C) else C * slack(y, K @ beta + b).sum()
    return float(beta @ K @ beta / 2 + penalty)


@takes_lists
def dual_objective(alpha: Array, y: Array, K: Array) -> float:
    """Σαᵢ − ½·ΣΣ αᵢαⱼyᵢyⱼKᵢⱼ."""
    return float(alpha.sum() - (alpha * y) @ K @ (alpha * y) / 2)


@takes_lists
def duality_gap(alpha: Array, b: float, y: Array, K: Array, C: float) -> float:
    """Primal minus dual: a bound on how far either is from the optimum."""
    return primal_objective(alpha, b, y, K, C) - dual_objective(alpha, y, K)


@takes_lists
def kkt_violations(alpha: Array, b: float, y: Array, K: Array, C: float) -> Array:
    """How far each row is from: αᵢ < C ⇒ yᵢfᵢ ≥ 1, and αᵢ > 0 ⇒ yᵢfᵢ ≤ 1."""
    excess = y * (K @ (alpha * y) + b) - 1
    too_close = np.where(alpha < C, np.maximum(-excess, 0), 0)
    too_far = np.where(alpha > 0, np.maximum(excess, 0), 0)
    return too_close + too_far


@takes_lists
def tube_slack(y: Array, f: Array, epsilon: float) -> Array:
    """The ε-insensitive loss max(0, |yᵢ − fᵢ| − ε): how far each row lies outside the tube."""
    return np.maximum(0, np.abs(y - f) - epsilon)


@takes_lists
def svr_primal_objective(
    beta: Array, b: float, y: Array, K: Array, C: float, epsilon: float
) -> float:
    """½‖w‖² + C·Σ(ξᵢ + ξᵢ*). With C = ∞ there is no ξ."""
    penalty = 0 if np.isinf(C) else C * tube_slack(y, K @ beta + b, epsilon).sum()
    return float(beta @ K @ beta / 2 + penalty)


@takes_lists
def svr_dual_objective(beta: Array, y: Array, K: Array, epsilon: float) -> float:
    """y·β − ε·Σ|βᵢ| − ½·βᵀKβ."""
    return float(y @ beta - epsilon * np.abs(beta).sum() - beta @ K @ beta / 2)


@takes_lists
def svr_duality_gap(beta: Array, b: float, y: Array, K: Array, C: float, epsilon: float) -> float:
    """Primal minus dual, for regression."""
    return svr_primal_objective(beta, b, y, K, C, epsilon) - svr_dual_objective(beta, y, K, epsilon)


@takes_lists
def svr_kkt_violations(
    beta: Array, b: float, y: Array, K: Array, C: float, epsilon: float
) -> Array:
    """How far each row is from its place: in the tube (βᵢ = 0), on it, or outside (|βᵢ| = C)."""
    residual = y - (K @ beta + b)
    highest = np.where(beta >= C, np.inf, np.where(beta >= 0, epsilon, -epsilon))
    lowest = np.where(beta <= -C, -np.inf, np.where(beta <= 0, -epsilon, epsilon))
    return np.abs(residual - np.clip(residual, lowest, highest))
