import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import neighbors as reference
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from mlteach.neighbors import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    distance,
    grow_boxes,
    minkowski,
    nearest,
    neighbor_weights,
    scan,
    search_boxes,
    vote,
    weighted_average,
)

POWERS = [0.5, 1, 1.5, 2, 3, 7, np.inf]
ALGORITHMS = ["auto", "kd_tree", "brute"]
seeds = st.integers(0, 2**32 - 1)


def by_definition(X, queries, k, p):
    D = cdist(queries, X, "minkowski", p=p)
    indices = np.argsort(D, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(D, indices, axis=1), indices


def assert_same_neighbours(got, expected):
    assert_array_equal(got[1], expected[1])
    assert_allclose(got[0], expected[0], rtol=1e-9)


@parametrize_with_checks([KNeighborsClassifier(), KNeighborsRegressor(weights="distance")])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("p", POWERS)
def test_minkowski_matches_scipy_in_any_units(p):
    A, B = np.random.default_rng(0).normal(size=(2, 9, 11))
    for unit in (1, 1e-200, 1e200):
        assert_allclose(minkowski(A * unit, B * unit, p) / unit, cdist(A, B, "minkowski", p=p))


def test_the_shown_functions_work_on_lists():
    assert distance([0.0, 0.0], [3.0, 4.0], 2) == distance([0, 0], [3, 4]) == 5
    assert distance(np.uint8([3, 200]), np.uint8([6, 204]), 1) == 7
    for a, b in [([0, 0], [3, 4, 5]), (np.zeros(3), np.ones(2))]:
        with pytest.raises(ValueError, match="same length"):
            distance(a, b)
    X = [[i, i % 3] for i in range(40)]
    by_scan, by_tree = (([np.inf, np.inf], [0, 0]) for _ in range(2))
    scan(X, [30, 1], 1, *by_scan, [0] * 40)
    search_boxes(X, *grow_boxes(X), [30, 1], 1, *by_tree)
    assert by_scan == by_tree == ([1, 1], [30, 31])


def test_minkowski_with_large_powers_and_small_integers():
    assert_allclose(minkowski([[0, 0]], [[9e4, 9e4], [0, 0]], 500), [[9e4 * 2 ** (1 / 500), 0]])
    assert minkowski(np.uint8([[3, 200]]), np.uint8([[6, 204]])) == 5


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("p", POWERS)
@given(seed=seeds, n=st.integers(1, 400), d=st.integers(1, 24), m=st.integers(1, 60))
def test_search_finds_the_nearest(algorithm, p, seed, n, d, m):
    rng = np.random.default_rng(seed)
    X, k = rng.normal(size=(n, d)), int(n ** rng.uniform())
    queries = rng.normal(size=(m, d)).cumsum(axis=0) * rng.choice([0.01, 1])
    assert_same_neighbours(nearest(X, queries, k, p, algorithm), by_definition(X, queries, k, p))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("p", [1, 2, 3, np.inf])
@given(seed=seeds, d=st.integers(1, 6), k=st.sampled_from([1, 4, 30, 280]))
def test_ties_go_to_the_earlier_row_whatever_the_rounding(algorithm, p, seed, d, k):
    rng = np.random.default_rng(seed)
    X, queries = rng.integers(0, 4, (300, d)), rng.integers(0, 4, (40, d))
    exact = np.abs(queries[:, None] - X)
    exact = exact.max(axis=2) if p == np.inf else (exact**p).sum(axis=2)
    expected = np.argsort(exact, axis=1, kind="stable")[:, :k]
    distances, indices = nearest(X * 0.1 + 0.7, queries * 0.1 + 0.7, k, p, algorithm)
    assert_array_equal(indices, expected)
    assert_array_equal(np.diff(distances) == 0, np.diff(np.sort(exact)[:, :k]) == 0)


@pytest.mark.parametrize(
    ("algorithm", "p"), [("kd_tree", 2), ("brute", 1), ("brute", 2), ("brute", 3)]
)
@pytest.mark.parametrize("kind", ["offset", "outlier", "far clusters", "mixed units", "skew"])
@pytest.mark.parametrize("unit", [1, 2.0**-600, 2.0**600])
def test_awkward_tables(algorithm, p, kind, unit):
    rng = np.random.default_rng(1)
    Z = rng.normal(size=(700, 20))
    if kind == "offset":
        Z[:, 0] += 1.7e15
    elif kind == "outlier":
        Z[[3, 650], 2] = 1e25, 1e4
    elif kind == "far clusters":
        Z[::2] += 1e7
    elif kind == "mixed units":
        Z *= np.logspace(-6, 6, 20)
    else:
        Z = np.exp(2 * Z)
    distances, indices = nearest(Z[:600] * unit, Z[600:] * unit, 4, p, algorithm)
    assert_same_neighbours((distances / unit, indices), by_definition(Z[:600], Z[600:], 4, p))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("p", [1, 2, 2.5, np.inf])
def test_predictions_match_scikit_learn(weights, p):
    rng = np.random.default_rng(2)
    X, y = rng.normal(size=(200, 3)), rng.choice(["ash", "elm", "oak"], 200)
    settings = {"n_neighbors": 6, "weights": weights, "p": p}
    for queries in (rng.normal(size=(50, 3)), X[:20], None):
        ours = KNeighborsClassifier(**settings).fit(X, y)
        theirs = reference.KNeighborsClassifier(**settings).fit(X, y)
        assert_same_neighbours(ours.kneighbors(queries), theirs.kneighbors(queries))
        assert_allclose(ours.predict_proba(queries), theirs.predict_proba(queries))
        assert_array_equal(ours.predict(queries), theirs.predict(queries))
        assert_allclose(
            KNeighborsRegressor(**settings).fit(X, X[:, 0]).predict(queries),
            reference.KNeighborsRegressor(**settings).fit(X, X[:, 0]).predict(queries),
        )


def test_a_row_is_not_its_own_neighbour_among_duplicates():
    model = KNeighborsRegressor(2).fit(np.zeros((5, 1)), np.arange(5))
    assert model.kneighbors()[1].tolist() == [[1, 2], [0, 2], [0, 1], [0, 1], [0, 1]]


def test_weights_votes_and_averages_by_hand():
    w = neighbor_weights(np.array([[1.0, 2, 4], [0, 0, 3], [1e-320, 2e-320, 1]]), "distance")
    assert_allclose(w, [[1, 0.5, 0.25], [1, 1, 0], [1, 0.5, 0]], atol=1e-300)
    assert_allclose(vote(np.array([[2, 0, 0]]), w[:1], 3), [[3 / 7, 0, 4 / 7]])
    assert_allclose(weighted_average(np.array([[7.0, 14, 28]]), w[:1]), [12])
    with pytest.raises(ValueError, match="from 0 to 1"):
        vote(np.array([[2, 0], [0, 0]]), np.ones((2, 2)), 2)


@pytest.mark.parametrize(("d", "p", "k"), [(2, 2, 5), (20, 2, 5), (20, 1, 5), (2, 2, 2000)])
def test_memory_is_bounded_for_100_000_rows(d, p, k):
    X = np.random.default_rng(3).normal(size=(100_000, d))
    queries = X[: 100 if k > 5 else 500]  # all their distances would take 80 or 400 MB
    nearest(X[:100], X[:100], 5, p)
    tracemalloc.start()
    indices = nearest(X, queries, k, p)[1]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(indices[:, 0], np.arange(len(queries)))
    assert peak < 60e6


def test_the_model_keeps_its_own_copy_and_works_in_a_search():
    X = pd.DataFrame(np.random.default_rng(4).normal(size=(90, 2)), columns=["a", "b"])
    y = np.where(X["a"] > 0, "yes", "no")
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier())
    search = GridSearchCV(pipeline, {"kneighborsclassifier__n_neighbors": [3, 60]}, cv=3).fit(X, y)
    assert pickle.loads(pickle.dumps(search)).score(X, y) > 0.9
    rows = X.to_numpy(copy=True)
    model = KNeighborsClassifier(1).fit(rows, y)
    rows[:] = 0
    assert_array_equal(model.predict(X.to_numpy()), y)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"n_neighbors": 7}, "n_neighbors=7, but fit saw only 5 rows"),
        ({"n_neighbors": 2.5}, "whole number"),
        ({"p": 0}, "p=0"),
        ({"p": 1e-4}, "overflow"),
        ({"weights": "rank"}, "weights='rank'"),
        ({"metric": "cosine"}, "metric='cosine'"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(ValueError, match=message):
        KNeighborsRegressor(**settings).fit(np.eye(5), np.arange(5)).predict(np.eye(5))


def test_the_search_runs_uncompiled():
    script = """
import numpy as np
from mlteach.neighbors import minkowski, nearest
X = np.random.default_rng(0).normal(size=(40, 2))
for p in (1, 2, 2.5, np.inf):
    for algorithm in ("kd_tree", "brute"):
        expected = minkowski(X, X, p).argsort()[:, :3]
        assert (nearest(X, X, 3, p, algorithm)[1] == expected).all()
"""
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_predicting_in_blocks_changes_nothing(weights):
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(90, 2)), rng.normal(size=90), rng.normal(size=(1100, 2))
    model = KNeighborsRegressor(61, p=1.5, weights=weights).fit(X, y)
    D = cdist(queries, X, "minkowski", p=1.5)
    w = (np.sort(D)[:, 60:61] >= D) / (D if weights == "distance" else 1)
    assert_allclose(model.predict(queries), w @ y / w.sum(axis=1), atol=1e-12)
