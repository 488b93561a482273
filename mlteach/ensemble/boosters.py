"""The estimators of gradient boosting and of second-order (Newton) boosting."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from mlteach._types import Array, Seed
from mlteach._validation import as_generator, check_fitted, check_number
from mlteach.ensemble.additive import boost, gradient_tree, subsample_weights
from mlteach.ensemble.additive_estimators import (
    AdditiveClassifier,
    AdditiveRegressor,
    AdditiveTrees,
)
from mlteach.ensemble.losses import LogLoss, SquaredError
from mlteach.ensemble.newton import newton_tree, route_like_xgboost
from mlteach.tree._parameters import cart_rules, limit, share_of
from mlteach.tree.engine import ANY_GAIN, NEWTON, SQUARED_ERROR, Rules
from mlteach.tree.growth import grow_tree, sort_columns
from mlteach.tree.structure import Tree, shares


@dataclass(eq=False, repr=False, kw_only=True)
class Subsampled(AdditiveTrees):
    n_estimators: int = 100
    subsample: float = 1.0
    random_state: Seed = None

    def _boost(self, X: Array, y: Array, F: Array, w: Array, rng: Any, fit_tree: Any) -> Iterator:
        check_number("n_estimators", self.n_estimators, 1, integer=True)
        check_number("subsample", self.subsample, 0, 1, exclusive=True)

        def choose_rows(g: Array, h: Array) -> Array:
            return subsample_weights(w, self.subsample, rng)

        rounds = boost(X, y, F, self._loss, self.learning_rate, choose_rows, fit_tree)
        return islice(rounds, self.n_estimators)


@dataclass(eq=False, repr=False, kw_only=True)
class BaseGradientBoosting(Subsampled):
    learning_rate: float = 0.1
    max_depth: int | None = 3
    max_leaf_nodes: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = None

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        rules, rng = cart_rules(self, SQUARED_ERROR, *X.shape), as_generator(self.random_state)
        grow, loss = partial(grow_tree, sort_columns(X), rules=rules, rng=rng), self._loss
        F, scores = self._start(y, w), []
        for trees, in_bag in self._boost(X, y, F, w, rng, partial(gradient_tree, grow, loss, X, y)):
            scores.append(loss.mean(y, F, in_bag))
            yield trees
        doubled = type(loss) in (SquaredError, LogLoss)  # scikit-learn reports MSE and deviance
        self.train_score_ = np.array(scores) * (2 if doubled else 1)
        self.n_estimators_, self.max_features_ = self.n_estimators, rules.max_features


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoostingRegressor(AdditiveRegressor, BaseGradientBoosting):
    """Add `n_estimators` trees, each shrunk by `learning_rate`; `staged_predict` replays them.

    `loss` is "squared_error", "absolute_error" or a `losses.Loss`. Each tree sees a `subsample` of
    the rows, drawn by `random_state`. `max_depth`, `max_leaf_nodes`, `min_samples_split`,
    `min_samples_leaf` and `max_features` are as in `DecisionTreeRegressor`.

    Fitted: `init_score_` (F₀), `estimators_` (a row of `n_trees_per_iteration_` unshrunk trees for
    each round), `train_score_`, `feature_importances_`, `n_estimators_` and `max_features_`.
    """

    loss: Any = "squared_error"


@dataclass(eq=False, repr=False, kw_only=True)
class GradientBoostingClassifier(AdditiveClassifier, BaseGradientBoosting):
    """Boosted trees whose `loss` is "log_loss" or, for two classes, "exponential" or your own.

    `n_estimators`, `learning_rate`, `subsample`, `random_state`, `max_depth`, `max_leaf_nodes`,
    `min_samples_split`, `min_samples_leaf` and `max_features` are as in the regressor.

    Fitted: `classes_`, `n_classes_`, `init_score_`, `estimators_`, `n_trees_per_iteration_`,
    `train_score_`, `feature_importances_`, `n_estimators_` and `max_features_`.
    """

    loss: Any = "log_loss"


@dataclass(eq=False, repr=False, kw_only=True)
class BaseNewtonBoosting(Subsampled):
    learning_rate: float = 0.3
    max_depth: int | None = 6
    reg_lambda: float = 1.0
    gamma: float = 0.0
    min_child_weight: float = 1.0
    colsample_bytree: float = 1.0
    colsample_bynode: float = 1.0

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        for name in ("reg_lambda", "gamma", "min_child_weight"):
            check_number(name, getattr(self, name), 0)
        d, complete, rng = X.shape[1], np.isfinite(X.max(axis=0)), as_generator(self.random_state)
        per_tree = share_of("colsample_bytree", self.colsample_bytree, d)
        per_node = share_of("colsample_bynode", self.colsample_bynode, per_tree)
        rules = Rules(
            NEWTON,
            max_depth=limit("max_depth", self.max_depth, 1),
            max_features=per_node,
            shuffle=per_node < per_tree,
            min_weight=float(self.min_child_weight),
            min_gain=ANY_GAIN,
            reg_lambda=float(self.reg_lambda),
        )
        table = sort_columns(X, falling=True)  # as in xgboost, the higher of equal cuts wins
        # Twice h bounds the softmax's whole Hessian, so that all c trees may step at once.
        factor = 2 if self._loss.n_columns > 1 else 1

        def grow(y: Array, w: Array) -> Tree:
            columns = np.sort(rng.permutation(d)[:per_tree]) if per_tree < d else slice(None)
            tree = grow_tree(table.only(columns), y, w, rules, rng)
            tree.nodes["feature"], tree.n_features = np.arange(d)[columns][tree.nodes["feature"]], d
            return route_like_xgboost(tree, complete)

        def fit_tree(F: Array, g: Array, h: Array, w: Array) -> Tree:
            return newton_tree(grow, g, factor * h, w, self.gamma)

        return (trees for trees, _ in self._boost(X, y, self._start(y, w), w, rng, fit_tree))

    @property
    def feature_importances_(self) -> Array:
        """In proportion to the mean gain of each column's splits, as in xgboost."""
        check_fitted(self)
        trees = [member.tree_ for member in self.estimators_.flat]
        used = np.concatenate([tree.feature[~tree.is_leaf] for tree in trees])
        gains = np.sum([tree.total_gains() for tree in trees], axis=0)
        return shares(gains / np.maximum(np.bincount(used, minlength=len(gains)), 1))


class NewtonBoostingRegressor(AdditiveRegressor, BaseNewtonBoosting):
    """Squared error, plus `gamma` for each leaf and ½·`reg_lambda` times each squared leaf weight.

    It adds `n_estimators` trees of `max_depth`, each shrunk by `learning_rate`, whose leaves have
    an H of at least `min_child_weight`. `random_state` draws a `subsample` of the rows for each
    round, and the shares `colsample_bytree` and `colsample_bynode` of the columns. It predicts as
    `XGBRegressor(tree_method="exact")` does with twice this γ, since xgboost's gain has no ½.

    Fitted: `init_score_` (F₀), `estimators_` (a row of `n_trees_per_iteration_` unshrunk trees for
    each round) and `feature_importances_`.
    """


class NewtonBoostingClassifier(AdditiveClassifier, BaseNewtonBoosting):
    """Log loss with the penalties `gamma` and `reg_lambda`; it follows `XGBClassifier`.

    `n_estimators`, `learning_rate`, `max_depth`, `min_child_weight`, `subsample`,
    `colsample_bytree`, `colsample_bynode` and `random_state` are as in `NewtonBoostingRegressor`.

    Fitted: `classes_`, `n_classes_`, `init_score_`, `estimators_`, `n_trees_per_iteration_` and
    `feature_importances_`.
    """
