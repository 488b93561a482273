"""The bagging estimators, and what forests share with them."""

import os
from dataclasses import KW_ONLY, dataclass
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import get_tags

from mlteach._estimator import BaseEstimator, ClassifierMixin, RegressorMixin
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    as_generator,
    check_choice,
    check_features,
    check_fitted,
    check_number,
    encode_labels,
)
from mlteach.ensemble.bagging import average, bag, bootstrap_rows, out_of_bag_averages
from mlteach.ensemble.members import SEEDS, Trainer, with_numbered_classes
from mlteach.metrics import r2_score
from mlteach.tree._parameters import (
    count_features,
    share_of,
    tree_target,
    tree_weights,
    weigh_classes,
)
from mlteach.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor, first_best

MAX_DRAWS = 10**8


def count_threads(n_jobs: int | None) -> int:
    if n_jobs is None:
        return 1
    check_number("n_jobs", n_jobs, integer=True)
    if n_jobs == 0:
        raise ValueError("n_jobs=0, but it must be a number of threads, or -1 for all cores.")
    return n_jobs if n_jobs > 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)


@dataclass(eq=False, repr=False, kw_only=True)
class Bag(BaseEstimator):
    """What bagging and forests share. Member b is a function of `_seeds[b]` alone."""

    max_samples: float | None = None
    bootstrap: bool = True
    oob_score: bool = False
    n_jobs: int | None = None
    random_state: Seed = None

    def _template(self) -> Any:
        raise NotImplementedError

    def _columns_per_member(self, d: int) -> int:
        return d

    def _plan_samples(self, w: Array) -> None:
        """Row weights become the chances of being drawn, so their units do not matter."""
        self._n_rows, self._chances = len(w), None if (w == w[0]).all() else w / w.sum()
        n_used, size = int(np.count_nonzero(w)), self.max_samples
        if size is None:
            size = len(w) if self.bootstrap else n_used
        elif not isinstance(size, Integral):
            size = share_of("max_samples", size, n_used)
        check_number("max_samples", size, 1, MAX_DRAWS if self.bootstrap else n_used)
        self._n_draws = int(size)

    def _sample(self, seed: Seed) -> Array:
        n, rng = self._n_rows, as_generator(seed)
        if self.bootstrap:
            return bootstrap_rows(n, self._n_draws, rng, self._chances)
        return rng.choice(n, self._n_draws, replace=False, p=self._chances)

    def _draw(self, w: Array, rng: np.random.Generator) -> Array:
        if not self.bootstrap and self._n_draws == np.count_nonzero(w):
            return w  # every member takes every row
        return np.bincount(self._sample(rng), minlength=len(w)).astype(float)

    def _fit(self, X: Array, y: Array, w: Array, classes: Array) -> Self:
        check_number("n_estimators", self.n_estimators, 1, integer=True)
        for name in ("bootstrap", "oob_score"):
            check_choice(name, getattr(self, name), [True, False])
        if self.oob_score and not self.bootstrap:
            raise ValueError("An out-of-bag score needs bootstrap=True.")
        self.estimator_, self.n_outputs_ = self._template(), 1
        if is_classifier(self.estimator_) != is_classifier(self):
            raise ValueError(f"{type(self).__name__} cannot average a {self.estimator_}.")
        self._plan_samples(w)
        self._seeds = list(
            as_generator(self.random_state).integers(*SEEDS, size=int(self.n_estimators))
        )
        template, k = (
            with_numbered_classes(self.estimator_, classes),
            self._columns_per_member(X.shape[1]),
        )
        train = Trainer(template, X, y, np.arange(len(classes)), k, shuffle=True)
        self._members = bag(train, partial(self._draw, w), self._seeds, count_threads(self.n_jobs))
        self.estimators_ = [member.model for member in self._members]
        for name in ("oob_score_", "oob_prediction_", "oob_decision_function_"):
            self.__dict__.pop(name, None)  # left by an earlier fit
        return self

    def _out_of_bag_averages(self, X: Array, w: Array) -> tuple[Array, Array]:
        """Each row's out-of-bag average, and which rows can be scored by it."""
        averages = out_of_bag_averages(self._members, map(self._sample, self._seeds), X)
        scored = ~np.isnan(averages[:, 0]) & (w > 0)
        if not scored.any():
            raise ValueError("No row is out-of-bag for any member: raise n_estimators.")
        return averages, scored

    def _average(self, X: Data) -> Array:
        X = check_features(self, X, reset=False, allow_nan=True)
        return average(self._members, X)

    @property
    def estimators_samples_(self) -> list[Array]:
        """The rows that each member was fitted to, with repeats."""
        check_fitted(self)
        return [self._sample(seed) for seed in self._seeds]

    _allows_gaps = property(lambda self: get_tags(self._template()).input_tags.allow_nan)


