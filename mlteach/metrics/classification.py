"""How good decisions are: the confusion matrix, and the rates and costs that are read from it."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import UndefinedMetricWarning

from mlteach._lists import takes_lists
from mlteach._types import Array, Data
from mlteach._validation import check_choice, check_memory, check_number, check_weights
from mlteach.metrics._labels import positions, positive_position, read_pair


def confusion_matrix(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    normalize: str | None = None,
) -> Array:
    """Counts by true class (rows) and predicted class (columns): [[TN, FP], [FN, TP]] for two."""
    check_choice("normalize", normalize, (None, "true", "pred", "all"))
    classes, true, predicted = read_pair(y_true, y_pred)
    labels = classes if labels is None else list(labels)
    place, c = positions(classes, labels), len(labels) + 1  # one more for unlisted classes
    if (place[true] == len(labels)).all():
        raise ValueError(f"None of labels={labels} occurs in y_true.")
    check_memory(c * c, f"A confusion matrix of {c - 1:,} classes")
    w = None if sample_weight is None else check_weights(sample_weight, len(true))
    table = np.bincount(place[true] * c + place[predicted], w, c * c).reshape(c, c)[:-1, :-1]
    if normalize is None:
        return table
    total = table.sum(axis={"true": 1, "pred": 0, "all": None}[normalize], keepdims=True)
    return table / np.where(total > 0, total, 1)


def accuracy_score(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The share of rows predicted correctly: (TP + TN) / n for two classes."""
    _, true, predicted = read_pair(y_true, y_pred)
    w = check_weights(sample_weight, len(true))
    return float(w @ (true == predicted) / w.sum())


@takes_lists
def precision(TP: Array, FP: Array, FN: Array, TN: Array) -> Array:
    """Of the rows called positive, the share that are."""
    return TP / (TP + FP)


@takes_lists
def recall(TP: Array, FP: Array, FN: Array, TN: Array) -> Array:
    """Of the positive rows, the share that are found."""
    return TP / (TP + FN)


@takes_lists
def specificity(TP: Array, FP: Array, FN: Array, TN: Array) -> Array:
    """Of the negative rows, the share that are cleared."""
    return TN / (TN + FP)


@takes_lists
def f1(TP: Array, FP: Array, FN: Array, TN: Array) -> Array:
    """The harmonic mean of precision and recall, in a form that survives TP = 0."""
    return 2 * TP / (2 * TP + FP + FN)


def _from_labels(rate: Callable[..., Array]) -> Callable[..., Any]:
    """The metric that counts outcomes in two columns of labels, then applies `rate` to them."""

    def score(
        y_true: Data,
        y_pred: Data,
        *,
        pos_label: Any = 1,
        average: str | None = "binary",
        sample_weight: Data = None,
        zero_division: Any = "warn",
    ) -> Any:
        check_choice("average", average, ("binary", "micro", "macro", "weighted", None))
        check_choice("zero_division", zero_division, ("warn", 0, 1, 0.0, 1.0))
        classes, true, predicted = read_pair(y_true, y_pred)
        c, w = len(classes), check_weights(sample_weight, len(true))
        TP = np.bincount(true, w * (true == predicted), c + 1)  # with each class as the positive
        called, actual = np.bincount(predicted, w, c + 1), np.bincount(true, w, c + 1)
        counts = np.array([TP, called - TP, actual - TP, actual.sum() - actual - (called - TP)])
        if average != "binary":
            counts = counts[:, :c].sum(1, keepdims=True) if average == "micro" else counts[:, :c]
        elif c > 2:
            raise ValueError(f"There are {c} classes: pass average='macro', 'weighted' or None.")
        else:
            counts = counts[:, [positive_position(classes, pos_label)]]
        with np.errstate(invalid="ignore"):
            rates = rate(*counts)
        if np.isnan(rates).any() and zero_division == "warn":
            message = f"{rate.__name__} is 0/0 and is reported as 0. Set zero_division to choose."
            warnings.warn(message, UndefinedMetricWarning, stacklevel=2)
        rates[np.isnan(rates)] = zero_division == 1
        if average is None:
            return rates
        return float(np.average(rates, weights=actual[:c] if average == "weighted" else None))

    score.__name__ = score.__qualname__ = f"{rate.__name__}_score"
    score.__doc__ = f"""{rate.__doc__}

    average: "binary" scores pos_label, None each class in turn, "macro" their mean, "weighted"
    their mean by class size, and "micro" their pooled counts. zero_division stands for 0/0.
    """
    return score


precision_score = _from_labels(precision)
recall_score = _from_labels(recall)
specificity_score = _from_labels(specificity)
f1_score = _from_labels(f1)


def bayes_threshold(*, cost_fp: float, cost_fn: float) -> float:
    """The probability p at which both decisions cost the same: p · c_FN = (1 − p) · c_FP."""
    check_costs(cost_fp, cost_fn)
    return cost_fp / (cost_fp + cost_fn)


def expected_cost(
    y_true: Data, y_pred: Data, *, cost_fp: float, cost_fn: float, pos_label: Any = None
) -> float:
    """The mean cost of a decision: (c_FP · FP + c_FN · FN) / n."""
    check_costs(cost_fp, cost_fn)
    classes, true, predicted = read_pair(y_true, y_pred)
    positive = positive_position(classes, pos_label)
    FP = np.sum((predicted == positive) & (true != positive))
    FN = np.sum((predicted != positive) & (true == positive))
    return float((cost_fp * FP + cost_fn * FN) / len(true))


def check_costs(cost_fp: float, cost_fn: float) -> None:
    check_number("cost_fp", cost_fp, 0, 1e300)
    check_number("cost_fn", cost_fn, 0, 1e300, exclusive=cost_fp == 0)
