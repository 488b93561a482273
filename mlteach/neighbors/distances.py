"""The Minkowski family of distances."""

import numpy as np

from mlteach import _compiled
from mlteach._types import Array, Data
from mlteach._validation import as_matrix, check_memory, check_number

_FAST = {"reassoc", "nsz", "nnan"}  # adding in any order takes several columns at once
compiled = _compiled.compiled(fastmath=_FAST)
part = _compiled.part(fastmath=_FAST, forceinline=True)


@compiled
def distance(a: Array, b: Array, p: float) -> float:
    """(Σⱼ |aⱼ − bⱼ|ᵖ)^(1/p) for two rows a and b."""
    if p < np.inf:
        total = 0.0
        for j in range(len(a)):
            total += _power(abs(a[j] - b[j]), p)
        if 1e-250 < total < 1e250:  # no power has overflowed or vanished
            return _power(total, 1 / p)
    m = 0.0
    for j in range(len(a)):
        m = max(m, abs(a[j] - b[j]))
    if p == np.inf or m == 0 or m == np.inf:
        return m
    total = 0.0
    for j in range(len(a)):
        total += (abs(a[j] - b[j]) / m) ** p
    return m * total ** (1 / p)


@part
def _power(x: float, p: float) -> float:
    """xᵖ. The general routine is twenty times slower than these common cases."""
    if p == 1:
        return x
    if p == 2:
        return x * x
    if p == 0.5:
        return np.sqrt(x)
    if p == 1.5:
        return x * np.sqrt(x)
    if p == 3:
        return x * x * x
    return x if x == 1 else x**p


def minkowski(A: Data, B: Data, p: float = 2) -> Array:
    """The matrix D with D[i, j] = distance(A[i], B[j], p)."""
    A, B = as_tables(A, B, p)
    check_memory(len(A) * len(B), "The matrix of distances")
    D = np.empty((len(A), len(B)))
    _fill(D, A, B, float(p))
    return D


@compiled
def _fill(D: Array, A: Array, B: Array, p: float) -> None:
    for i in range(len(A)):
        for j in range(len(B)):
            D[i, j] = distance(A[i], B[j], p)


def as_tables(A: Data, B: Data, p: float) -> tuple[Array, Array]:
    """A and B as arrays of the one type for which the loops are compiled."""
    check_number("p", p, 0, exclusive=True)
    A, B = (np.require(as_matrix(table), requirements="W") for table in (A, B))
    if A.shape[1] != B.shape[1]:
        raise ValueError(f"One table has {A.shape[1]} columns, but the other has {B.shape[1]}.")
    return A, B
