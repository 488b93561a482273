"""Replace each value by the number of its bin, and bundle columns that are rarely busy together."""

from typing import NamedTuple

import numpy as np

from mlteach._types import Array

BUNDLES_TRIED = 100  # for each column, so that bundling takes time in proportion to the table


def bin_edges(x: Array, w: Array, max_bins: int) -> Array:
    """Thresholds that share the weight of sorted values x among at most `max_bins` bins."""
    x = np.asarray(x, dtype=float)
    ends = np.flatnonzero(x[:-1] < x[1:])  # a bin may end only where the value changes
    if len(ends) >= max_bins:
        mass = np.cumsum(w)
        quantiles = np.arange(1, max_bins) / max_bins * mass[-1] * (1 - 1e-12)
        reached = mass[ends].searchsorted(quantiles)  # the first end at or after each quantile
        ends = ends[np.unique(reached.clip(max=len(ends) - 1))]  # each once, and none too far
    low, high = x[ends], x[ends + 1]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def bin_column(x: Array, w: Array, max_bins: int) -> tuple[Array, Array]:
    """Each row's bin, and each bin's upper edge. The last bin holds the missing values."""
    order, known = np.argsort(x), np.count_nonzero(~np.isnan(x))  # NumPy sorts NaN last
    x, w, bins = np.take(x, order), np.take(w, order), np.empty_like(order)
    edges = np.append(bin_edges(x[:known], w[:known], max_bins), [np.inf, np.nan])
    bins[order] = edges.searchsorted(x)
    return bins, edges


def exclusive_bundles(busy: Array, max_conflicts: int = 0) -> list[list[int]]:
    """EFB: group the columns, busiest first, so that few rows are busy in two of a group.

    busy[j, i] says that row i is away from column j's commonest bin.
    """
    busy = np.asarray(busy, dtype=bool)
    bundles: list[list[int]] = []
    taken, conflicts = np.zeros_like(busy), [0] * len(busy)  # each bundle's busy rows, and clashes
    for j in np.argsort(-np.count_nonzero(busy, axis=1), kind="stable").tolist():
        for b in range(max(0, len(bundles) - BUNDLES_TRIED), len(bundles) + 1):
            clashes = int(np.count_nonzero(taken[b] & busy[j]))
            if conflicts[b] + clashes <= max_conflicts:  # at worst, it fits in a new, empty bundle
                break
        if b == len(bundles):
            bundles.append([])
        bundles[b].append(j)
        taken[b] |= busy[j]
        conflicts[b] += clashes
    return bundles


class BinnedTable(NamedTuple):
    """All the columns' bins lie end to end in one histogram; a slot is a place in it."""

    bins: Array  # bins[j, i] is row i's bin in column j
    slots: Array  # slots[i, b] is the one slot that row i adds to for bundle b
    starts: Array  # column j has the slots from starts[j] up to starts[j + 1]
    edges: Array  # the upper edge of each slot
    x: Array  # the slot's own number, as a value to cut at; infinity for a bin of gaps
    implied: Array  # for a bundled column, its commonest bin, which is not counted; otherwise -1


def bin_table(
    X: Array, w: Array, max_bins: int, max_conflicts: int | None
) -> tuple[BinnedTable, list[list[int]]]:
    """The binned table and its bundles. With max_conflicts=None, each column stays alone."""
    n, d = X.shape
    columns, edges = zip(*(bin_column(x, w, max_bins) for x in X.T.copy()), strict=True)
    bins, starts = np.array(columns, dtype=np.uint8), np.cumsum([0, *map(len, edges)])
    commonest = np.array([np.bincount(column).argmax() for column in bins], dtype=np.uint8)
    busy = bins != commonest[:, None]
    bundles = [[j] for j in range(d)]
    if max_conflicts is not None:
        # Two columns with more than n busy rows between them must clash, so most need no trial.
        counts = np.count_nonzero(busy, axis=1)
        alone = counts + counts.min() > n + max_conflicts
        rest = np.flatnonzero(~alone)
        found = [rest[bundle].tolist() for bundle in exclusive_bundles(busy[rest], max_conflicts)]
        bundles = sorted(found + [[j] for j in range(d) if alone[j]])
    slots, implied = np.empty((len(bundles), n), dtype=np.uint32), np.full(d, -1)
    for slot, (first, *others) in zip(slots, bundles, strict=True):
        slot[:] = bins[first].astype(int) + starts[first]
        for j in others:
            implied[first], implied[j] = commonest[first], commonest[j]
            rows = busy[j].nonzero()[0]
            clash = busy[first, rows]
            bins[j, rows[clash]] = commonest[j]  # the earlier column keeps the row
            rows = rows[~clash]
            slot[rows], busy[first, rows] = starts[j] + bins[j, rows], True
    upper = np.concatenate(edges)
    x = np.where(np.isnan(upper), np.inf, np.arange(len(upper)))
    return BinnedTable(bins, slots.T.copy(), starts, upper, x, implied), bundles
