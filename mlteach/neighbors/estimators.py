"""The k-nearest-neighbour classifier and regressor."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from mlteach._estimator import BaseEstimator, ClassifierMixin, RegressorMixin
from mlteach._types import Array, Data
from mlteach._validation import (
    check_choice,
    check_features,
    check_fitted,
    check_number,
    check_target,
    encode_labels,
)
from mlteach.neighbors import knn
from mlteach.neighbors.search import Search

POWER_OF_METRIC = {"euclidean": 2, "manhattan": 1, "cityblock": 1, "chebyshev": np.inf}


@dataclass(eq=False, repr=False)
class _KNeighbors(BaseEstimator):
    n_neighbors: int = 5
    _: KW_ONLY
    weights: str | None = "uniform"
    algorithm: str = "auto"
    p: float = 2
    metric: str = "minkowski"

    def _remember(self, X: Data) -> None:
        check_number("n_neighbors", self.n_neighbors, 1, integer=True)
        check_choice("weights", self.weights, ("uniform", "distance", None))
        check_choice("metric", self.metric, ("minkowski", *POWER_OF_METRIC))
        X = check_features(self, X, reset=True).copy()
        self._search = Search(X, POWER_OF_METRIC.get(self.metric, self.p), self.algorithm)
        self.n_samples_fit_ = len(X)

    def _count(self, n_neighbors: int | None, leave_one_out: bool) -> int:
        check_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_number("n_neighbors", k, 1, integer=True)
        if k > self.n_samples_fit_ - leave_one_out:
            less = ", one of which is left out" if leave_one_out else ""
            raise ValueError(f"n_neighbors={k}, but fit saw only {self.n_samples_fit_} rows{less}.")
        return int(k)

    def kneighbors(
        self, X: Data = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """Distances to, and positions of, the nearest training rows, nearest first.

        With X=None the queries are the training rows, and none counts as its own neighbour.
        """
        k = self._count(n_neighbors, X is None)
        if X is None:
            distances, indices = self._search.nearest_others(k)
        else:
            distances, indices = self._search.nearest(check_features(self, X, reset=False), k)
        return (distances, indices) if return_distance else indices

    def _neighborhoods(self, X: Data) -> Iterator[tuple[Array, Array]]:
        """Neighbours' positions and weights, for one block of queries after another."""
        k = self._count(None, X is None)
        if X is None:
            found: Iterable[tuple[Array, Array]] = [self._search.nearest_others(k)]
        else:
            X, step = check_features(self, X, reset=False), 2**16 // k + 1
            found = (self._search.nearest(X[i : i + step], k) for i in range(0, len(X), step))
        for distances, indices in found:
            yield indices, knn.neighbor_weights(distances, self.weights)


class KNeighborsClassifier(ClassifierMixin, _KNeighbors):
    """The class with most weight among the k nearest rows; a tie goes to the first class.

    n_neighbors is k. weights is "uniform" or "distance" (its inverse). metric is "minkowski", with
    the power p, "euclidean", "manhattan" or "chebyshev". algorithm ("auto", "kd_tree" or "brute")
    changes only the speed. predict(None) predicts each training row from the others.
    After fit, n_samples_fit_ counts the stored rows, and classes_ lists the labels.
    """

    def fit(self, X: Data, y: Data) -> Self:
        self._remember(X)
        self.classes_, self._labels = encode_labels(y, self.n_samples_fit_)
        return self

    def predict_proba(self, X: Data) -> Array:
        found = self._neighborhoods(X)
        return np.concatenate([knn.vote(self._labels[i], w, len(self.classes_)) for i, w in found])

    def predict(self, X: Data) -> Array:
        shares = self.predict_proba(X).round(12)  # so that rounding error decides no tie
        return self.classes_[shares.argmax(axis=1)]


class KNeighborsRegressor(RegressorMixin, _KNeighbors):
    """The weighted average of the targets of the k nearest rows.

    n_neighbors is k. weights is "uniform" or "distance" (its inverse). metric is "minkowski", with
    the power p, "euclidean", "manhattan" or "chebyshev". algorithm ("auto", "kd_tree" or "brute")
    changes only the speed. predict(None) predicts each training row from the others.
    After fit, n_samples_fit_ counts the stored rows.
    """

    def fit(self, X: Data, y: Data) -> Self:
        self._remember(X)
        self._y = check_target(y, self.n_samples_fit_).copy()
        return self

    def predict(self, X: Data) -> Array:
        found = self._neighborhoods(X)
        return np.concatenate([knn.weighted_average(self._y[i], w) for i, w in found])
