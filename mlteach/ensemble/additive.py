"""Friedman's gradient boosting: the model F = F₀ + η·Σ trees, and the loop that builds it."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.random import Generator

from mlteach._lists import takes_lists
from mlteach._types import Array, Floats
from mlteach.ensemble.losses import Loss, check_derivatives
from mlteach.tree._parameters import share_of
from mlteach.tree.structure import Tree

DIVERGED = 1e100


@takes_lists
def boost(
    X: Array, y: Array, F: Floats, loss: Loss, eta: float, choose_rows: Callable, fit_tree: Callable
) -> Iterator[tuple[list[Tree], Array]]:
    """Descend in function space, changing the array F. Yield each round's trees and row weights.

    F has one column or, with more than two classes, one for each. Each column gets its own tree.
    """
    while True:
        g, h = loss.derivatives(y, F)
        check_derivatives(g, h, F)
        w = choose_rows(g, h)
        trees = [fit_tree(F[:, k], g[:, k], h[:, k], w) for k in range(F.shape[1])]
        add_trees(F, trees, X, eta)
        if not np.abs(F).max() < DIVERGED:  # `not <` also catches NaN
            raise ValueError(f"Boosting diverged: learning_rate={eta} is too large for this loss.")
        yield trees, w


@takes_lists
def add_trees(F: Floats, trees: list[Tree], X: Array, eta: float) -> None:
    """F ← F + η·f(X), for one round's trees."""
    for k, tree in enumerate(trees):
        steps = eta * tree.values[:, 0]
        F[:, k] += steps[tree.apply(X)]


@takes_lists
def gradient_tree(
    fit_cart: Callable, loss: Loss, X: Array, y: Array, F: Array, g: Array, h: Array, w: Array
) -> Tree:
    """Grow a regression tree on the pseudo-residuals -g. Then find the best step in each leaf."""
    tree = fit_cart(-g, w)
    steps = loss.line_search(tree.apply(X), tree.node_count, y, F, g, h, w)
    tree.values[tree.is_leaf, 0] = steps[tree.is_leaf]
    return tree


def subsample_weights(w: Array, fraction: float, rng: Generator) -> Array:
    """The weights w, zeroed outside a random fraction of the rows that have any."""
    if fraction == 1:
        return w
    rows = np.flatnonzero(w)
    rows = rng.choice(rows, share_of("subsample", fraction, len(rows)), replace=False)
    kept = np.zeros_like(w)
    kept[rows] = np.take(w, rows)
    return kept