class ClassifierBag(ClassifierMixin, Bag):
    class_weight: dict[Any, float] | str | None = None

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X = check_features(self, X, reset=True, allow_nan=True)
        self.classes_, y = encode_labels(y, len(X))
        self.n_classes_, w = len(self.classes_), tree_weights(sample_weight, len(X))
        w = weigh_classes(self.class_weight, self.classes_, y, w, by_weight=True)
        self._fit(X, y, w, self.classes_)
        if self.oob_score:
            self.oob_decision_function_, scored = self._out_of_bag_averages(X, w)
            self.oob_score_ = float(
                np.mean(first_best(self.oob_decision_function_[scored]) == y[scored])
            )
        return self

    def predict_proba(self, X: Data) -> Array:
        return self._average(X)

    def predict(self, X: Data) -> Array:
        best = first_best(self._average(X))
        return self.classes_[best]


class RegressorBag(RegressorMixin, Bag):
    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X = check_features(self, X, reset=True, allow_nan=True)
        y, w = tree_target(y, len(X)), tree_weights(sample_weight, len(X))
        self._fit(X, y, w, np.array([]))
        if self.oob_score:
            averages, scored = self._out_of_bag_averages(X, w)
            self.oob_prediction_ = averages[:, 0]
            self.oob_score_ = r2_score(y[scored], self.oob_prediction_[scored])
        return self

    def predict(self, X: Data) -> Array:
        return self._average(X)[:, 0]


@dataclass(eq=False, repr=False)
class BaseBagging(Bag):
    estimator: Any = None
    n_estimators: int = 10
    _: KW_ONLY
    max_features: float = 1.0

    def _template(self) -> Any:
        tree = (
            DecisionTreeClassifier if isinstance(self, ClassifierMixin) else DecisionTreeRegressor
        )
        return tree() if self.estimator is None else self.estimator

    def _columns_per_member(self, d: int) -> int:
        check_number("max_features", self.max_features, 0, d, exclusive=True)
        return count_features(self.max_features, d)

    @property
    def estimators_features_(self) -> list[Array]:
        """The columns that each member was given."""
        check_fitted(self)
        return [np.arange(self.n_features_in_)[member.columns] for member in self._members]


class BaggingClassifier(ClassifierBag, BaseBagging):
    """Average the probabilities (or votes) of `n_estimators` copies of any classifier.

    `estimator`, `max_samples`, `max_features`, `bootstrap`, `oob_score`, `n_jobs` and
    `random_state` are as in `BaggingRegressor`. The members see the classes as 0, 1, 2, ….

    Fitted: `estimator_`, `estimators_`, `estimators_samples_`, `estimators_features_`, `classes_`,
    `n_classes_`, `oob_score_` (an accuracy), `oob_decision_function_`, `n_outputs_`,
    `n_features_in_` and `feature_names_in_`.
    """


class BaggingRegressor(RegressorBag, BaseBagging):
    """Average `n_estimators` copies of an `estimator`, by default a full tree.

    Each gets `max_samples` rows, drawn with replacement if `bootstrap`, and `max_features` columns
    (each a number or a fraction). `oob_score` scores each row by the members that never saw it.
    `random_state` seeds the draws, and `n_jobs` threads give the same model as one.

    Fitted: `estimator_`, `estimators_`, `estimators_samples_`, `estimators_features_`, `oob_score_`
    (an R²), `oob_prediction_`, `n_outputs_`, `n_features_in_` and `feature_names_in_`.
    """
