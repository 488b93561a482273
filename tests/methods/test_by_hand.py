"""What a reader does with a shown function: call it on lists, or put another in its place."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlteach import ensemble, linear_model, metrics, neighbors, svm, tree
from mlteach.ensemble import binning, losses
from mlteach.svm import pairs
from mlteach.tree import engine

K, ALPHA, Y = [[1, 0], [0, 1]], [1, 1], [1, -1]


@pytest.mark.parametrize(
    "function, arguments, expected",
    [
        (svm.slack, (Y, [0.5, -2]), [0.5, 0]),
        (svm.tube_slack, ([1, 2], [1, 4], 0.5), [0, 1.5]),
        (svm.dual_objective, (ALPHA, Y, K), 1),
        (svm.primal_objective, (ALPHA, 0.5, Y, K, 2), 2),
        (svm.kkt_violations, (ALPHA, 0.5, Y, K, 2), [0.5, 0.5]),
        (svm.svr_primal_objective, (Y, 0, [2, -1], K, 3, 0.5), 2.5),
        (svm.svr_dual_objective, (Y, [2, -1], K, 0.5), 1),
        (svm.intercept, ([3, 1], [3, 1]), 2),
        (svm.one_vs_one_votes, ([[1, -2, -3]], 3), ([[1, 0, 2]], [[-1, -4, 5]])),
        (svm.one_vs_one_votes, ([1, -2, -3], 3), ([[1, 0, 2]], [[-1, -4, 5]])),
        (losses.LogLoss().derivatives, ([0, 1], [0, 0]), ([[0.5], [-0.5]], [[0.25], [0.25]])),
        (binning.exclusive_bundles, ([[0, 2, 0, 1], [1, 1, 0, 0]],), [[0], [1]]),
        (svm.rbf_kernel, ([1, 2], [3, 1]), [[np.exp(-5)]]),
        (neighbors.vote, ([0, 1, 1], [1, 0.5, 0.5], 2), [[0.5, 0.5]]),
        (neighbors.distance, ([0, np.nan], [3, 4], np.inf), np.nan),
        (metrics.f1, ([1, 3], [1, 0], [1, 2], [0, 0]), [0.5, 0.75]),
        (tree.choosing.within_one_standard_error, ([3, 1, 2, 4], [1, 1, 1, 1]), 2),
        (losses.LogLoss().derivatives, ([1], [[0]]), ([[-0.5]], [[0.25]])),
    ],
)
def test_a_formula_takes_lists(function, arguments, expected):
    assert_allclose(function(*arguments), expected)


def test_a_formula_keeps_a_series_labels():
    assert svm.slack(pd.Series(Y, ["a", "b"]), [0.5, -2]).to_dict() == {"a": 0.5, "b": 0}


def test_c45_scores_lists():
    assert tree.c45.nominal_split(0, [[2, 0], [0, 2]], 0, 2).gain == 1
    split = tree.c45.numeric_split(0, [4, 1, 3, 2], [1, 0, 1, 0], [1, 1, 1, 1], 2, 0, 2)
    assert (split.gain, split.threshold) == pytest.approx((1, 2.5))


def test_a_fraction_written_into_a_list_of_whole_numbers_is_kept():
    best, rows = [1, 3, 6], [0, 1, 2]
    neighbors.keep_if_nearer(best, rows, 2.5, 7)
    assert (best, rows) == ([1, 2.5, 3], [0, 7, 1])
    beta, residual = [0], [1, 2]
    linear_model.coordinate_sweep([[1, 1]], [2], 0.25, beta, residual, [0])
    assert (beta, residual) == ([1.25], [-0.25, 0.75])


def test_a_negative_degree_is_refused():
    with pytest.raises(ValueError, match="degree=-1"):
        svm.polynomial_kernel(K, K, -1)


def test_a_readers_function_stands_in_for_a_compiled_part_until_ours_is_back(monkeypatch):
    X, y = np.arange(9.0)[:, None], [0, 1, 1, 1, 1, 1, 1, 1, 1]

    def threshold():
        return tree.DecisionTreeClassifier(max_depth=1).fit(X, y).tree_.threshold[0]

    assert threshold() == 0.5
    with monkeypatch.context() as patch:
        patch.setattr(engine, "allowed", lambda n, H, node, rules: n >= node.n / 3)
        assert threshold() == 2.5
    assert threshold() == 0.5


def test_svc_follows_a_readers_choice_of_pairs(monkeypatch):
    def most_violating(K, diagonal, g, above, below):
        i, j = np.argmax(g + above), np.argmin(g + below)
        return i, j, g[i] - g[j]

    X = np.random.default_rng(0).normal(size=(40, 2))
    ours = svm.SVC(tol=1e-6).fit(X, X.prod(axis=1) > 0)
    monkeypatch.setattr(pairs, "select_pair", most_violating)
    theirs = svm.SVC(tol=1e-6).fit(X, X.prod(axis=1) > 0)
    assert theirs.n_iter_ > ours.n_iter_
    assert_allclose(theirs.decision_function(X), ours.decision_function(X), atol=1e-5)


def boosted(derivatives, start=losses.SquaredError.start, make=lambda kind: kind()):
    methods = {"derivatives": lambda _, y, F: derivatives(y, F), "start": start}
    loss = make(type("Mine", (losses.SquaredError,), methods))
    model = ensemble.GradientBoostingRegressor(loss=loss, learning_rate=1, n_estimators=1)
    return model.fit([[1], [2], [3]], [10, 20, 60]).predict([[1], [2], [3]])


def test_a_readers_loss_may_start_from_a_plain_number():
    assert_allclose(boosted(lambda y, F: (F - y[:, None], F**0), lambda *_: 5), [10, 20, 60])


@pytest.mark.parametrize(
    "derivatives, options, cause",
    [
        (lambda y, F: (F - y, F**0), {}, r"write y\[:, None\]"),
        (lambda y, F: (np.sign(F - y[:, None]), 0 * F), {}, "use h = 1"),
        (lambda y, F: (F, F), {"make": lambda kind: kind}, r"loss=Mine\(\)"),
    ],
)
def test_a_slip_in_a_readers_loss_is_named(derivatives, options, cause):
    with pytest.raises(ValueError, match=cause):
        boosted(derivatives, **options)
