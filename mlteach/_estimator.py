"""scikit-learn's base classes, with a `fit` that is all or nothing and a `score` of our own."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
from sklearn import base
from sklearn.utils import Tags

from mlteach._types import Data
from mlteach.metrics import accuracy_score, r2_score


def _all_or_nothing(fit: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(fit)
    def guarded(self: Any, *args: Any, **kwargs: Any) -> Any:
        before = vars(self).copy()
        for name, value in before.items():  # np.uint8(200), from a table of settings, is 200
            if isinstance(value, (np.bool_, np.integer)) and name == name.strip("_"):
                setattr(self, name, value.item())
        try:
            return fit(self, *args, **kwargs)
        except BaseException:
            self.__dict__ = before
            raise

    return guarded


class BaseEstimator(base.BaseEstimator):
    """A fit that is refused or interrupted leaves the estimator as it was.

    So a fit must assign its attributes afresh, and never change those of an earlier fit in place.
    """

    _allows_gaps = _takes_categories = _needs_target = False  # what scikit-learn is told

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs, tags.target_tags.required = tags.input_tags, self._needs_target
        inputs.allow_nan, inputs.categorical = self._allows_gaps, self._takes_categories
        inputs.positive_only = getattr(self, "metric", None) == "precomputed"
        inputs.pairwise = inputs.positive_only or getattr(self, "kernel", None) == "precomputed"
        return tags

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        for name in {"fit", "fit_transform"} & vars(cls).keys():
            setattr(cls, name, _all_or_nothing(vars(cls)[name]))


class ClassifierMixin(base.ClassifierMixin):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The accuracy of predict(X): the share of the labels y that it gets right."""
        return accuracy_score(y, self.predict(X), sample_weight=sample_weight)


class RegressorMixin(base.RegressorMixin):
    def score(self, X: Data, y: Data, sample_weight: Data = None) -> float:
        """The R² of predict(X): 1 if it equals y, and 0 if it does no better than the mean of y."""
        return r2_score(y, self.predict(X), sample_weight=sample_weight)
