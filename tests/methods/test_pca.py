import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import decomposition as reference

from mlteach import datasets
from mlteach import decomposition as dec
from mlteach.decomposition import PCA, KernelPCA
from mlteach.decomposition.linalg import leading_eigenpairs

seeds = st.integers(0, 10_000)


def table(n, d, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, d)) @ rng.normal(size=(d, d)) + rng.normal(size=d)


@pytest.mark.parametrize("solver", ["auto", "full", "covariance_eigh"])
@pytest.mark.parametrize("whiten", [False, True])
@pytest.mark.parametrize(
    ("n", "d", "k"), [(80, 6, None), (80, 6, 0.9), (15, 40, 4), (90, 50, 3), (200, 130, 3)]
)
def test_pca_equals_scikit_learn(n, d, k, whiten, solver):
    X, new = table(n, d), table(7, d, seed=1)
    ours = PCA(k, whiten=whiten, svd_solver=solver)
    theirs = reference.PCA(k, whiten=whiten, svd_solver="full")
    assert_allclose(ours.fit_transform(X), theirs.fit_transform(X), atol=1e-7)
    for name in vars(theirs):
        if name.endswith("_"):
            assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-8, err_msg=name)
    scores = ours.transform(new)
    assert_allclose(scores, theirs.transform(new), atol=1e-7)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-7)


def test_likelihood_equals_scikit_learn_and_ignores_whitening():
    X = table(80, 6)
    want = reference.PCA(2).fit(X).score_samples(X)
    assert_allclose(PCA(2).fit(X).score_samples(X), want)
    assert_allclose(PCA(2, whiten=True).fit(X).score(X), want.mean())


def test_pca_equals_prcomp():
    """R 4.2.2: prcomp(X)$sdev and prcomp(X, scale.=TRUE)$sdev."""
    X = datasets.load("us_state_indicators").drop(columns="state")
    raw = [208.42416341, 19.17439053, 10.608776, 4.08720043, 2.11453063, 1.39121904, 1.01347016]
    scaled = [2.0154347, 1.2066905, 0.81626087, 0.68728219, 0.39531223, 0.3492239, 0.25505543]
    assert_allclose(PCA().fit(X).explained_variance_ ** 0.5, raw, atol=1e-7)
    assert_allclose(PCA().fit(X / X.std()).explained_variance_ ** 0.5, scaled, atol=1e-7)


def test_pca_equals_princomp_once_the_divisor_is_n():
    """R 4.2.2: princomp(X)$sdev, and the first score and axis of princomp(X, cor=TRUE)."""
    X = datasets.load("us_state_indicators").drop(columns="state")
    sdev = [206.3707, 18.98548, 10.50425, 4.046931, 2.093697, 1.377512, 1.003485]
    axis = [0.4308735, 0.4514091, -0.3338277, 0.2965597, 0.4736491, -0.3702265, 0.22311]
    assert_allclose(PCA().fit(X).singular_values_ / np.sqrt(len(X)), sdev, rtol=1e-6)
    model = PCA()
    assert model.fit_transform(X / X.std(ddof=0))[0, 0] == pytest.approx(1.67508463795222)
    assert_allclose(model.components_[0], axis, atol=1e-7)


@given(seeds, st.integers(2, 12), st.integers(1, 12))
def test_all_components_are_orthonormal_and_lose_nothing(seed, n, d):
    X = table(n, d, seed)
    model = PCA().fit(X)
    assert_allclose(model.components_ @ model.components_.T, np.eye(min(n, d)), atol=1e-7)
    assert_allclose(model.inverse_transform(model.transform(X)), X, atol=1e-7)
    assert model.explained_variance_ratio_.sum() == pytest.approx(1)


@given(seeds)
def test_no_direction_beats_the_first_component(seed):
    centred, _ = dec.centre(table(30, 4, seed))
    variances, V = dec.pca_by_eigenvectors(centred, 1)
    assert dec.variance_along(centred, 3 * V[:, 0]) == pytest.approx(variances[0])
    assert dec.variance_along(centred, np.random.default_rng(seed).normal(size=4)) < variances[0]


def test_a_share_must_be_strictly_exceeded():
    assert dec.components_for_share(np.array([0.5, 0.25, 0.25]), 0.75) == 3
    assert dec.components_for_share(np.array([0.5, 0.25, 0.25]), 0.74) == 2


@pytest.mark.parametrize("d", [4, 120])
@pytest.mark.parametrize(("unit", "offset"), [(1, 1.7e9), (1e-100, 0), (1e100, 0)])
def test_pca_ignores_offsets_and_a_common_unit(unit, offset, d):
    X = table(150, d)
    want, got = PCA(3).fit(X), PCA(3).fit(X * unit + offset)
    assert_allclose(got.explained_variance_ / unit**2, want.explained_variance_, rtol=1e-6)
    assert_allclose(got.components_, want.components_, atol=1e-5)


