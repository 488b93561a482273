"""Fill a gap from the most similar rows that have the value."""

from typing import Any, Self

import numpy as np

from mlteach._compiled import compiled
from mlteach._types import Array, Data
from mlteach._validation import check_choice, check_number
from mlteach.impute._base import Imputer
from mlteach.preprocessing.columns import centre_columns


@compiled(allocates=True)
def nan_euclidean(x: Array, columns: Array) -> Array:
    """√(d/s · Σ(xⱼ − vⱼ)²) from x to each row v, over the s columns that both have.

    `columns` is the table transposed. Rows that share no column are infinitely far apart.
    """
    d, n = columns.shape
    total, shared = np.zeros(n), np.zeros(n)
    for j in range(d):
        x_j, column = x[j], columns[j]
        if not np.isnan(x_j):
            for i in range(n):
                difference = x_j - column[i]
                both = not np.isnan(difference)
                total[i] += difference * difference if both else 0.0
                shared[i] += 1.0 if both else 0.0
    for i in range(n):
        total[i] = np.sqrt(d * total[i] / shared[i]) if shared[i] > 0 else np.inf
    return total


@compiled(allocates=True)
def nearest_donors(distances: Array, column: Array, nearest: Array, values: Array) -> None:
    """Keep, nearest first, the distances and values of the closest rows that have this column.

    `nearest` arrives filled with infinity, one place for each donor. The earlier row wins a tie.
    """
    last = len(nearest) - 1
    furthest = np.inf
    for i in range(len(column)):
        if distances[i] < furthest and not np.isnan(column[i]):
            place = last
            while place > 0 and nearest[place - 1] > distances[i]:
                nearest[place], values[place] = nearest[place - 1], values[place - 1]
                place -= 1
            nearest[place], values[place] = distances[i], column[i]
            furthest = nearest[last]


def donor_weights(distances: Array, weights: str) -> Array:
    """1, or 1/distance, for each gap's donors. Donors at distance 0 share all of the latter."""
    found = np.isfinite(distances)
    if weights == "uniform":
        return found.astype(float)
    relative = (distances == 0).astype(float)
    return np.divide(distances[:, :1], distances, out=relative, where=found & (distances > 0))


def knn_impute(X: Array, donors: Array, k: int, weights: str, fallback: Array) -> Array:
    """X with each gap set to the weighted mean of k donors, or to fallback[j] if it has none."""
    filled = X.copy()
    columns = donors.T.copy()
    block = max(1, 2**20 // (k * X.shape[1]))
    for start in range(0, len(X), block):
        part = filled[start : start + block]
        rows, features = np.nonzero(np.isnan(part))
        nearest, values = np.full((len(rows), k), np.inf), np.zeros((len(rows), k))
        current = -1
        for gap, (i, j) in enumerate(zip(rows.tolist(), features.tolist(), strict=True)):
            if i != current:
                current, distances = i, nan_euclidean(part[i], columns)
            nearest_donors(distances, columns[j], nearest[gap], values[gap])
        w = donor_weights(nearest, weights)
        part[rows, features] = np.divide(
            np.vecdot(w, values), w.sum(axis=1), out=fallback[features], where=w.any(axis=1)
        )
    return filled


class KNNImputer(Imputer):
    """Fill each gap with the mean of its `n_neighbors` nearest donors among the rows of fit.

    Distances add up the columns as they stand, so scale them first; the scalers keep gaps.
    """

    def __init__(
        self,
        *,
        missing_values: Any = np.nan,
        n_neighbors: int = 5,
        weights: str = "uniform",
        metric: str = "nan_euclidean",
        add_indicator: bool = False,
        keep_empty_features: bool = False,
    ) -> None:
        self.missing_values = missing_values
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric
        self.add_indicator = add_indicator
        self.keep_empty_features = keep_empty_features

    def fit(self, X: Data, y: Data = None) -> Self:
        check_number("n_neighbors", self.n_neighbors, 1, integer=True)
        check_choice("weights", self.weights, ("uniform", "distance"))
        check_choice("metric", self.metric, ("nan_euclidean",))
        X = self._numbers(X, reset=True)
        gaps = np.isnan(X)
        self._record_gaps(gaps)
        # A power of two changes no digit, and this one keeps squares within range.
        self._unit = np.ldexp(0.5, np.frexp(np.abs(X[~gaps]).max(initial=0))[1])
        self._donors = X / self._unit
        self._means = centre_columns(self._donors)[0]
        return self

    def transform(self, X: Data) -> Array:
        X = self._numbers(X, reset=False)
        gaps, k = np.isnan(X), min(self.n_neighbors, len(self._donors))
        filled = knn_impute(X / self._unit, self._donors, k, self.weights, self._means)
        filled[:, self._empty] = 0
        return self._finish(np.where(gaps | self._empty, filled * self._unit, X), gaps)
