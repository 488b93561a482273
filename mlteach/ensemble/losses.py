"""The losses that boosting descends, as functions of the raw scores F.

F has one column, except with more than two classes, where it has one for each class.
"""

import numpy as np

from mlteach._lists import takes_lists
from mlteach._types import Array
from mlteach.linear_model.logistic import sigmoid, softmax

FLOOR = 1e-16  # keeps a probability's logarithm, and a step divided by its curvature, finite


def weighted_median(values: Array, w: Array) -> float:
    """The constant with the least Σw·|value - constant|: of several, the middle one."""
    order = np.argsort(values)
    mass = w[order].cumsum()
    low, high = mass.searchsorted(mass[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12]))
    return float(values[order[low]] + values[order[high]]) / 2


def newton_steps(leaf: Array, g: Array, h: Array, n_nodes: int) -> Array:
    """One step of Newton's method in each leaf: -Σg / Σh."""
    G, H = np.bincount(leaf, g, n_nodes), np.bincount(leaf, h, n_nodes)
    return np.divide(-G, H, out=np.zeros(n_nodes), where=H > 0)


def check_derivatives(g: Array, h: Array, F: Array) -> None:
    if not np.shape(g) == np.shape(h) == F.shape:
        raise ValueError(
            f"The loss gave g and h of shapes {np.shape(g)} and {np.shape(h)}, but each must have "
            f"the shape of F, {F.shape}. F is a column, so write y[:, None] beside it."
        )
    if not h.min() > 0:
        raise ValueError(
            f"The loss gave h = {h.min():g}, but a step divides by h, so it must be above 0. "
            "For a loss with no curvature, use h = 1."
        )


class Loss:
    """For a loss of your own, write `start`, `value` and `derivatives`, and pass it as `loss`.

    One for two classes extends `LogLoss`.
    """

    n_columns = 1

    def start(self, y: Array, w: Array) -> Array:
        """F₀, the best constant."""
        raise NotImplementedError

    def value(self, y: Array, F: Array) -> Array:
        """Each row's loss."""
        raise NotImplementedError

    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        """g = ∂L/∂F and h = ∂²L/∂F², each shaped like F."""
        raise NotImplementedError

    def line_search(
        self, leaf: Array, n_nodes: int, y: Array, F: Array, g: Array, h: Array, w: Array
    ) -> Array:
        """The step for each leaf of a tree, given one column of F, g and h."""
        return newton_steps(leaf, w * g, w * h, n_nodes)

    def mean(self, y: Array, F: Array, w: Array) -> float:
        return float(self.value(y, F) @ w / w.sum())


class SquaredError(Loss):
    """½(y - F)², whose negative gradient is the residual."""

    def start(self, y: Array, w: Array) -> Array:
        return np.array([y[0] + (y - y[0]) @ w / w.sum()])

    def value(self, y: Array, F: Array) -> Array:
        return 0.5 * (y - F[:, 0]) ** 2

    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        return F - y[:, None], np.ones_like(F)


class AbsoluteError(Loss):
    """|y - F|. It has no curvature, so h is 1 and each leaf steps to its median residual."""

    def start(self, y: Array, w: Array) -> Array:
        return np.array([weighted_median(y, w)])

    def value(self, y: Array, F: Array) -> Array:
        return np.abs(y - F[:, 0])

    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        return np.where(y[:, None] < F, 1.0, -1.0), np.ones_like(F)

    def line_search(
        self, leaf: Array, n_nodes: int, y: Array, F: Array, g: Array, h: Array, w: Array
    ) -> Array:
        steps = np.zeros(n_nodes)
        for rows in np.split(np.argsort(leaf), np.bincount(leaf).cumsum()[:-1]):
            if w[rows].any():
                steps[leaf[rows[0]]] = weighted_median(y[rows] - F[rows], w[rows])
        return steps


class LogLoss(Loss):
    """log(1 + e^F) - y·F, for y in {0, 1} and log-odds F."""

    def start(self, y: Array, w: Array) -> Array:
        prior = np.maximum(np.bincount(y, w, 2) / w.sum(), FLOOR)
        return np.log(prior[1:] / prior[0])

    def value(self, y: Array, F: Array) -> Array:
        z = F[:, 0]
        return np.maximum(z, 0) - y * z + np.log1p(np.exp(-np.abs(z)))

    @takes_lists
    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        p = sigmoid(F).reshape(len(y), 1)
        return p - y[:, None], np.maximum(p * (1 - p), FLOOR)

    def probabilities(self, F: Array) -> Array:
        return np.hstack([sigmoid(-F), sigmoid(F)])


class ExponentialLoss(LogLoss):
    """e^(-sF) for s = ±1: AdaBoost's loss, whose best F is half the log-odds."""

    def start(self, y: Array, w: Array) -> Array:
        return super().start(y, w) / 2

    def value(self, y: Array, F: Array) -> Array:
        return np.exp((1 - 2 * y) * F[:, 0])

    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        h = np.maximum(self.value(y, F)[:, None], 1e-300)  # it must not round to 0
        return (1 - 2 * y)[:, None] * h, h

    def probabilities(self, F: Array) -> Array:
        return super().probabilities(2 * F)


class SoftmaxLoss(Loss):
    """log Σₖ e^Fₖ - F_y, for c classes."""

    def __init__(self, c: int) -> None:
        self.n_columns = c

    def start(self, y: Array, w: Array) -> Array:
        logs = np.log(np.maximum(np.bincount(y, w, self.n_columns) / w.sum(), FLOOR))
        return logs - logs.mean()

    def value(self, y: Array, F: Array) -> Array:
        F = F - F.max(axis=1, keepdims=True)
        return np.log(np.exp(F).sum(axis=1)) - F[np.arange(len(y)), y]

    def derivatives(self, y: Array, F: Array) -> tuple[Array, Array]:
        g = self.probabilities(F)
        h = np.maximum(g * (1 - g), FLOOR)
        g[np.arange(len(y)), y] -= 1
        return g, h

    def line_search(
        self, leaf: Array, n_nodes: int, y: Array, F: Array, g: Array, h: Array, w: Array
    ) -> Array:
        c = self.n_columns  # c trees step at once, but the scores have only c - 1 free directions
        return (c - 1) / c * newton_steps(leaf, w * g, w * h, n_nodes)

    def probabilities(self, F: Array) -> Array:
        return softmax(F.T).T
