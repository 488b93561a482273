import _thread
import signal
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import svm as reference
from sklearn.datasets import make_classification, make_friedman1, make_moons
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from mlteach import datasets, svm
from mlteach.svm import SVC, SVR, solver
from mlteach.svm.kernels import KernelMatrix

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf"},
    {"kernel": "rbf", "gamma": "auto", "C": 30},
    {"kernel": "poly", "degree": 2, "coef0": 1},
    {"kernel": "sigmoid", "gamma": 0.01},
]
seeds = st.integers(0, 10**6)


def classes(n, c=2):
    return make_classification(n, 6, n_informative=4, n_classes=c, random_state=1)


def coefficients(model, n):
    beta = np.zeros(n)
    beta[model.support_] = model.dual_coef_[0]
    return beta, model.intercept_[0]


def test_kernels_match_scikit_learn():
    X, Z = np.random.default_rng(0).normal(size=(2, 9, 4))
    assert_allclose(svm.linear_kernel(X, Z), pairwise.linear_kernel(X, Z))
    assert_allclose(svm.rbf_kernel(X, Z, 0.3), pairwise.rbf_kernel(X, Z, 0.3))
    assert_allclose(svm.sigmoid_kernel(X, Z, 0.3, 1), pairwise.sigmoid_kernel(X, Z, 0.3, 1))
    assert_allclose(
        svm.polynomial_kernel(X, Z, 4, 0.3, 2), pairwise.polynomial_kernel(X, Z, 4, 0.3, 2)
    )


@pytest.mark.parametrize("settings", KERNELS, ids=str)
@pytest.mark.parametrize(("n", "c"), [(80, 2), (600, 2), (200, 4)])
def test_classifier_matches_scikit_learn(settings, n, c):
    X, y = classes(n + 50, c)
    y = np.array(list("dbca"))[y]
    ours, theirs = (m(tol=1e-7, **settings).fit(X[:n], y[:n]) for m in (SVC, reference.SVC))
    assert_array_equal(ours.predict(X), theirs.predict(X))
    assert_array_equal(ours.support_, theirs.support_)
    assert_array_equal(ours.n_support_, theirs.n_support_)
    # LIBSVM keeps its kernel values in float32, which limits the agreement.
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-3)
    assert_allclose(ours.dual_coef_, theirs.dual_coef_, atol=1e-2 * ours.C)
    for shape in ("ovr", "ovo"):
        ours.decision_function_shape = theirs.decision_function_shape = shape
        assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-3)
    if settings["kernel"] == "linear":
        assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)


@pytest.mark.parametrize("settings", KERNELS, ids=str)
@pytest.mark.parametrize("n", [60, 600])
def test_regressor_matches_scikit_learn(settings, n):
    X, y = make_friedman1(n, noise=1, random_state=0)
    weights = np.random.default_rng(0).uniform(0.5, 2, n)
    ours, theirs = (m(tol=1e-7, **settings).fit(X, y, weights) for m in (SVR, reference.SVR))
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-3)
    assert_array_equal(ours.support_, theirs.support_)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5}])
def test_weights_and_broken_ties_match_scikit_learn(class_weight):
    X, y = classes(150, 3)
    y[:30] = 1
    weights = np.random.default_rng(0).uniform(0.2, 3, len(y))
    ours, theirs = (
        m(class_weight=class_weight, tol=1e-7, break_ties=True).fit(X, y, weights)
        for m in (SVC, reference.SVC)
    )
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-4)
    assert_array_equal(ours.predict(3 * X), theirs.predict(3 * X))


