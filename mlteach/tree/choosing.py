"""Choose the pruning strength α by cross-validation, growing only one tree for each fold."""

from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.utils import Bunch

from mlteach._lists import takes_lists
from mlteach._types import Array, Data
from mlteach._validation import as_column, as_matrix
from mlteach.model_selection import KFold, StratifiedKFold
from mlteach.tree._parameters import tree_target, tree_weights
from mlteach.tree.cart import BaseDecisionTree, first_best
from mlteach.tree.engine import TIE
from mlteach.tree.pruning import weakest_links


def representative_alphas(path: Array) -> Array:
    """One α for each subtree: the geometric mean of its interval's ends. The root's has no end."""
    roots = np.sqrt(np.unique(path))
    return np.append(roots[:-1] * roots[1:], np.inf if len(roots) > 1 else 0.0)


@takes_lists
def within_one_standard_error(errors: Array, standard_errors: Array) -> int:
    """The last, so simplest, subtree whose error is within one standard error of the least."""
    best = errors.argmin()
    return int(np.flatnonzero(errors <= errors[best] * (1 + TIE) + standard_errors[best])[-1])


def node_errors(model: Any, X: Array, y: Array, w: Array) -> Array:
    """The total error that each node would make on these rows, if it were a leaf."""
    tree, classifies = model.tree_, is_classifier(model)
    guess = model.classes_[first_best(tree.values)] if classifies else tree.values[:, 0]
    errors, parent, at = np.zeros(tree.node_count), tree.parents(), tree.apply(X)
    while len(at):
        np.add.at(errors, at, w * (guess[at] != y if classifies else (guess[at] - y) ** 2))
        climbing = at > 0
        at, y, w = parent[at[climbing]], y[climbing], w[climbing]
    return errors


def pruned_errors(model: Any, X: Array, y: Array, w: Array, alphas: Array) -> Array:
    """The total error on these rows of the model's tree, pruned at each of the rising alphas."""
    tree, errors = model.tree_, node_errors(model, X, y, w)
    # Node t is a leaf from alphas[since[t]] until its parent becomes one.
    since, parent = np.where(tree.is_leaf, 0, len(alphas)), tree.parents()
    for alpha, t, _ in weakest_links(tree):
        since[t] = max(alphas.searchsorted(alpha), alphas[0] == 0)  # ccp_alpha=0 prunes nothing
    totals = np.zeros(len(alphas))
    totals[since[0] :] = errors[0]
    for t in range(1, tree.node_count):
        since[t] = min(since[t], since[parent[t]])
        totals[since[t] : since[parent[t]]] += errors[t]
    return totals


def choose_alpha(
    estimator: BaseDecisionTree,
    X: Data,
    y: Data,
    *,
    cv: Any = 5,
    one_standard_error: bool = False,
    sample_weight: Data = None,
) -> Bunch:
    """Cross-validate every subtree on a CART estimator's pruning path.

    cv is a number of folds (stratified for a classifier) or a splitter. The result has the
    candidate `alphas`; their mean `errors` over the folds (the share of wrong labels, or the mean
    square) with `standard_errors`; the chosen `alpha`; and `estimator`, refitted with it.
    """
    if not isinstance(estimator, BaseDecisionTree):
        raise ValueError(f"choose_alpha prunes mlteach's CART trees, not {estimator!r}.")
    full, classifies = clone(estimator).set_params(ccp_alpha=0.0), is_classifier(estimator)
    alphas = representative_alphas(
        full.cost_complexity_pruning_path(X, y, sample_weight).ccp_alphas
    )
    A = as_matrix(X, allow_nan=True)
    y, w = (
        as_column(y) if classifies else tree_target(y, len(A)),
        tree_weights(sample_weight, len(A)),
    )
    if not hasattr(cv, "split") or isinstance(cv, str):
        cv = (StratifiedKFold if classifies else KFold)(cv)
    folds = [
        pruned_errors(full.fit(A[train], y[train], w[train]), A[test], y[test], w[test], alphas)
        / w[test].sum()
        for train, test in cv.split(A, y)
        if w[test].any()
    ]
    if len(folds) < 2:
        raise ValueError("cv must give at least two test folds that have some weight.")
    errors, spread = np.mean(folds, axis=0), np.std(folds, axis=0, ddof=1) / np.sqrt(len(folds))
    alpha = float(alphas[within_one_standard_error(errors, spread * bool(one_standard_error))])
    best = full.set_params(ccp_alpha=alpha).fit(X, y, sample_weight)
    return Bunch(alphas=alphas, errors=errors, standard_errors=spread, alpha=alpha, estimator=best)
