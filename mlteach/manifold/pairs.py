"""The one sum over all pairs of points that every stress gradient needs."""

import numpy as np

from mlteach._compiled import compiled
from mlteach._types import Array


def push(D: Array, Z: Array) -> Array:
    """B(Z)·Z, whose row i is Σⱼ Dᵢⱼ (zᵢ − zⱼ)/‖zᵢ − zⱼ‖, for a symmetric D.

    Each point j pushes i straight away from itself with strength Dᵢⱼ, unless the two coincide.
    """
    D, axes = np.require(D, float, ["C", "W"]), np.array(np.transpose(Z), float, order="C")
    if axes.ndim != 2 or D.shape != (axes.shape[1],) * 2:
        raise ValueError(f"D must be n × n and Z n × k, but they are {D.shape} and {axes.T.shape}.")
    total = np.zeros(axes.shape)
    _add_pushes(D, axes, total, np.empty(len(D)))
    return total.T


# Each inner loop runs along a row of memory, so that the processor takes several j at once.
@compiled(fastmath={"reassoc", "nsz"})
def _add_pushes(D: Array, axes: Array, total: Array, ratio: Array) -> None:
    for i in range(len(D)):
        for j in range(i):
            ratio[j] = 0.0
        for axis in range(len(axes)):
            z, here = axes[axis], axes[axis, i]
            for j in range(i):
                ratio[j] += (here - z[j]) * (here - z[j])
        for j in range(i):
            ratio[j] = D[i, j] / np.sqrt(ratio[j] if ratio[j] > 0 else np.inf)
        for axis in range(len(axes)):
            z, here, received, on_i = axes[axis], axes[axis, i], total[axis], 0.0
            for j in range(i):
                force = ratio[j] * (here - z[j])
                on_i += force
                received[j] -= force
            received[i] += on_i
