"""What the estimators of every gradient booster share: targets, losses and predictions."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from mlteach._estimator import BaseEstimator, ClassifierMixin, RegressorMixin
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    check_choice,
    check_features,
    check_fitted,
    check_memory,
    check_number,
    encode_labels,
)
from mlteach.ensemble.additive import add_trees
from mlteach.ensemble.losses import (
    AbsoluteError,
    ExponentialLoss,
    LogLoss,
    Loss,
    SoftmaxLoss,
    SquaredError,
)
from mlteach.tree._parameters import tree_target, tree_weights, weigh_classes
from mlteach.tree.cart import DecisionTreeRegressor, first_best
from mlteach.tree.structure import Stack, Tree, shares


def constant_scores(start: Array, n: int) -> Array:
    """F₀ for n rows, stored column by column because each tree adds to one column."""
    return np.repeat(start[:, None], n, axis=1).T


class AdditiveTrees(BaseEstimator):
    """`init_score_` is F₀. `estimators_[m, k]` is round m's tree for column k of F, unshrunk."""

    _allows_gaps = True

    learning_rate: float
    random_state: Seed
    loss: Any
    _loss: Any

    def _targets(self, y: Data, w: Array) -> tuple[Array, Array]:
        """Choose `_loss`, and return the targets and weights in the form that it takes."""
        raise NotImplementedError

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        raise NotImplementedError

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_number("learning_rate", self.learning_rate, 0, 1e6)
        if isinstance(self.loss, type):
            raise ValueError(f"loss is a class. Pass an object: loss={self.loss.__name__}().")
        X = check_features(self, X, reset=True, allow_nan=True)
        y, w = self._targets(y, tree_weights(sample_weight, len(X)))
        check_memory(len(X) * self._loss.n_columns, "A score for each row and class")
        rounds = list(self._rounds(X, y, w))
        self.n_trees_per_iteration_, self._shrinkage = self._loss.n_columns, self.learning_rate
        self.estimators_ = np.empty((len(rounds), self._loss.n_columns), dtype=object)
        for m, trees in enumerate(rounds):
            self.estimators_[m] = [DecisionTreeRegressor()._hold(tree) for tree in trees]
        self._stack = Stack([tree for trees in rounds for tree in trees], self.learning_rate)
        return self

    def _start(self, y: Array, w: Array) -> Array:
        self.init_score_ = np.array(self._loss.start(y, w), dtype=float, ndmin=1)
        return constant_scores(self.init_score_, len(y))

    def _stages(self, X: Data) -> Iterator[Array]:
        """F after each round: the same array each time, changed in place."""
        X = check_features(self, X, reset=False, allow_nan=True)
        F = constant_scores(self.init_score_, len(X))
        for members in self.estimators_:
            add_trees(F, [member.tree_ for member in members], X, self._shrinkage)
            yield F

    def _scores(self, X: Data) -> Array:
        X = check_features(self, X, reset=False, allow_nan=True)
        return self._stack.add_to(constant_scores(self.init_score_, len(X)), X)

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the gain of all the splits."""
        check_fitted(self)
        return shares(np.sum([m.tree_.total_gains() for m in self.estimators_.flat], axis=0))


class AdditiveRegressor(RegressorMixin, AdditiveTrees):
    loss: Any = "squared_error"

    def _targets(self, y: Data, w: Array) -> tuple[Array, Array]:
        losses = {"squared_error": SquaredError, "absolute_error": AbsoluteError}
        if not isinstance(self.loss, Loss):
            check_choice("loss", self.loss, losses)
        self._loss = self.loss if isinstance(self.loss, Loss) else losses[self.loss]()
        return tree_target(y, len(w)), w

    def predict(self, X: Data) -> Array:
        return self._scores(X)[:, 0]

    def staged_predict(self, X: Data) -> Iterator[Array]:
        return (F[:, 0].copy() for F in self._stages(X))


class StagedClassifier(ClassifierMixin):
    """Predictions from the final `_scores`, or from those of all the `_stages`, round by round."""

    def decision_function(self, X: Data) -> Array:
        return self._decision(self._scores(X))

    def predict(self, X: Data) -> Array:
        return self._label(self._scores(X))

    def predict_proba(self, X: Data) -> Array:
        return self._probabilities(self._scores(X))

    def staged_decision_function(self, X: Data) -> Iterator[Array]:
        return map(self._decision, self._stages(X))

    def staged_predict(self, X: Data) -> Iterator[Array]:
        return map(self._label, self._stages(X))

    def staged_predict_proba(self, X: Data) -> Iterator[Array]:
        return map(self._probabilities, self._stages(X))


class AdditiveClassifier(StagedClassifier, AdditiveTrees):
    loss: Any = "log_loss"
    class_weight: dict[Any, float] | str | None = None

    def _targets(self, y: Data, w: Array) -> tuple[Array, Array]:
        self.classes_, y = encode_labels(y, len(w))
        c = self.n_classes_ = len(self.classes_)
        w = weigh_classes(self.class_weight, self.classes_, y, w)
        if np.count_nonzero(np.bincount(y, w)) < 2:
            raise ValueError("y has only 1 class with any weight, but boosting needs two.")
        if c == 2 and isinstance(self.loss, LogLoss):
            self._loss = self.loss
        elif c == 2:
            check_choice("loss", self.loss, ["log_loss", "exponential"])
            self._loss = LogLoss() if self.loss == "log_loss" else ExponentialLoss()
        else:
            check_choice(f"With {c} classes, loss", self.loss, ["log_loss"])
            self._loss = SoftmaxLoss(c)
        return y, w

    def _decision(self, F: Array) -> Array:
        return (F[:, 0] if F.shape[1] == 1 else F).copy()

    def _label(self, F: Array) -> Array:
        return self.classes_[(F[:, 0] > 0).astype(int) if F.shape[1] == 1 else first_best(F)]

    def _probabilities(self, F: Array) -> Array:
        return self._loss.probabilities(F)
