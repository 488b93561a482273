"""The estimators around `pca.py`."""

from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Self

import numpy as np
from sklearn.utils import gen_batches

from mlteach._tables import centre
from mlteach._types import Array, Data, Seed
from mlteach._validation import check_choice, check_features, check_memory, check_number
from mlteach.decomposition import pca
from mlteach.decomposition._base import Decomposition, Likelihood
from mlteach.decomposition.linalg import standardise


@dataclass(eq=False, repr=False)
class PCA(Likelihood):
    """Principal component analysis. It centres the columns, but does not scale them.

    n_components: a count, a share of the variance such as 0.95, or None for all.
    whiten: divide each score by its standard deviation.
    svd_solver: "covariance_eigh", "full" (the SVD), or "auto" for the quickest accurate one.
    random_state: has no effect, since every solver is exact.

    Fitted: components_ (the axes, as rows), with their explained_variance_,
    explained_variance_ratio_ and singular_values_; noise_variance_ (the mean of the dropped
    variances); mean_, n_components_ and n_samples_.
    """

    n_components: float | None = None
    _: KW_ONLY
    whiten: bool = False
    svd_solver: str = "auto"
    random_state: Seed = None

    def fit(self, X: Data, y: Data = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Array:
        return self._project(self._fit(X))

    def transform(self, X: Data) -> Array:
        """The scores Z = (X − mean) V."""
        return self._project(self._centred(X))

    def inverse_transform(self, X: Data) -> Array:
        """The reconstruction Z Vᵀ + mean of the rows that have these scores."""
        return (self._check_scores(X) * self._score_units()) @ self.components_ + self.mean_

    def _fit(self, X: Data) -> Array:
        solvers = {"full": pca.pca_by_svd, "covariance_eigh": pca.pca_by_eigenvectors}
        check_choice("svd_solver", self.svd_solver, ("auto", *solvers))
        check_choice("whiten", self.whiten, (False, True))
        centred, self.mean_ = centre(
            check_features(self, X, reset=True, min_rows=2, any_order=True)
        )
        n, most = len(centred), min(centred.shape)
        k, share = self._count_or_share(most)
        total = _total_variance(centred)
        variances, V = solvers.get(self.svd_solver, pca.principal_axes)(centred, k)
        if share is not None:
            k = pca.components_for_share(variances / total, share)
        left_over = total - variances[:k].sum()
        if k < most and left_over < pca.RELIABLE_SHARE * total:  # the subtraction has cancelled
            left_over = pca.pca_by_svd(centred, most)[0][k:].sum()
        if self.whiten and variances[k - 1] <= pca.RELIABLE_SHARE * variances[0]:
            pca.correlation_axes(standardise(centred)[0], k)  # refuses to magnify mere rounding
            variances, V = pca.pca_by_svd(centred, k)
            if variances[-1] < 1e-26 * variances[0]:
                raise ValueError("The columns' units differ too much to whiten: standardise them.")
        self.n_samples_, self.n_components_, self._n_features_out = n, k, k
        self.components_ = np.ascontiguousarray(V[:, :k].T)
        self.explained_variance_ = variances[:k]
        self.explained_variance_ratio_ = variances[:k] / total
        self.singular_values_ = np.sqrt((n - 1) * variances[:k])
        self.noise_variance_ = left_over / (most - k) if k < most else 0.0
        return centred

    def _count_or_share(self, most: int) -> tuple[int, float | None]:
        wanted = most if self.n_components is None else self.n_components
        if isinstance(wanted, float | np.floating) and 0 < wanted < 1:
            return most, float(wanted)
        if not isinstance(wanted, Integral):
            raise ValueError(
                f"n_components={wanted!r}, but it must be a whole number, None, "
                "or a share of the variance strictly between 0 and 1."
            )
        check_number("n_components", wanted, 1, most, integer=True)
        return int(wanted), None

    def _score_units(self) -> Array | float:
        return np.sqrt(self.explained_variance_) if self.whiten else 1.0

    def _project(self, centred: Array) -> Array:
        return ((self.components_.T / self._score_units()).T @ centred.T).T  # the quicker way round

    def _model(self) -> tuple[Array, Array]:
        """Probabilistic PCA: the kept variances, and equal noise in every other direction."""
        V, noise = self.components_.T, self.noise_variance_
        C = (V * (self.explained_variance_ - noise)) @ V.T + noise * np.eye(len(V))
        return C, np.ones(len(V))


def _total_variance(centred: Array) -> float:
    cells = centred.ravel(order="K")
    squares = float(np.vdot(cells, cells))
    if not 1e-290 < squares < 1e300:
        raise ValueError(
            "The variance of X is too large or too small for floating point: change its units."
            if cells.any()
            else "Every column of X is constant, so there is no variance to explain."
        )
    return squares / (len(centred) - 1)


@dataclass(eq=False, repr=False)
class KernelPCA(Decomposition):
    """Principal component analysis in the feature space of a kernel.

    n_components: a count, or None for every component with a positive eigenvalue.
    kernel: "linear", "poly", "rbf", "sigmoid" or "precomputed".
    gamma, degree, coef0: the kernel's settings, as in SVC. gamma=None is 1 / (number of columns).
    random_state: has no effect, since the solver is deterministic.

    Fitted: eigenvalues_ (divide by n − 1 for variances) and eigenvectors_ of the centred kernel
    matrix; kernel_means_, its column means before centring; gamma_; X_fit_, the training rows.
    """

    n_components: int | None = None
    _: KW_ONLY
    kernel: str = "linear"
    gamma: float | None = None
    degree: int = 3
    coef0: float = 1
    random_state: Seed = None

    def fit(self, X: Data, y: Data = None) -> Self:
        from mlteach.svm import kernels  # here, or PCA would wait for numba to load

        self.X_fit_ = X = check_features(self, X, reset=True, min_rows=2).copy()
        n, d = X.shape
        k = n if self.n_components is None else self.n_components
        self.gamma_ = 1 / d if self.gamma is None else self.gamma
        check_number("n_components", k, 1, integer=True)
        check_number("gamma", self.gamma_, 0)
        check_number("degree", self.degree, 0, 1000, integer=True)
        check_number("coef0", self.coef0)
        check_memory(2 * n * n, f"The kernel matrix of {n:,} rows, with its centred copy,")
        self._formula = kernels.named_kernel(self.kernel, self.degree, self.gamma_, self.coef0)
        if self.kernel == "precomputed":
            kernels.check_precomputed(X, 1e-6)
        K = self._kernel(X)
        self.kernel_means_ = K.mean(axis=0)
        values, U = pca.kernel_axes(K, self.kernel_means_, min(k, n))
        if not values.any():
            raise ValueError(
                "The kernel cannot tell the rows apart: they are all alike, or gamma does not "
                "suit their units. Standardise X, or change gamma."
            )
        kept = values > 0 if self.n_components is None else slice(None)
        self.eigenvalues_, self.eigenvectors_ = values[kept], U[:, kept]
        self._n_features_out = len(self.eigenvalues_)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Array:
        return self.fit(X).eigenvectors_ * np.sqrt(self.eigenvalues_)

    def transform(self, X: Data) -> Array:
        """The scores of any rows, a block at a time so that memory stays bounded."""
        X = check_features(self, X, reset=False)
        fitted = (self.kernel_means_, self.eigenvalues_, self.eigenvectors_)
        blocks = gen_batches(len(X), max(256, 2**17 // len(self.X_fit_)))
        return np.vstack([pca.kernel_scores(self._kernel(X[rows]), *fitted) for rows in blocks])

    def _kernel(self, X: Array) -> Array:
        # Centring the linear kernel would remove an offset anyway, but only after it cost digits.
        Z = self.X_fit_
        with np.errstate(over="ignore", invalid="ignore"):
            K = self._formula(*((X - Z[0], Z - Z[0]) if self.kernel == "linear" else (X, Z)))
            if np.isfinite(K.sum()):
                return K
        raise ValueError("The kernel overflows. Standardise X, or lower gamma or degree.")