@given(seeds, st.sampled_from([4, 30, 450]), st.sampled_from([1e-3, 1, 300]), st.booleans())
def test_solutions_certify_themselves(seed, n, C, linear):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3)).round(seed % 3)  # equal rows with unequal labels
    y = np.where(X[:, 0] + rng.normal(size=n) > 0, 1, -1)
    y[:2] = -1, 1
    K = svm.linear_kernel(X, X) if linear else svm.rbf_kernel(X, X, 0.5)
    settings = {"C": C, "kernel": "linear" if linear else "rbf", "gamma": 0.5, "tol": 1e-6}

    beta, b = coefficients(SVC(**settings).fit(X, y), n)
    alpha = beta * y
    assert alpha.min() >= 0 and alpha.max() <= C and abs(beta.sum()) < 1e-9 * C
    assert svm.kkt_violations(alpha, b, y, K, C).max() < 1e-6
    assert -1e-9 * n * C < svm.duality_gap(alpha, b, y, K, C) < 1e-6 * n * C
    assert svm.kkt_violations(alpha, b + 3, y, K, C).max() > 0.5
    assert svm.duality_gap(alpha / 2, b, y, K, C) > 1e-6 * alpha.sum()

    n = min(n, 100)
    X, K, target = X[:n], K[:n, :n], X[:n, 0] + rng.normal(size=n)
    beta, b = coefficients(SVR(**settings).fit(X, target), n)
    assert np.abs(beta).max() <= C and abs(beta.sum()) < 1e-9 * C
    assert svm.svr_kkt_violations(beta, b, target, K, C, 0.1).max() < 1e-6
    assert -1e-9 * n * C < svm.svr_duality_gap(beta, b, target, K, C, 0.1) < 1e-6 * n * C
    assert svm.svr_kkt_violations(beta, b + 20, target, K, C, 0.1).max() > 1


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_hard_margin_of_a_case_worked_by_hand(unit):
    X, y = unit * np.array([[0.0, 0], [2, 2], [3, 4], [-1, -2]]), np.array([-1, 1, 1, -1])
    model = SVC(kernel="linear", C=np.inf).fit(X, y)
    beta, b = coefficients(model, 4)
    assert_allclose(model.coef_ * unit, [[0.5, 0.5]])
    assert_allclose([*beta * unit**2, b], [-0.25, 0.25, 0, 0, -1])
    assert_allclose(svm.margin_width(beta * y, y, X @ X.T), np.sqrt(8) * unit)
    assert abs(svm.duality_gap(beta * y, b, y, X @ X.T, np.inf)) * unit**2 < 1e-12


def test_a_narrow_hard_margin_is_found():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    y = np.sign(X.sum(axis=1))
    model = SVC(kernel="linear", C=np.inf).fit(X, y)
    assert (y * model.decision_function(X)).min() == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "X", "y"),
    [
        (SVC(kernel="linear"), *make_moons(100, random_state=0)),
        (SVC(kernel="linear"), *classes(1000)),
        (SVC(), [[0], [0], [1]], [0, 1, 1]),
        (SVC(kernel="linear"), [[5], [5]], [0, 1]),
        (SVR(kernel="linear"), [[0], [1], [2]], [0, 5, 0]),
    ],
)
def test_an_impossible_hard_margin_is_refused(model, X, y):
    with pytest.raises(ValueError, match="not separable"):
        model.set_params(C=np.inf).fit(X, y)


def test_steps_climb_the_dual_to_the_fitted_model():
    X, y = make_moons(60, noise=0.3, random_state=0)
    y, K = 2 * y - 1, svm.rbf_kernel(X, X)
    steps = list(svm.smo_steps(K, y, tol=1e-6))
    assert not steps[0].alpha.any() and {len(step.pair) for step in steps[1:]} == {2}
    assert (np.diff([svm.dual_objective(step.alpha, y, K) for step in steps]) > 0).all()
    f = K @ (steps[-1].alpha * y) + steps[-1].b
    assert_allclose(f, SVC(gamma=1, tol=1e-6).fit(X, y).decision_function(X), atol=1e-5)
    with pytest.raises(ValueError, match="both −1 and"):
        next(svm.smo_steps(K, y > 0))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_offset_changes_nothing(kernel):
    X, y = classes(100)
    X = np.round(4 * X)
    near, far = (
        SVC(kernel=kernel, gamma=0.02, tol=1e-8).fit(Z, y).decision_function(Z)
        for Z in (X, X + 1.7e9)
    )
    assert_allclose(far, near, atol=1e-7)


