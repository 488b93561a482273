"""XGBoost's method: trees grown on the loss's second-order expansion, with penalties γ and λ."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from mlteach._types import Array, Seed
from mlteach._validation import as_generator, check_fitted, check_number
from mlteach.ensemble.additive import (
    AdditiveClassifier,
    AdditiveRegressor,
    AdditiveTrees,
    boost,
    subsample_weights,
)
from mlteach.tree._parameters import limit, share_of
from mlteach.tree.engine import NEWTON, Rules
from mlteach.tree.growth import SEEDS, SortedTable, grow_tree
from mlteach.tree.structure import LEAF, Tree, shares


def prune_weak_splits(tree: Tree, gamma: float) -> Tree:
    """From the bottom up, undo each split that gains less than γ, unless one below it stays."""
    stays, parent = tree.gain >= gamma, tree.parents()
    for t in range(tree.node_count - 1, 0, -1):
        stays[parent[t]] |= stays[t]
    return tree.collapse(~stays)


def close_open_cuts(tree: Tree, X: Array, leaf: Array, used: Array) -> None:
    """Put each cut between present and missing where xgboost does: at x + |x|, for the largest x.

    No training row changes sides, but a new value far beyond them all now goes with the gaps.
    """
    for t in (tree.threshold == np.inf).nonzero()[0]:
        went_left = (t < leaf) & (leaf < tree.children_right[t])  # nodes are numbered depth first
        x = float(X[went_left & used, tree.feature[t]].max())
        tree.threshold[t] = x + abs(x)


def newton_tree(
    table: SortedTable,
    g: Array,
    h: Array,
    w: Array,
    rules: Rules,
    gamma: float,
    seed: int,
    columns: Array,
) -> Tree:
    """Σ(g·f + ½h·f²) is, but for a constant, the squared error of f from -g/h with weights ½h."""
    tree = grow_tree(table, -g / h, w * h, rules, seed=seed, columns=columns)
    return prune_weak_splits(tree, gamma) if gamma else tree


class BaseNewtonBoosting(AdditiveTrees):
    def __init__(
        self,
        *,
        n_estimators: int = 100,
        learning_rate: float = 0.3,
        max_depth: int | None = 6,
        reg_lambda: float = 1.0,
        gamma: float = 0.0,
        min_child_weight: float = 1.0,
        subsample: float = 1.0,
        colsample_bytree: float = 1.0,
        colsample_bynode: float = 1.0,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.reg_lambda = reg_lambda
        self.gamma = gamma
        self.min_child_weight = min_child_weight
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.colsample_bynode = colsample_bynode
        self.random_state = random_state

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        check_number("n_estimators", self.n_estimators, 1, integer=True)
        check_number("subsample", self.subsample, 0, 1, exclusive=True)
        for name in ("reg_lambda", "gamma", "min_child_weight"):
            check_number(name, getattr(self, name), 0)
        d, table, rng = X.shape[1], SortedTable(X), as_generator(self.random_state)
        n_columns = share_of("colsample_bytree", self.colsample_bytree, d)
        rules = Rules(
            NEWTON,
            max_depth=limit("max_depth", self.max_depth, 1),
            max_features=share_of("colsample_bynode", self.colsample_bynode, n_columns),
            min_weight=float(self.min_child_weight),
            reg_lambda=float(self.reg_lambda),
        )

        def learner(F: Array, g: Array, h: Array) -> Iterator[tuple[Tree, Array]]:
            if F.shape[1] > 1:
                # This bounds the softmax's whole Hessian, so that all c trees may step at once.
                h = 2 * h
            for k in range(F.shape[1]):
                in_bag = subsample_weights(w, self.subsample, rng)
                columns = np.sort(rng.permutation(d)[:n_columns]) if n_columns < d else np.arange(d)
                seed = int(rng.integers(*SEEDS)) if rules.max_features < n_columns else 0
                tree = newton_tree(
                    table, g[:, k], h[:, k], in_bag, rules, self.gamma, seed, columns
                )
                leaf = tree.apply(X)
                if (tree.threshold == np.inf).any():
                    close_open_cuts(tree, X, leaf, in_bag > 0)
                    leaf = leaf if in_bag.all() else tree.apply(X)
                yield tree, leaf

        rounds = boost(y, self._start(y, w), self._loss, learner, self.learning_rate)
        return islice(rounds, self.n_estimators)

    @property
    def feature_importances_(self) -> Array:
        """In proportion to the mean gain of each column's splits, as in xgboost."""
        check_fitted(self)
        nodes = np.concatenate([member.tree_.nodes for member in self.estimators_.flat])
        splits, d = nodes[nodes["left"] != LEAF], self.n_features_in_
        gains = np.bincount(splits["feature"], splits["gain"], d)
        return shares(gains / np.maximum(np.bincount(splits["feature"], minlength=d), 1))


class NewtonBoostingRegressor(AdditiveRegressor, BaseNewtonBoosting):
    """Squared error, plus γ for each leaf and ½λ times each squared leaf weight.

    It predicts as `XGBRegressor(tree_method="exact")` does with twice this `gamma`, since xgboost
    leaves the ½ out of its gain. Each split learns which way missing values go. A row of weight
    zero is dropped here, whereas xgboost still lets it move a threshold.
    """


class NewtonBoostingClassifier(AdditiveClassifier, BaseNewtonBoosting):
    """Log loss, with the penalties of `NewtonBoostingRegressor`; it follows `XGBClassifier`."""
