"""The exponential, on which RBF kernels and softmax would otherwise spend most of their time.

On most processors NumPy calls the C library once for each float64. This is as accurate, to within
two units in the last place, and a few times quicker.
"""

import numpy as np

from mlteach._compiled import compiled
from mlteach._types import Array

_STEPS = 32  # table entries for each unit of x
_LOWEST = -746.0  # below this, eˣ rounds to zero
_TABLE = np.exp(-np.arange(1 - _LOWEST * _STEPS) / _STEPS)


@compiled(fastmath={"contract"})
def _exp_in_place(X: Array, of_rows: Array, of_columns: Array) -> None:
    for i in range(len(X)):
        x, of_row = X[i], of_rows[i]
        for j in range(len(x)):
            value = x[j] - of_row - of_columns[j]
            value = value if value > _LOWEST else _LOWEST
            value = value if value < 0 else 0.0
            k = np.int32(0.5 - value * _STEPS)
            r = value + k / _STEPS  # |r| ≤ 1/64, so a short Taylor series is enough
            tail = 1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720)))
            near = _TABLE[np.uint32(k)]
            x[j] = near + near * (r * (1 + r * (1 / 2 + r * tail)))


def exp_of_difference(X: Array, a: Array, b: Array) -> Array:
    """exp(Xᵢⱼ − aᵢ − bⱼ), overwriting X. An exponent that rounding has left above 0 counts as 0."""
    X = np.ascontiguousarray(X)
    _exp_in_place(X, a, b)
    return X
