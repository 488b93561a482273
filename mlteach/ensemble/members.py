"""Train and question the members of a bag, or of AdaBoost. CART members share one sorted table."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from mlteach._types import Array
from mlteach._validation import class_factors
from mlteach.tree._parameters import weigh_classes
from mlteach.tree.cart import DecisionTreeClassifier, DecisionTreeRegressor, first_best
from mlteach.tree.growth import sort_columns

SEEDS = (1, 2**31 - 1)  # the range from which a member's seed is drawn


def is_cart(model: Any) -> bool:
    return type(model) in (DecisionTreeClassifier, DecisionTreeRegressor)  # a subclass may differ


class Member(NamedTuple):
    """A fitted model, the columns that it was given, and how many numbers it gives for a row."""

    model: Any
    columns: Array | slice = slice(None)
    width: int = 1

    def outputs(self, X: Array) -> Array:
        """In a bag: the class probabilities or, as one column, the prediction."""
        model, X = self.model, X[:, self.columns]
        if is_cart(model) and model.tree_.values.shape[1] == self.width:
            return model.tree_.predict(X)
        result = np.zeros((len(X), self.width))
        if not hasattr(model, "classes_"):
            result[:, 0] = model.predict(X).ravel()
        elif hasattr(model, "predict_proba"):
            result[:, model.classes_] = model.predict_proba(X)  # its sample may have missed a class
        else:
            result[np.arange(len(X)), model.predict(X)] = 1.0
        return result


def predicted_classes(model: Any, X: Array, classes: Array) -> Array:
    """The position, among the classes, of the one that a model predicts for each row."""
    if is_cart(model) and len(model.classes_) == len(classes):
        return first_best(model.tree_.values).take(model.tree_.apply(X))
    return classes.searchsorted(model.predict(X))


def with_numbered_classes(template: Any, classes: Array) -> Any:
    """A copy whose `class_weight` goes by the classes' positions, as a bag's members see them."""
    changes = {
        name: dict(enumerate(class_factors(value, classes, np.ones(len(classes)))))
        for name, value in template.get_params().items()
        if name.split("__")[-1] == "class_weight" and isinstance(value, dict)
    }
    return clone(template).set_params(**changes) if changes else template


class Trainer:
    """Fits copies of one estimator to one table, each with its own row weights and k columns.

    A classifier's y numbers the `classes`. A regressor has none.
    """

    def __init__(
        self, template: Any, X: Array, y: Array, classes: Array, k: int, shuffle: bool
    ) -> None:
        self.template, self.X, self.y, self.classes, self.k = template, X, y, classes, k
        self.c, self.parameters = len(classes), template.get_params()
        if is_cart(template):
            rules, self.table = template._rules(len(X), k), sort_columns(X)
            self.rules = rules._replace(shuffle=shuffle or rules.shuffle)

    def __call__(self, w: Array, rng: np.random.Generator) -> Member:
        d = self.X.shape[1]
        columns = np.sort(rng.permutation(d)[: self.k]) if self.k < d else slice(None)
        fit = self._grow if is_cart(self.template) else self._fit
        return Member(fit(w, columns, rng), columns, max(self.c, 1))

    def _grow(self, w: Array, columns: Any, rng: np.random.Generator) -> Any:
        model = type(self.template)(**self.parameters)
        if self.c:
            model.classes_, model.n_classes_ = self.classes, self.c
            w = weigh_classes(model.class_weight, self.classes, self.y, w)
        return model._grow(self.table.only(columns), self.y, w, self.rules, rng, self.c)

    def _fit(self, w: Array, columns: Any, rng: np.random.Generator) -> Any:
        seeded = [name for name in self.parameters if name.split("__")[-1] == "random_state"]
        model = clone(self.template).set_params(**dict.fromkeys(seeded, int(rng.integers(*SEEDS))))
        rows, X = w.nonzero()[0], self.X[:, columns]
        y = self.classes[self.y] if self.c else self.y
        if self.c and (y[rows] == y[rows[0]]).all():  # most classifiers refuse a single class
            model = DecisionTreeClassifier()
        if has_fit_parameter(model, "sample_weight"):
            return model.fit(X[rows], y[rows], sample_weight=w[rows])
        if (w % 1).any():
            raise ValueError(f"{type(model).__name__} takes no sample_weight: use bootstrap=True.")
        rows = rows.repeat(w[rows].astype(int))  # the weights count a bootstrap's draws
        return model.fit(X[rows], y[rows])
