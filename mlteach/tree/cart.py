"""The CART estimators: binary trees for classification and regression."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Bunch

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
from mlteach.tree._parameters import cart_rules, tree_target, tree_weights, weigh_classes
from mlteach.tree.engine import ENTROPY, GINI, SQUARED_ERROR, TIE, Rules
from mlteach.tree.growth import SortedTable, grow_tree, sort_columns
from mlteach.tree.pruning import prune, pruning_path
from mlteach.tree.structure import Tree, shares


def first_best(scores: Array) -> Array:
    """Each row's highest column. Of columns that only rounding tells apart, the first."""
    top = np.maximum.reduce(np.ascontiguousarray(scores.T))
    return (scores >= (top - TIE * np.abs(top))[:, None]).argmax(axis=1)


def own_impurity(criterion: Callable[[Array], float], counts: Array) -> float:
    """Call a user's criterion on a copy of the counts, which rounding may have left below zero."""
    impurity = criterion(np.maximum(counts, 0.0))
    if np.ndim(impurity) or impurity is None or not np.isfinite(impurity):
        raise ValueError(
            f"The criterion gave {impurity} for the class counts {counts.tolist()}, "
            "but it must give one finite number, even if a count is zero."
        )
    return float(impurity)


@dataclass(eq=False, repr=False, kw_only=True)
class BaseDecisionTree(BaseEstimator):
    """What the two kinds of CART share. Ensembles call `_rules` once and `_grow` for each tree."""

    _allows_gaps = True

    criterion: Any
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    max_features: float | str | None = None
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    ccp_alpha: float = 0.0
    random_state: Seed = None

    def _rules(self, n: int, d: int) -> Rules:
        check_number("min_impurity_decrease", self.min_impurity_decrease, 0)
        check_number("min_weight_fraction_leaf", self.min_weight_fraction_leaf, 0, 0.5)
        check_number("ccp_alpha", self.ccp_alpha, 0)
        names = {"squared_error": SQUARED_ERROR}
        if isinstance(self, ClassifierMixin):
            if callable(self.criterion):
                return cart_rules(self, partial(own_impurity, self.criterion), n, d)
            names = {"gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY}
        check_choice("criterion", self.criterion, names)
        return cart_rules(self, names[self.criterion], n, d)

    def _fit(self, X: Array, y: Array, w: Array, c: int) -> Self:
        rules = self._rules(*X.shape)
        return self._grow(sort_columns(X), y, w, rules, as_generator(self.random_state), c)

    def _grow(
        self, table: SortedTable, y: Array, w: Array, rules: Rules, rng: np.random.Generator, c: int
    ) -> Self:
        if self.min_impurity_decrease or self.min_weight_fraction_leaf:
            total = float(w.sum() * (1 - TIE))  # a limit that is met exactly must survive rounding
            rules = rules._replace(
                min_gain=total * float(self.min_impurity_decrease),
                min_weight=total * float(self.min_weight_fraction_leaf),
            )
        tree, self.max_features_ = grow_tree(table, y, w, rules, rng, c), rules.max_features
        return self._hold(prune(tree, self.ccp_alpha) if self.ccp_alpha else tree)

    def _hold(self, tree: Tree) -> Self:
        self.tree_, self.n_features_in_, self.n_outputs_ = tree, tree.n_features, 1
        return self

    def apply(self, X: Data) -> Array:
        """The number of the leaf that each row reaches."""
        X = check_features(self, X, reset=False, allow_nan=True)
        return self.tree_.apply(X)

    def get_depth(self) -> int:
        check_fitted(self)
        return self.tree_.max_depth

    def get_n_leaves(self) -> int:
        check_fitted(self)
        return self.tree_.n_leaves

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the fall in impurity."""
        check_fitted(self)
        return shares(self.tree_.total_gains())

    def cost_complexity_pruning_path(self, X: Data, y: Data, sample_weight: Data = None) -> Bunch:
        """`ccp_alphas`, at which the full tree shrinks, and `impurities`, R(T) at each."""
        full = clone(self).set_params(ccp_alpha=0.0).fit(X, y, sample_weight)
        alphas, risks = pruning_path(full.tree_)
        return Bunch(ccp_alphas=alphas, impurities=risks)


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeClassifier(ClassifierMixin, BaseDecisionTree):
    """Split on whatever lowers the impurity most; a leaf predicts its commonest class.

    `criterion` is "gini", "entropy", or a function from a node's class counts to its impurity. With
    a function the grower runs uncompiled, and is some hundred times slower. `class_weight` is
    "balanced" or a weight for each label. As in `DecisionTreeRegressor`, growth is limited by
    `max_depth`, `max_leaf_nodes`, `min_samples_split`, `min_samples_leaf`,
    `min_weight_fraction_leaf`, `min_impurity_decrease` and `max_features`; `ccp_alpha` prunes; and
    `random_state` orders the columns.

    Fitted: `tree_`, `classes_`, `n_classes_`, `feature_importances_`, `max_features_`,
    `n_outputs_`, `n_features_in_` and `feature_names_in_`.
    """

    criterion: str | Callable[[Array], float] = "gini"
    class_weight: dict[Any, float] | str | None = None

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X = check_features(self, X, reset=True, allow_nan=True, any_order=True)
        self.classes_, y = encode_labels(y, len(X))
        self.n_classes_ = len(self.classes_)
        w = weigh_classes(self.class_weight, self.classes_, y, tree_weights(sample_weight, len(X)))
        return self._fit(X, y, w, self.n_classes_)

    def predict_proba(self, X: Data) -> Array:
        leaves = self.apply(X)
        return self.tree_.values.take(leaves, axis=0)

    def predict(self, X: Data) -> Array:
        best = first_best(self.predict_proba(X))
        return self.classes_[best]


@dataclass(eq=False, repr=False, kw_only=True)
class DecisionTreeRegressor(RegressorMixin, BaseDecisionTree):
    """Split on whatever lowers the squared error (the one `criterion`) most; predict a leaf's mean.

    A node above `max_depth` with `min_samples_split` rows is split, if that leaves each child
    `min_samples_leaf` rows (both may be fractions of all the rows) and `min_weight_fraction_leaf`
    of the weight, and lowers the tree's impurity by `min_impurity_decrease`. The best waiting split
    is made first, so raising `max_leaf_nodes` by one adds one split to the same tree. Each node
    tries `max_features` random columns: a number, a fraction, "sqrt", "log2", or None for all. Of
    equally good columns the first wins, unless `random_state` is set. `ccp_alpha` is the penalty
    for a leaf in cost-complexity pruning.

    Fitted: `tree_`, `feature_importances_`, `max_features_`, `n_outputs_`, `n_features_in_` and
    `feature_names_in_`.
    """

    criterion: str = "squared_error"

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        X = check_features(self, X, reset=True, allow_nan=True, any_order=True)
        return self._fit(X, tree_target(y, len(X)), tree_weights(sample_weight, len(X)), 0)

    def predict(self, X: Data) -> Array:
        leaves = self.apply(X)
        return self.tree_.values[leaves, 0]
