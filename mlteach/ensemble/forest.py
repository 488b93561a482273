"""Random forests: bagged trees that choose each split among a few random columns."""

from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin

from mlteach._types import Array, Data, Seed
from mlteach._validation import as_column, as_generator, check_features, check_fitted, check_target
from mlteach.ensemble.bagging import rises_when_shuffled
from mlteach.ensemble.bagging_estimators import Bag, ClassifierBag, RegressorBag
from mlteach.ensemble.members import Member
from mlteach.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor, first_best
from mlteach.tree.structure import shares

LIMITS = ("max_depth", "max_leaf_nodes", "max_features", "min_samples_split", "min_samples_leaf")


@dataclass(eq=False, repr=False)
class BaseForest(Bag):
    n_estimators: int = 100
    _: KW_ONLY
    criterion: Any = "squared_error"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = 1.0
    max_leaf_nodes: int | None = None

    def _template(self) -> Any:
        tree = (
            DecisionTreeClassifier if isinstance(self, ClassifierMixin) else DecisionTreeRegressor
        )
        return tree(criterion=self.criterion, **{name: getattr(self, name) for name in LIMITS})

    def _plan_samples(self, w: Array) -> None:
        if self.max_samples is not None and not self.bootstrap:
            raise ValueError("max_samples needs bootstrap=True.")
        super()._plan_samples(w)

    def apply(self, X: Data) -> Array:
        """The leaf that each row reaches, with one column for each tree."""
        X = check_features(self, X, reset=False, allow_nan=True)
        return np.column_stack([member.tree_.apply(X) for member in self.estimators_])

    @property
    def feature_importances_(self) -> Array:
        """Each column's share of the fall in impurity, averaged over the trees."""
        check_fitted(self)
        return shares(np.sum([member.feature_importances_ for member in self.estimators_], axis=0))


@dataclass(eq=False, repr=False, kw_only=True)
class RandomForestClassifier(ClassifierBag, BaseForest):
    """Average the class shares of `n_estimators` trees; each node tries `max_features` columns.

    `criterion`, `class_weight`, `max_depth`, `max_leaf_nodes`, `min_samples_split` and
    `min_samples_leaf` are as in `DecisionTreeClassifier`; `max_samples`, `bootstrap`, `oob_score`,
    `n_jobs` and `random_state` are as in `BaggingRegressor`.

    Fitted: `estimator_`, `estimators_`, `estimators_samples_`, `feature_importances_`, `classes_`,
    `n_classes_`, `oob_score_` (an accuracy), `oob_decision_function_`, `n_outputs_`,
    `n_features_in_` and `feature_names_in_`.
    """

    criterion: Any = "gini"
    max_features: float | str | None = "sqrt"
    class_weight: dict[Any, float] | str | None = None


class RandomForestRegressor(RegressorBag, BaseForest):
    """Average `n_estimators` trees. The default, `max_features=1.0`, is plain bagging.

    `criterion`, `max_depth`, `max_leaf_nodes`, `min_samples_split` and `min_samples_leaf` are as in
    `DecisionTreeRegressor`; `max_samples`, `bootstrap`, `oob_score`, `n_jobs` and `random_state`
    are as in `BaggingRegressor`.

    Fitted: `estimator_`, `estimators_`, `estimators_samples_`, `feature_importances_`, `oob_score_`
    (an R²), `oob_prediction_`, `n_outputs_`, `n_features_in_` and `feature_names_in_`.
    """


def oob_permutation_importance(forest: Bag, X: Data, y: Data, random_state: Seed = None) -> Array:
    """Breiman's importance: the rise in a tree's out-of-bag error when one column is shuffled.

    X and y are the training data. The error is the share of wrong labels, or the mean square.
    """
    X, rng = check_features(forest, X, reset=False, allow_nan=True), as_generator(random_state)
    if len(X) != forest._n_rows:
        raise ValueError(f"X has {len(X)} rows, but the forest was fitted to {forest._n_rows}.")
    labels = getattr(forest, "classes_", None)
    y = check_target(y, len(X)) if labels is None else as_column(y, len(X))

    def error(member: Member, y: Array, X: Array) -> float:
        out = member.outputs(X)
        return np.mean((out[:, 0] - y) ** 2 if labels is None else labels[first_best(out)] != y)

    rises = []
    for member, seed in zip(forest._members, forest._seeds, strict=True):
        unseen = np.bincount(forest._sample(seed), minlength=len(X)) == 0
        if unseen.any():
            rises.append(rises_when_shuffled(partial(error, member, y[unseen]), X[unseen], rng))
    if not rises:
        raise ValueError("No row is out-of-bag for any tree: the forest needs bootstrap=True.")
    return np.mean(rises, axis=0)
