"""Replace each value by the number of its bin, and bundle columns that are rarely busy together."""

from typing import NamedTuple

import numpy as np

from mlteach._tables import by_columns
from mlteach._types import Array
from mlteach.tree.growth import rows_in_order

BUNDLES_TRIED = 100  # for each column, so that bundling takes time in proportion to the table


def bin_edges(x: Array, w: Array, max_bins: int) -> Array:
    """Thresholds that share the weight of sorted values x among at most `max_bins` bins."""
    ends = np.flatnonzero(x[:-1] < x[1:])  # a bin may end only where the value changes
    if len(ends) >= max_bins:
        mass = w.cumsum()
        quantiles = np.arange(1, max_bins) / max_bins * mass[-1] * (1 - 1e-12)
        ends = ends[np.unique(mass[ends].searchsorted(quantiles).clip(max=len(ends) - 1))]
    low, high = x[ends], x[ends + 1]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def bin_column(x: Array, w: Array, max_bins: int) -> tuple[Array, Array]:
    """Each row's bin, and each bin's upper edge. The last bin holds the missing values."""
    order = rows_in_order(x)[: np.count_nonzero(x == x)]
    values = x[order]
    edges = np.append(bin_edges(values, w[order], max_bins), np.inf)
    sizes = values.searchsorted(edges, side="right")
    sizes[1:] -= sizes[:-1].copy()
    bins = np.full(len(x), len(edges), dtype=np.uint8)
    bins[order] = np.arange(len(edges), dtype=np.uint8).repeat(sizes)
    return bins, np.append(edges, np.nan)


def exclusive_bundles(busy: Array, max_conflicts: int = 0) -> list[list[int]]:
    """EFB: group the columns, busiest first, so that few rows are busy in two of a group.

    busy[j, i] says that row i is away from column j's commonest bin.
    """
    bundles: list[list[int]] = []
    taken: list[int] = []  # each bundle's busy rows, as the bits of an integer
    conflicts: list[int] = []
    for j in np.argsort(-np.count_nonzero(busy, axis=1), kind="stable").tolist():
        rows = int.from_bytes(np.packbits(busy[j]).tobytes())
        for b in range(max(0, len(bundles) - BUNDLES_TRIED), len(bundles)):
            clashes = conflicts[b] + (taken[b] & rows).bit_count()
            if clashes <= max_conflicts:
                bundles[b].append(j)
                taken[b], conflicts[b] = taken[b] | rows, clashes
                break
        else:
            bundles.append([j])
            taken.append(rows)
            conflicts.append(0)
    return bundles


class BinnedTable(NamedTuple):
    """All the columns' bins lie end to end in one histogram; a slot is a place in it."""

    bins: Array  # bins[j, i] is row i's bin in column j
    slots: Array  # slots[i, b] is the one slot that row i adds to for bundle b
    starts: Array  # column j has the slots from starts[j] up to starts[j + 1]
    edges: Array  # the upper edge of each slot
    implied: Array  # for a bundled column, its commonest bin, which is not counted; otherwise -1


def bin_table(
    X: Array, w: Array, max_bins: int, max_conflicts: int | None
) -> tuple[BinnedTable, list[list[int]]]:
    """The binned table and its bundles. With max_conflicts=None, each column stays alone."""
    n, d = X.shape
    columns, edges = zip(*(bin_column(x, w, max_bins) for x in by_columns(X).T), strict=True)
    bins, starts = np.array(columns), np.cumsum([0, *map(len, edges)])
    commonest = np.array([np.bincount(column).argmax() for column in bins], dtype=np.uint8)
    busy = bins != commonest[:, None]
    bundles = [[j] for j in range(d)]
    if max_conflicts is not None:
        bundles = sorted(exclusive_bundles(busy, max_conflicts))
    slots, implied = np.empty((len(bundles), n), dtype=np.uint32), np.full(d, -1)
    for slot, (first, *others) in zip(slots, bundles, strict=True):
        slot[:] = starts[first] + bins[first]
        for j in others:
            implied[first], implied[j] = commonest[first], commonest[j]
            rows = busy[j].nonzero()[0]
            clash = busy[first, rows]
            bins[j, rows[clash]] = commonest[j]  # the earlier column keeps the row
            rows = rows[~clash]
            slot[rows], busy[first, rows] = starts[j] + bins[j, rows], True
    return BinnedTable(bins, slots.T.copy(), starts, np.concatenate(edges), implied), bundles