def test_distant_clusters_keep_their_own_detail():
    x = np.arange(40.0)[:, None]
    y = np.tile(np.abs(x[:, 0] - 18) < 8, 2)
    near, far = (
        SVC(gamma=0.05, tol=1e-8).fit(Z, y).decision_function(Z)
        for Z in (np.vstack([x, x + 100]), np.vstack([x, x + 1.7e9]))
    )
    assert_allclose(far, near, atol=1e-6)


@pytest.mark.parametrize(("unit", "offset"), [(1e-9, 0), (1e12, 0), (1, 1.7e9)])
def test_regression_follows_the_units_of_y(unit, offset):
    X, y = make_friedman1(80, random_state=0)
    scaled = SVR(C=unit, epsilon=0.1 * unit).fit(X, y * unit + offset).predict(X)
    assert_allclose((scaled - offset) / unit, SVR(tol=1e-8).fit(X, y).predict(X), atol=0.01)


def test_raw_units_converge_with_a_linear_kernel():
    credit = datasets.load("german_credit")[:500]
    X = pd.get_dummies(credit.iloc[:, :-1], dtype=float).to_numpy(float)
    model = SVC(kernel="linear").fit(X, credit.iloc[:, -1])
    y = np.where(credit.iloc[:, -1] == model.classes_[1], 1, -1)
    beta, b = coefficients(model, len(y))
    assert svm.kkt_violations(beta * y, b, y, X @ X.T, 1).max() < 1e-3


def test_no_free_support_vector_and_no_support_vector():
    X, y = np.array([[-3], [-2], [-0.5], [1], [2], [4]]), [0, 0, 0, 1, 1, 1]
    ours, theirs = (m(kernel="linear", C=1e-3).fit(X, y) for m in (SVC, reference.SVC))
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-8)
    for kernel in ("linear", "rbf"):
        assert_allclose(SVR(kernel=kernel, epsilon=9).fit(X, y).predict(X), 0.5)


def test_precomputed_and_callable_kernels():
    X, y = classes(900, 2)
    K, want = X @ X.T, SVC(kernel="linear", tol=1e-8).fit(X, y).decision_function(X)
    assert_allclose(SVC(kernel="precomputed", tol=1e-8).fit(K, y).decision_function(K), want, 1e-4)
    given = SVC(kernel=lambda A, B: A @ B.T, tol=1e-8).fit(X, y)
    assert_allclose(given.decision_function(X), want, 1e-4)
    assert GridSearchCV(SVC(kernel="precomputed"), {"C": [0.1, 1]}).fit(K, y).best_score_ > 0.6


@given(seeds)
def test_a_small_cache_returns_the_right_rows(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(32, 2))
    K = KernelMatrix(svm.rbf_kernel, X, cache_size=5 * 32 * 8 / 2**20)
    for _ in range(10):
        rows, weights = rng.choice(12, 7, replace=False), rng.normal(size=7)
        got = K.combine(rows, weights, keep=weights > -1)
        assert_allclose(got, weights @ svm.rbf_kernel(X[rows], X), atol=1e-12)
        assert 0 < len(K.cache) <= 5


def test_more_free_vectors_than_a_working_set_holds(monkeypatch):
    X, y = classes(600)
    want = SVC(gamma=2, C=10, tol=1e-6).fit(X, y).decision_function(X)
    monkeypatch.setattr(solver, "MAX_FREE", 100)
    assert_allclose(SVC(gamma=2, C=10, tol=1e-6).fit(X, y).decision_function(X), want, atol=1e-5)


