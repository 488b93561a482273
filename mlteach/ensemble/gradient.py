"""Friedman's gradient boosting: fit a tree to the negative gradient, then search in each leaf."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from mlteach._types import Array, Seed
from mlteach._validation import as_generator, check_number
from mlteach.ensemble.additive import (
    AdditiveClassifier,
    AdditiveRegressor,
    AdditiveTrees,
    boost,
    subsample_weights,
)
from mlteach.ensemble.losses import LogLoss, SquaredError
from mlteach.tree._parameters import cart_rules
from mlteach.tree.cart import DecisionTreeRegressor
from mlteach.tree.engine import SQUARED_ERROR
from mlteach.tree.growth import SEEDS, SortedTable
from mlteach.tree.structure import LEAF, Tree


class BaseGradientBoosting(AdditiveTrees):
    n_estimators: int
    subsample: float
    ccp_alpha: float

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        check_number("n_estimators", self.n_estimators, 1, integer=True)
        check_number("subsample", self.subsample, 0, 1, exclusive=True)
        table, rules = SortedTable(X), cart_rules(self, SQUARED_ERROR, *X.shape)
        rng, loss = as_generator(self.random_state), self._loss
        shuffled = self.random_state is not None or rules.max_features < X.shape[1]
        cart, in_bag = DecisionTreeRegressor(ccp_alpha=self.ccp_alpha), w.copy()

        def learner(F: Array, g: Array, h: Array) -> Iterator[tuple[Tree, Array]]:
            in_bag[:] = subsample_weights(w, self.subsample, rng)
            for k in range(F.shape[1]):
                seed = int(rng.integers(*SEEDS)) if shuffled else 0
                tree = cart._grow(table, -g[:, k], in_bag, rules, 1, seed).tree_
                leaf = tree.apply(X)
                steps = loss.line_search(
                    leaf, tree.node_count, y, F[:, k], g[:, k], h[:, k], in_bag
                )
                np.copyto(tree.values[:, 0], steps, where=tree.children_left == LEAF)
                yield tree, leaf

        F, scores = self._start(y, w), []
        for trees in islice(boost(y, F, loss, learner, self.learning_rate), self.n_estimators):
            scores.append(loss.mean(y, F, in_bag))
            yield trees
        doubled = type(loss) in (SquaredError, LogLoss)  # scikit-learn reports MSE and deviance
        self.train_score_ = np.array(scores) * (2 if doubled else 1)
        self.n_estimators_, self.max_features_ = self.n_estimators, rules.max_features


class GradientBoostingRegressor(AdditiveRegressor, BaseGradientBoosting):
    """Boosted trees for "squared_error" or "absolute_error"; `staged_predict` replays them."""

    def __init__(
        self,
        *,
        loss: str = "squared_error",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        random_state: Seed = None,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        ccp_alpha: float = 0.0,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.random_state = random_state
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.ccp_alpha = ccp_alpha


class GradientBoostingClassifier(AdditiveClassifier, BaseGradientBoosting):
    """Boosted trees for "log_loss" or, with two classes, "exponential" loss."""

    def __init__(
        self,
        *,
        loss: str = "log_loss",
        learning_rate: float = 0.1,
        n_estimators: int = 100,
        subsample: float = 1.0,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_depth: int | None = 3,
        min_impurity_decrease: float = 0.0,
        random_state: Seed = None,
        max_features: float | str | None = None,
        max_leaf_nodes: int | None = None,
        ccp_alpha: float = 0.0,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.subsample = subsample
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_depth = max_depth
        self.min_impurity_decrease = min_impurity_decrease
        self.random_state = random_state
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.ccp_alpha = ccp_alpha
