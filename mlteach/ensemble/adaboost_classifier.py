"""The AdaBoost estimator."""

from collections import deque
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import islice
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from mlteach._estimator import BaseEstimator
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    as_column,
    as_generator,
    check_features,
    check_fitted,
    check_number,
    encode_labels,
)
from mlteach.ensemble.adaboost import adaboost, count_votes, reweight
from mlteach.ensemble.additive_estimators import StagedClassifier
from mlteach.ensemble.members import Trainer, predicted_classes
from mlteach.metrics import accuracy_score
from mlteach.tree._parameters import tree_weights
from mlteach.tree.cart import DecisionTreeClassifier, first_best
from mlteach.tree.structure import shares


@dataclass(eq=False, repr=False)
class AdaBoostClassifier(StagedClassifier, BaseEstimator):
    """A weighted vote of up to `n_estimators` copies of an `estimator`, by default a stump.

    `learning_rate` multiplies each vote α, and `random_state` seeds the learners. With two
    classes and votes f = ±1, `decision_function` is 2·Σαf / Σα.

    Fitted: `estimator_`, `estimators_`, `estimator_errors_`, `estimator_weights_` (2α),
    `feature_importances_`, `classes_`, `n_classes_`, `n_features_in_` and `feature_names_in_`.
    """

    estimator: Any = None
    _: KW_ONLY
    n_estimators: int = 50
    learning_rate: float = 1.0
    random_state: Seed = None

    def _template(self) -> Any:
        return DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_number("n_estimators", self.n_estimators, 1, integer=True)
        check_number("learning_rate", self.learning_rate, 0, 1e6, exclusive=True)
        weak = self.estimator_ = self._template()
        if not (has_fit_parameter(weak, "sample_weight") and is_classifier(weak)):
            raise ValueError(f"AdaBoost needs a classifier that takes sample_weight, not {weak}.")
        X = check_features(self, X, reset=True, allow_nan=True)
        self.classes_, y = encode_labels(y, len(X))
        self.n_classes_, w = len(self.classes_), tree_weights(sample_weight, len(X))
        train = Trainer(weak, X, y, self.classes_, X.shape[1], self.random_state is not None)
        steps = adaboost(train, w, self.learning_rate, as_generator(self.random_state))
        rounds = list(islice(steps, self.n_estimators))
        if not rounds:
            raise ValueError("The first learner is no better than chance: use a stronger one.")
        members, errors, alphas = zip(*rounds, strict=True)
        unused = self.n_estimators - len(rounds)
        self.estimators_ = list(members)
        self.estimator_errors_ = np.append(errors, np.ones(unused))
        self.estimator_weights_ = 2 * np.append(alphas, np.zeros(unused))
        return self

    def staged_sample_weights(
        self, X: Data, y: Data, sample_weight: Data = None
    ) -> Iterator[Array]:
        """Given the training data again, the row weights that each round's learner saw."""
        X = check_features(self, X, reset=False, allow_nan=True)
        w, y = shares(tree_weights(sample_weight, len(X))), as_column(y, len(X))
        for member, weight in zip(self.estimators_, self.estimator_weights_, strict=False):
            yield w
            w = reweight(
                w, self.classes_[predicted_classes(member, X, self.classes_)] != y, weight / 2
            )

    def _stages(self, X: Data) -> Iterator[Array]:
        X = check_features(self, X, reset=False, allow_nan=True)
        alphas = self.estimator_weights_[: len(self.estimators_)]
        return count_votes(self.estimators_, alphas, X, self.classes_)

    def _scores(self, X: Data) -> Array:
        return deque(self._stages(X), maxlen=1)[0]

    def _margins(self, votes: Array) -> Array:
        """A vote counts 1 for its class and -1/(c - 1) for each other; this is the mean."""
        c = self.n_classes_
        return (c * votes / votes[0].sum() - 1) / max(c - 1, 1)

    def _decision(self, votes: Array) -> Array:
        margins = self._margins(votes)
        return margins[:, 1] - margins[:, 0] if self.n_classes_ == 2 else margins

    def _probabilities(self, votes: Array) -> Array:
        return softmax(self._margins(votes) / max(self.n_classes_ - 1, 1), axis=1)

    def _label(self, votes: Array) -> Array:
        return self.classes_[first_best(votes)]

    def staged_score(self, X: Data, y: Data, sample_weight: Data = None) -> Iterator[float]:
        for predicted in self.staged_predict(X):
            yield accuracy_score(y, predicted, sample_weight=sample_weight)

    @property
    def feature_importances_(self) -> Array:
        """The learners' importances, averaged by their votes."""
        check_fitted(self)
        each = [member.feature_importances_ for member in self.estimators_]
        return np.average(each, axis=0, weights=self.estimator_weights_[: len(each)])

    _allows_gaps = property(lambda self: get_tags(self._template()).input_tags.allow_nan)
