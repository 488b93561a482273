"""How a table lies in memory, and how to centre it without losing digits."""

import numpy as np

from mlteach._types import Array, Data

SMALL = 20_000  # with fewer cells, a second pass costs less than asking whether it is needed
NARROW = 16  # NumPy is slow along rows shorter than this


def contiguous(X: Data) -> Array:
    """X as float64 in one run of memory, by rows or by columns, whichever needs no copy."""
    X = np.asarray(X, dtype=np.float64)
    return X if X.flags.forc else X.copy(order="K")


def by_columns(X: Array) -> Array:
    """X stored column by column, copied a few rows at a time so that they stay in the cache."""
    X = np.asarray(X)
    if X.flags.f_contiguous:
        return X
    copy, step = np.empty_like(X, order="F"), max(128, 2**13 // X.shape[1])
    for start in range(0, len(X), step):
        copy[start : start + step] = X[start : start + step]
    return copy


def in_long_runs(X: Array) -> Array:
    """X, stored by columns if its rows are short."""
    return by_columns(X) if X.shape[1] < NARROW else X


def centre(X: Array, w: Array | None = None, *, columns: bool = False) -> tuple[Array, Array]:
    """X less its column means, and the means. A constant column becomes exactly zero.

    w weights the rows. `columns` asks for the result to be stored column by column.
    """
    table = contiguous(X)
    table = by_columns(table) if columns else in_long_runs(table)
    spare = None if np.may_share_memory(table, X) else table
    origin = np.zeros(table.shape[1])
    if w is not None or table.size < SMALL or _far_from_zero(table):  # measure from a row first
        origin = table[0 if w is None else w.argmax()].copy()
        table = spare = np.subtract(table, origin, out=spare)
    mean = np.ones(len(table)) @ table / len(table) if w is None else w @ table / w.sum()
    return np.subtract(table, mean, out=spare), origin + mean


def _far_from_zero(X: Array) -> bool:
    """Whether some column, such as timestamps or a constant, is large beside its spread.

    One whose sum could overflow counts too.
    """
    sample = X[:: len(X) // 16 + 1]
    return bool((np.abs(sample[0]) / 1000 > np.minimum(np.ptp(sample, axis=0), 1e290)).any())
