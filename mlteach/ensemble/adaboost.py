"""AdaBoost: reweight the rows so that each weak learner attends to the last one's mistakes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from mlteach._lists import takes_lists
from mlteach._types import Array
from mlteach.ensemble.members import Trainer, predicted_classes
from mlteach.tree.engine import EPSILON, TIE


def vote_weight(error: float, c: int = 2) -> float:
    """α = ½ ln((1 - err)/err), which minimises the exponential loss; SAMME adds ½ ln(c - 1)."""
    return 0.5 * float(np.log1p(-error) - np.log(error) + np.log(c - 1))


def reweight(w: Array, wrong: Array, alpha: float) -> Array:
    """Multiply mistakes by e^α and the rest by e^-α, then scale to a sum of 1."""
    new = w * np.where(wrong, 1.0, np.exp(-2 * alpha))  # the same ratio, and it cannot overflow
    # A weight that rounded to zero could never recover, so none that was positive may vanish.
    return np.maximum(new / new.sum(), EPSILON * np.sign(w))


@takes_lists
def adaboost(
    train: Trainer, w: Array, learning_rate: float, rng: np.random.Generator
) -> Iterator[tuple[Any, float, float]]:
    """Yield each round's learner, its error and its α, until one is perfect or useless."""
    w = w / w.sum()
    while True:
        learner = train(w, rng).model
        wrong = predicted_classes(learner, train.X, train.classes) != train.y
        error = float(w @ wrong)
        if error == 0:
            yield learner, 0.0, 0.5  # α would be infinite; scikit-learn records 2α = 1
            return
        if error >= 1 - 1 / train.c - TIE:
            return
        alpha = learning_rate * vote_weight(error, train.c)
        yield learner, error, alpha
        w = reweight(w, wrong, alpha)


def count_votes(learners: list[Any], alphas: Array, X: Array, classes: Array) -> Iterator[Array]:
    """Each row's votes for each class, after each round: one array, changed in place."""
    votes = np.zeros((len(classes), len(X)))
    for learner, alpha in zip(learners, alphas, strict=True):
        chosen = predicted_classes(learner, X, classes)
        votes += alpha * (chosen == np.arange(len(classes))[:, None])
        yield votes.T