def test_small_variances_survive_beside_huge_ones():
    X = table(100, 3) * [1, 1e9, 1e-2]
    want = np.linalg.svd(X - X.mean(axis=0), compute_uv=False) ** 2 / 99
    assert_allclose(PCA().fit(X).explained_variance_, want, rtol=1e-5)
    assert_allclose(PCA(1).fit(X).noise_variance_, want[1:].mean(), rtol=1e-5)
    assert_allclose(np.cov(PCA(whiten=True).fit_transform(X).T), np.eye(3), atol=1e-4)


def test_tied_eigenvalues_are_all_found():
    values, V = leading_eigenpairs(np.diag([5.0] * 3 + [1.0] * 147), 4)
    assert_allclose(values, [5, 5, 5, 1])
    assert_allclose(V.T @ V, np.eye(4), atol=1e-10)


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("sharpness", [0.3, 1, 3, 10, 30])
@pytest.mark.parametrize("shape", ["ring", (15, 15), (6, 6, 6), (2,) * 7], ids=str)
def test_kernel_pca_finds_the_repeated_eigenvalues_of_a_symmetric_shape(shape, sharpness, k):
    turn = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    X = np.c_[np.cos(turn), np.sin(turn)] if shape == "ring" else np.argwhere(np.ones(shape))
    settings = {"kernel": "rbf", "gamma": sharpness / X.var(axis=0).sum()}
    want = reference.KernelPCA(eigen_solver="dense", **settings).fit(X).eigenvalues_[:k]
    assert_allclose(KernelPCA(k, **settings).fit(X).eigenvalues_, want)


def test_a_covariance_too_large_to_hold_is_refused():
    X = np.random.default_rng(0).normal(size=(4, 30_000))
    with pytest.raises(ValueError, match="the limit is"):
        PCA(2).fit(X).score(X)


@pytest.mark.parametrize(
    ("model", "X", "message"),
    [
        (PCA(4), table(9, 3), "n_components=4"),
        (PCA(1.0), table(9, 3), "share of the variance"),
        (PCA("mle"), table(9, 3), "n_components='mle'"),
        (PCA(), np.full((9, 3), 0.1), "constant"),
        (PCA(), table(9, 3) * 1e200, "units"),
        (PCA(whiten=True), table(9, 2)[:, [0, 1, 1]], "rank 2"),
        (PCA(whiten=True), table(9, 2) * [1e-20, 1], "standardise"),
        (PCA(whiten=True), table(3, 5), "rank 2"),
        (KernelPCA(kernel="cosine"), table(9, 3), "kernel='cosine'"),
        (KernelPCA(kernel="precomputed"), table(3, 3), "symmetric"),
        (KernelPCA(2, kernel="rbf"), np.full((150, 2), 0.1), "all alike"),
        (KernelPCA(kernel="poly"), table(9, 3) * 1e100, "overflows"),
        (KernelPCA(2), np.zeros((100_000, 1)), "the limit is"),
    ],
)
def test_refusals_name_the_cause(model, X, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X)


@pytest.mark.parametrize("n", [40, 300])
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid", "precomputed"])
def test_kernel_pca_equals_scikit_learn(kernel, n):
    X, new = table(n, 4) / 3, table(600, 4, seed=1) / 3
    if kernel == "precomputed":
        X, new = (X @ X.T) ** 2, (new @ X.T) ** 2
    ours, theirs = KernelPCA(3, kernel=kernel), reference.KernelPCA(3, kernel=kernel)
    assert_allclose(ours.fit_transform(X), theirs.fit_transform(X), atol=1e-8)
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_)
    assert_allclose(ours.transform(new), theirs.transform(new), atol=1e-8)


@given(seeds, st.sampled_from([0, 1.7e9]))
def test_the_linear_kernel_gives_pca(seed, offset):
    X = table(25, 3, seed) + offset
    want = np.abs(PCA().fit_transform(X))
    assert_allclose(np.abs(KernelPCA().fit(X).transform(X)), want, atol=1e-5)


def test_components_beyond_the_rank_of_the_kernel_are_zero():
    X = table(25, 2)
    scores = KernelPCA(4).fit(X).transform(X + 1)
    assert scores[:, :2].all()
    assert not scores[:, 2:].any()


def test_kernel_pca_has_its_own_limits_on_symmetry_and_degree():
    with pytest.raises(ValueError, match="symmetric"):
        KernelPCA(kernel="precomputed").fit([[1, 0.5], [0.5 + 3e-6, 1]])
    X = [[0.0], [0.01], [0.03]]
    assert KernelPCA(1, kernel="poly", degree=1000).fit(X).eigenvalues_ > 0
    with pytest.raises(ValueError, match="degree=1001"):
        KernelPCA(1, kernel="poly", degree=1001).fit(X)