def test_memory_is_far_below_the_kernel_matrix():
    X, y = classes(4000)
    SVC().fit(X[:20], y[:20])
    tracemalloc.start()
    SVC(cache_size=1).fit(X, y).predict(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(X) ** 2 / 10


@pytest.mark.parametrize(
    ("settings", "cause"),
    [({"max_iter": 5}, "after 5 steps"), ({"kernel": "linear", "C": 1e16}, "rounding")],
)
def test_failure_to_converge_is_explained(settings, cause):
    with pytest.warns(ConvergenceWarning, match=cause):
        assert SVC(**settings).fit(*classes(100)).fit_status_ == 1


def test_a_long_fit_can_be_interrupted(request):
    # A background job starts with Ctrl-C ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    X, y = classes(100_000)
    model = SVC(C=1000).fit(X[:20], y[:20])
    timer = threading.Timer(0.2, _thread.interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        try:
            model.fit(X, y)
        finally:
            timer.cancel()
    assert model.shape_fit_ == (20, 6)


@pytest.mark.parametrize(
    ("settings", "scale", "message"),
    [
        ({"C": 0}, 1, "C=0"),
        ({"kernel": "gauss"}, 1, "kernel='gauss'"),
        ({"gamma": -1}, 1, "gamma=-1"),
        ({"kernel": "precomputed"}, 1, "square"),
        ({"kernel": lambda A, B: A * B}, 1, r"30 × 30 matrix, but .* \(30, 6\)"),
        ({"class_weight": {"typo": 2}}, 1, "typo"),
        ({"class_weight": {0: 0}}, 1, "zero weight"),
        ({"kernel": "poly", "gamma": 1}, 1e120, "overflow"),
        ({}, 1e200, "overflow"),
    ],
)
def test_bad_input_is_named(settings, scale, message):
    X, y = classes(30)
    with pytest.raises(ValueError, match=message):
        SVC(**settings).fit(X * scale, y)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("model", [SVC(gamma=0.5, tol=1e-11), SVR(gamma=0.5, tol=1e-11)], ids=str)
def test_scikit_learn_estimator_checks(model):
    """A fixed γ, since "scale" counts a repeated row twice but a row of weight 2 once."""
    check_estimator(model)


def test_a_target_that_would_overflow_is_refused():
    with pytest.raises(ValueError, match="overflow"):
        SVR().fit([[0], [1]], [0, 1e200])


@pytest.mark.parametrize("name", ["linear", "polynomial", "rbf", "sigmoid"])
def test_a_kernel_refuses_a_huge_matrix_and_unequal_columns(name):
    kernel, X = getattr(svm, f"{name}_kernel"), np.ones((100_000, 2))
    with pytest.raises(ValueError, match=r"74\.5 GiB of memory; the limit is 4"):
        kernel(X, X)
    with pytest.raises(ValueError, match="same columns"):
        kernel([[1, 2]], [[1, 2, 3]])


def test_smo_works_on_lists_and_refuses_what_it_cannot_use():
    K, beta, limits = [[0, 0], [0, 4]], [0.0, 0.0], ([-9, 0], [0, 9])
    assert svm.smo(K, [-1.0, 1.0], beta, *limits, 0, 1e-9, 5) == 1
    assert beta == [-0.5, 0.5]
    with pytest.raises(ValueError, match="floats"):
        svm.smo(K, [-1, 1], [0, 0], *limits, 0, 1e-9, 5)
    for short in range(5):
        arrays = [np.eye(3), *np.zeros((4, 3))]
        arrays[short] = arrays[short][:2]
        with pytest.raises(ValueError, match=r"n × n|same length"):
            svm.smo(*arrays, 0.0, 1e-9, 5)


@pytest.mark.filterwarnings("error")
def test_a_hard_margin_ignores_a_row_without_weight():
    model = svm.SVC(C=np.inf).fit([[0], [1], [2]], [0, 1, 0], sample_weight=[1, 1, 0])
    assert model.support_.tolist() == [0, 1]
