"""C4.5's choice of split (Quinlan, 1993; release 8, as in Weka's J48): numbers and gaps too."""

import numpy as np

from mlteach._lists import takes_lists
from mlteach._types import Array
from mlteach.tree.criteria import information_gain, split_information
from mlteach.tree.multiway.growth import MARGIN, Rows, Split, Table, branch_table, first_highest


def gain_with_gaps(table: Array, missing: float) -> Array:
    """The gain among the rows whose value is known, times their share of the weight."""
    known = np.sum(table, axis=(-2, -1))
    return known / (known + missing) * information_gain(table)


def gain_ratio_with_gaps(gain: float, table: Array, missing: float) -> float:
    """Gain over split information, in which the gaps count as one more branch."""
    sizes = np.append(np.sum(table, axis=1), missing)
    return float(gain / split_information(sizes[:, None]))


def cut_tables(x: Array, y: Array, w: Array, c: int, min_weight: float) -> tuple[Array, Array]:
    """For rows sorted by x: the rows after which a cut is allowed, and each cut's 2 × c table."""
    weights = np.zeros((len(x), c))
    weights[np.arange(len(x)), y] = w
    left, size = weights.cumsum(axis=0), np.cumsum(w)
    least = max(min_weight, min(0.1 * size[-1] / c, 25)) - MARGIN
    lighter_side = np.minimum(size, size[-1] - size)[:-1]
    cuts = np.flatnonzero(np.less(x[:-1], x[1:]) & (lighter_side >= least))
    return cuts, np.stack([left[cuts], left[-1] - left[cuts]], axis=1)


@takes_lists
def numeric_split(
    j: int, x: Array, y: Array, w: Array, c: int, missing: float, min_weight: float
) -> Split | None:
    """The cut of highest gain, less the log₂(cuts) bits that say which cut it is."""
    order = x.argsort()
    cuts, tables = cut_tables(x[order], y[order], w[order], c, min_weight)
    if len(cuts) == 0:
        return None
    gains = gain_with_gaps(tables, missing)
    best = first_highest(gains)
    gain = float(gains[best] - np.log2(len(cuts)) / (w.sum() + missing))
    if gain <= MARGIN:
        return None
    low, high = x[order[cuts[best] : cuts[best] + 2]]  # the values on each side of the cut
    return Split(j, 2, gain, midway(low, high), gain_ratio_with_gaps(gain, tables[best], missing))


def midway(low: float, high: float) -> float:
    """Rounding must neither lose a value that lies at the midpoint nor reach the higher value."""
    middle = low / 2 + high / 2 + 2 * np.spacing(max(abs(low), abs(high)))
    return min(middle, np.nextafter(high, low))


@takes_lists
def nominal_split(j: int, table: Array, missing: float, min_weight: float) -> Split | None:
    """A branch for each level, if at least two of them are heavy enough."""
    if np.count_nonzero(table.sum(axis=1) >= min_weight - MARGIN) < 2:
        return None
    gain = float(gain_with_gaps(table, missing))
    return Split(j, len(table), gain, None, gain_ratio_with_gaps(gain, table, missing))


def candidate_splits(table: Table, rows: Rows, min_weight: float) -> list[Split]:
    """The best split on each column that allows one."""
    splits = []
    for j, k in enumerate(table.n_levels):
        x = table.X[rows.ids, j]
        known = ~np.isnan(x)
        x, y, w = x[known], table.y[rows.ids[known]], rows.weight[known]
        if len(x) < 2 * min_weight:
            continue
        missing = rows.weight[~known].sum()
        if k == 0:  # a numeric column has no levels
            splits.append(numeric_split(j, x, y, w, table.c, missing, min_weight))
        else:
            splits.append(nominal_split(j, branch_table(x, y, w, k, table.c), missing, min_weight))
    return [split for split in splits if split is not None]


def c45_split(table: Table, rows: Rows, min_weight: float) -> Split | None:
    """The highest gain ratio among the columns of at least average gain."""
    if rows.weight.sum() < 2 * min_weight - MARGIN:
        return None
    splits = candidate_splits(table, rows, min_weight)
    # A column with nearly a level for each row would lift the average out of the others' reach.
    # So it is left out of the average, unless all the columns are like that.
    ordinary = [k < 0.3 * len(table.y) - MARGIN for k in table.n_levels]
    gains = [split.gain for split in splits if ordinary[split.column] or not any(ordinary)]
    if not gains:
        return None
    splits = [split for split in splits if split.gain >= sum(gains) / len(gains) - 0.001]
    best = splits[first_highest(np.array([split.gain_ratio for split in splits]))]
    return observed_threshold(table, best) if best.gain_ratio > MARGIN else None


def observed_threshold(table: Table, split: Split) -> Split:
    """Lower a threshold from the midpoint to the nearest value anywhere in the training set."""
    if split.threshold is None:
        return split
    x = table.X[:, split.column]
    return split._replace(threshold=float(x[x <= split.threshold].max()))
