"""The compiled loops that put a column's rows in order.

An entry of a sorted column is one integer: the value's rank above, the row's number below. Equal
values share a rank and keep the order of their rows. A gap's rank is n, so gaps come last.
"""

import math

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array

RANK_SHIFT = 32
ROW_MASK = 2**RANK_SHIFT - 1
UNRANKED = -1  # in place of a column's first rank; it falls with each row that is sorted alone
FEW = 24  # so few entries are quicker to sort by insertion


@part
def is_constant(entries: Array) -> bool:
    """Whether sorted entries all have one value."""
    return entries[0] >> RANK_SHIFT == entries[-1] >> RANK_SHIFT


@part
def sort_by_digit(source: Array, target: Array, shift: int, base: int, tally: Array) -> None:
    """One pass of a radix sort. The base is a power of two."""
    for digit in range(base + 1):
        tally[digit] = 0
    for entry in source:
        tally[np.uint64((entry >> shift & base - 1) + 1)] += 1
    for digit in range(base):
        tally[digit + 1] += tally[digit]
    for entry in source:
        place = np.uint64(entry >> shift & base - 1)
        target[np.uint64(tally[place])] = entry
        tally[place] += 1


@compiled
def sort_entries(rows: Array, ranks: Array, entries: Array, spare: Array) -> None:
    """Write these rows' entries in order, given every row's rank. `entries` may be `rows`."""
    rest, n_rest, ones, zeros = spare[1], 0, 0, 0
    for p in range(len(rows)):  # the least value, often a sparse column's 0, needs no sorting
        row = rows[p] & ROW_MASK
        entries[np.uint64(p - n_rest)] = rest[np.uint64(n_rest)] = row
        n_rest += ranks[row] > 0
    tail = entries[len(rows) - n_rest :]
    for p in range(n_rest):
        entry, at = np.int64(ranks[np.uint64(rest[p])]) << RANK_SHIFT | rest[p], p
        while n_rest <= FEW and at > 0 and tail[at - 1] > entry:
            tail[at] = tail[at - 1]
            at -= 1
        tail[at], ones, zeros = entry, ones | entry, zeros | ~entry
    unsorted = (ones & zeros) >> RANK_SHIFT if n_rest > FEW else 0  # the bits in which ranks differ
    shift = 0
    while unsorted >> shift:
        if unsorted >> shift & 1:
            bits = 8 if n_rest > 100 and unsorted >> shift > 15 else 4
            sort_by_digit(tail, rest, RANK_SHIFT + shift, 1 << bits, spare[2])
            for p in range(n_rest):
                tail[p] = rest[p]
            shift += bits - 1
        shift += 1


@compiled
def rank_column(x: Array, ranks: Array, entries: Array, spare: Array) -> None:
    """Turn `entries`, which arrive as row numbers, into sorted entries, and fill in their ranks.

    Rows are sorted by the cell of a fine grid that their values fall in. Where different values
    share a cell, those rows are sorted again, on a grid of their own.
    """
    present = gaps = 0
    for row in entries:
        if x[row & ROW_MASK] == x[row & ROW_MASK]:
            entries[np.uint64(present)] = row
            present += 1
        else:
            spare[1, gaps], ranks[row] = row, len(x)
            gaps += 1
    for p in range(gaps):
        entries[present + p] = len(x) << RANK_SHIFT | spare[1, p]
    start = rank = 0
    while start < present:
        low = high = x[entries[np.uint64(start)] & ROW_MASK]
        stop, last_of_cell = start + 1, entries[np.uint64(start)] | ROW_MASK
        while stop < present and entries[np.uint64(stop)] | ROW_MASK == last_of_cell:
            value = x[entries[np.uint64(stop)] & ROW_MASK]
            low, high = value if value < low else low, value if value > high else high
            stop += 1
        run = entries[start:stop]
        if low == high:
            for p in range(len(run)):
                row = run[p] & ROW_MASK
                run[p], ranks[row] = rank << RANK_SHIFT | row, rank
            start, rank = stop, rank + 1
            continue
        shrink = 0.25 if high / 4 - low / 4 > 1e300 else 1.0  # or the width would overflow
        width = shrink * high - shrink * low
        width /= math.frexp(width)[0]  # a power of two, so that whole numbers differ in few bits
        cells = 2.0**16 if FEW < len(run) < 4000 else 2.0**24
        for entry in run:
            row = entry & ROW_MASK
            ranks[row] = (shrink * x[row] - shrink * low) / width * cells
        sort_entries(run, ranks, run, spare)


@compiled
def keep_weighted_rows(sorted_columns: Array, columns: Array, w: Array, order: Array) -> None:
    """Copy the sorted columns without the rows of weight zero, such as those out of the bag."""
    for j in columns:
        kept = np.uint64(0)
        for p in range(sorted_columns.shape[1]):
            order[j, kept] = entry = sorted_columns[j, p]
            kept += np.uint64(w[entry & ROW_MASK] > 0)
