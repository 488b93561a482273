"""Train and question the members of an ensemble. CART members share one sorted table."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlteach._types import Array
from mlteach.tree._parameters import weigh_classes
from mlteach.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor, first_best
from mlteach.tree.growth import SortedTable


def is_cart(model: Any) -> bool:
    return type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)  # a subclass may differ


class Trainer:
    """Fits copies of one estimator to one table, each with its own row weights.

    A classifier's y numbers the `classes`.
    """

    def __init__(
        self,
        template: Any,
        X: Array,
        y: Array,
        classes: Array | None = None,
        n_columns: int | None = None,
    ) -> None:
        self.template, self.X, self.y, self.classes = template, X, y, classes
        self.c, d = 1 if classes is None else len(classes), n_columns or X.shape[1]
        self.parameters = template.get_params()
        self.draws = True  # whether a member may need random numbers
        if is_cart(template):
            self.table, self.rules = SortedTable(X), template._rules(len(X), d, self.c)
            _ = self.table.entries  # sorted now, since threads will share it
            self.draws = self.rules.max_features < d

    def __call__(self, w: Array, seed: int, columns: Array | None = None) -> Any:
        if is_cart(self.template):
            return self._grow(w, seed, columns)
        seeded = [name for name in self.parameters if name.split("__")[-1] == "random_state"]
        member = clone(self.template).set_params(**dict.fromkeys(seeded, seed))
        X = self.X if columns is None else self.X[:, columns]
        y = self.y if self.classes is None else self.classes[self.y]
        if has_fit_parameter(member, "sample_weight"):
            return member.fit(X, y, sample_weight=w)
        if (w % 1).any():
            raise ValueError(f"{type(member).__name__} takes no sample_weight: use bootstrap=True.")
        rows = np.arange(len(X)).repeat(w.astype(int))  # the weights count a bootstrap's draws
        return member.fit(X[rows], y[rows])

    def _grow(self, w: Array, seed: int, columns: Array | None) -> Any:
        member = type(self.template)(**self.parameters)
        if self.classes is not None:
            member.classes_, member.n_classes_ = self.classes, self.c
            w = weigh_classes(member.class_weight, self.classes, self.y, w)
        table = self.table if columns is None else self.table.select(columns)
        return member._grow(table, self.y, w, self.rules, self.c, seed)


def predicted_classes(member: Any, X: Array) -> Array:
    """The number of the class that a member predicts for each row."""
    if is_cart(member):
        return first_best(member.tree_.values).take(member.tree_.apply(X))
    return member.classes_.searchsorted(member.predict(X))


def outputs(member: Any, X: Array, c: int) -> Array:
    """What a member adds to an average: c class probabilities or, as one column, a prediction."""
    if is_cart(member):
        return member.tree_.predict(X)
    if not hasattr(member, "classes_"):
        return member.predict(X).reshape(len(X), 1)
    result = np.zeros((len(X), c))
    if hasattr(member, "predict_proba"):
        result[:, member.classes_] = member.predict_proba(X)  # its sample may have missed a class
    else:
        result[np.arange(len(X)), member.predict(X)] = 1.0
    return result
