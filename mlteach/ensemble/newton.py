"""XGBoost's method: trees grown on the loss's second-order expansion, with penalties γ and λ."""

from collections.abc import Callable

import numpy as np

from mlteach._types import Array
from mlteach.tree.structure import Tree


def newton_tree(fit_cart: Callable, g: Array, h: Array, w: Array, gamma: float) -> Tree:
    """g·f + ½h·f² = ½h·(f + g/h)² + a constant: the squared error of f from -g/h, with weight h.

    So CART's grower serves. A node's sums G and H come out as Σg and Σh, each row counted w times.
    """
    tree = fit_cart(-np.divide(g, h), np.multiply(w, h))
    return prune_weak_splits(tree, gamma) if gamma > 0 else tree


def prune_weak_splits(tree: Tree, gamma: float) -> Tree:
    """From the bottom up, undo each split that gains less than γ, unless one below it stays."""
    stays, parent = tree.gain >= gamma, tree.parents()
    for t in range(tree.node_count - 1, 0, -1):  # children before their parents
        if stays[t]:
            stays[parent[t]] = True
    return tree.collapse(~stays)


def route_like_xgboost(tree: Tree, complete: Array) -> Tree:
    """Settle where new values go, as xgboost does. No training row changes sides.

    A value exactly midway goes right. So does a gap where the node saw none, unless the whole
    column had none. The cut between known and missing lies at x + |x|, for the largest known x.
    """
    nodes = tree.nodes
    cut, low = nodes["threshold"], nodes["low"]
    with np.errstate(over="ignore"):
        nodes["threshold"] = np.where(cut == np.inf, low + np.abs(low), np.nextafter(cut, low))
    nodes["gaps_left"] = nodes["gaps_left"] & nodes["has_gaps"] | complete[nodes["feature"]]
    return tree
