"""The estimators of histogram boosting, which can stop early."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, islice
from typing import Any, Self

import numpy as np
import pandas as pd

from mlteach._types import Array, Data, Seed
from mlteach._validation import as_generator, check_choice, check_memory, check_number
from mlteach.ensemble.additive import add_trees, boost, gradient_tree
from mlteach.ensemble.additive_estimators import (
    AdditiveClassifier,
    AdditiveRegressor,
    AdditiveTrees,
    constant_scores,
)
from mlteach.ensemble.binning import bin_table
from mlteach.ensemble.histogram import goss_weights, histogram_tree
from mlteach.ensemble.leafwise import BIN
from mlteach.ensemble.losses import AbsoluteError
from mlteach.tree._parameters import limit
from mlteach.tree.engine import ANY_GAIN, NEWTON, Rules
from mlteach.tree.growth import most_leaves
from mlteach.tree.structure import Tree

MIN_CURVATURE = 1e-3  # the least H in a leaf, for rows of mean weight 1
LARGE_TABLE = 10_000  # with more rows than this, early_stopping="auto" is on


def hold_out(strata: Array, fraction: float, rng: np.random.Generator) -> Array:
    """Mark a random fraction of each stratum's rows, but never all of them."""
    held = np.zeros(len(strata), dtype=bool)
    for rows in np.split(np.argsort(strata, kind="stable"), np.bincount(strata).cumsum()[:-1]):
        held[rng.permutation(rows)[: min(round(fraction * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise ValueError(f"validation_fraction={fraction} of n_samples={len(strata)} is no rows.")
    return held


def has_stalled(scores: list[float], patience: int, tol: float) -> bool:
    """Whether none of the last `patience` scores beats the one before them by more than tol."""
    return len(scores) > patience and max(scores[-patience:]) <= scores[-patience - 1] + tol


@dataclass(eq=False, repr=False, kw_only=True)
class BaseHistGradientBoosting(AdditiveTrees):
    learning_rate: float = 0.1
    max_iter: int = 100
    max_leaf_nodes: int | None = 31
    max_depth: int | None = None
    min_samples_leaf: int = 20
    l2_regularization: float = 0.0
    max_bins: int = 255
    early_stopping: bool | str = "auto"
    validation_fraction: float = 0.1
    n_iter_no_change: int = 10
    tol: float = 1e-7
    random_state: Seed = None
    goss: bool = False
    top_rate: float = 0.2
    other_rate: float = 0.1
    bundle_features: bool = True
    max_conflict_rate: float = 0.0

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("max_bins", self.max_bins, 2, 255, integer=True)
        check_number("n_iter_no_change", self.n_iter_no_change, 1, integer=True)
        check_choice("early_stopping", self.early_stopping, ["auto", True, False])
        for name in ("validation_fraction", "top_rate", "other_rate"):
            check_number(name, getattr(self, name), 0, 1, exclusive=True)
        check_number("top_rate + other_rate", self.top_rate + self.other_rate, 0, 1)
        check_number("max_conflict_rate", self.max_conflict_rate, 0, 1)
        check_number("l2_regularization", self.l2_regularization, 0)
        check_number("tol", self.tol, 0)
        for name in ("goss", "bundle_features"):
            check_choice(name, getattr(self, name), [True, False])
        for column, dtype in X.dtypes.items() if isinstance(X, pd.DataFrame) else ():
            if isinstance(dtype, pd.CategoricalDtype):  # scikit-learn would split it by subsets
                raise ValueError(f"Column {column!r} is categorical: one-hot encode it first.")
        super().fit(X, y, sample_weight)
        self.n_iter_ = len(self.estimators_)
        return self

    def _boost(self, X: Array, y: Array, F: Array, w: Array, rng: Any) -> Iterator[list[Tree]]:
        conflicts = int(self.max_conflict_rate * len(X)) if self.bundle_features else None
        table, self.bundles_ = bin_table(X, w, self.max_bins, conflicts)
        self.bin_edges_ = [edges[:-2] for edges in np.split(table.edges, table.starts[1:-1])]
        min_leaf = limit("min_samples_leaf", self.min_samples_leaf, 1)
        rules = Rules(
            NEWTON,
            max_depth=limit("max_depth", self.max_depth, 1),
            max_leaves=limit("max_leaf_nodes", self.max_leaf_nodes, 2),
            min_split=2 * min_leaf,
            min_leaf=min_leaf,
            min_weight=MIN_CURVATURE * float(w.mean()),
            min_gain=ANY_GAIN,
            reg_lambda=float(self.l2_regularization),
        )
        leaves, loss, eta = most_leaves(len(X), rules), self._loss, self.learning_rate
        check_memory(4 * leaves * len(table.x), f"The histograms of {leaves:,} leaves")
        histograms, round_numbers = np.empty((leaves, len(table.x)), BIN), count(1)

        def choose_rows(g: Array, h: Array) -> Array:
            # As in LightGBM, GOSS waits 1/η rounds: until then, every gradient is large.
            if not self.goss or next(round_numbers) * eta <= 1:
                return w
            size = w * np.abs(g * h).sum(axis=1)
            return w * goss_weights(size, self.top_rate, self.other_rate, rng)

        def fit_tree(F: Array, g: Array, h: Array, w: Array) -> Tree:
            tree = histogram_tree(table, histograms, rules, g, h, w)
            if isinstance(loss, AbsoluteError):  # it has no curvature, so search in each leaf
                return gradient_tree(lambda *_: tree, loss, X, y, F, g, h, w)
            return tree

        rounds = boost(X, y, F, loss, eta, choose_rows, fit_tree)
        return (trees for trees, _ in islice(rounds, self.max_iter))

    def _rounds(self, X: Array, y: Array, w: Array) -> Iterator[list[Tree]]:
        if not w.all():
            X, y, w = X[w > 0], y[w > 0], w[w > 0]
        auto = self.early_stopping == "auto"
        self.do_early_stopping_ = len(X) > LARGE_TABLE if auto else bool(self.early_stopping)
        self.train_score_ = self.validation_score_ = np.array([])
        rng = as_generator(self.random_state)
        if self.do_early_stopping_:
            return self._until_stalled(X, y, w, rng)
        return self._boost(X, y, self._start(y, w), w, rng)

    def _until_stalled(self, X: Array, y: Array, w: Array, rng: Any) -> Iterator[list[Tree]]:
        strata = y if isinstance(self, AdditiveClassifier) else np.zeros(len(y), dtype=int)
        loss, held = self._loss, hold_out(strata, self.validation_fraction, rng)
        X_held, y_held, w_held, X, y, w = X[held], y[held], w[held], X[~held], y[~held], w[~held]
        F = self._start(y, w)
        F_held = constant_scores(self.init_score_, len(y_held))
        train, valid = [-loss.mean(y, F, w)], [-loss.mean(y_held, F_held, w_held)]
        for trees in self._boost(X, y, F, w, rng):
            yield trees
            add_trees(F_held, trees, X_held, self.learning_rate)
            train.append(-loss.mean(y, F, w))
            valid.append(-loss.mean(y_held, F_held, w_held))
            if has_stalled(valid, self.n_iter_no_change, self.tol * abs(valid[0])):
                break
        self.train_score_, self.validation_score_ = np.array(train), np.array(valid)


@dataclass(eq=False, repr=False)
class HistGradientBoostingRegressor(AdditiveRegressor, BaseHistGradientBoosting):
    """Up to `max_iter` boosted trees that cut only at the edges of at most `max_bins` bins.

    `loss` and `learning_rate` are as in `GradientBoostingRegressor`, and `l2_regularization` is λ.
    `max_leaf_nodes`, `max_depth` and `min_samples_leaf` limit each tree. `early_stopping` ("auto":
    above 10,000 rows) holds out a `validation_fraction`, drawn by `random_state`, and stops when
    `n_iter_no_change` rounds have lowered its loss by no more than `tol` of the first. `goss` grows
    each tree on the `top_rate` of rows with the largest gradients and a random `other_rate` more.
    `bundle_features` counts sparse columns together, which changes no tree unless
    `max_conflict_rate` lets a share of the rows clash within a bundle.

    Fitted: `init_score_` (F₀), `estimators_` (a row of `n_trees_per_iteration_` unshrunk trees for
    each of `n_iter_` rounds), `bin_edges_`, `bundles_`, `feature_importances_`, and, if
    `do_early_stopping_`, the negated losses `train_score_` and `validation_score_`.
    """

    loss: Any = "squared_error"


@dataclass(eq=False, repr=False)
class HistGradientBoostingClassifier(AdditiveClassifier, BaseHistGradientBoosting):
    """Histogram boosting of classes. `loss` is as in `GradientBoostingClassifier`.

    `class_weight` is "balanced" or a weight for each label. `max_iter`, `learning_rate`,
    `max_bins`, `l2_regularization`, `max_leaf_nodes`, `max_depth`, `min_samples_leaf`,
    `early_stopping`, `validation_fraction`, `n_iter_no_change`, `tol`, `random_state`, `goss`,
    `top_rate`, `other_rate`, `bundle_features` and `max_conflict_rate` are as in the regressor.

    Fitted: `classes_`, `n_classes_`, `init_score_`, `estimators_`, `n_trees_per_iteration_`,
    `n_iter_`, `bin_edges_`, `bundles_`, `feature_importances_`, `do_early_stopping_`,
    `train_score_` and `validation_score_`.
    """

    loss: Any = "log_loss"
    class_weight: dict[Any, float] | str | None = field(default=None, kw_only=True)
