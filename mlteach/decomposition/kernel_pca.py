"""Kernel PCA: principal components in a feature space, from inner products alone."""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.utils import Tags

from mlteach._tables import centre
from mlteach._types import Array, Data, Seed
from mlteach._validation import check_choice, check_features, check_memory, check_number
from mlteach.decomposition._base import Decomposition
from mlteach.decomposition.linalg import fix_signs, leading_eigenpairs


def centre_kernel(K: Array, means: Array) -> Array:
    """Inner products after moving the feature space's origin to the training rows' mean.

    K has a column for each training row, and `means` are the column means of the training kernel:
    K̃ᵢⱼ = Kᵢⱼ − (mean of row i) − meansⱼ + (mean of means).
    """
    centred = K - means
    centred -= centred.mean(axis=1, keepdims=True)
    return centred


def kernel_axes(K: Array, means: Array, k: int) -> tuple[Array, Array]:
    """Solve K̃u = λu for the training kernel K. The training rows' scores are then √λ u."""
    values, U = leading_eigenpairs(centre_kernel(K, means), k)
    rounding = max(1e-12 * values[0], 1e-15 * len(K) * np.abs(K.diagonal()).max())
    return np.where(values > rounding, values, 0), fix_signs(U)


def kernel_scores(K: Array, means: Array, values: Array, U: Array) -> Array:
    """K̃u / √λ: the projections of any rows on the axes Σᵢ uᵢ φ(xᵢ) / √λ, which have length one."""
    return centre_kernel(K, means) @ (U / np.sqrt(np.where(values > 0, values, np.inf)))


class KernelPCA(Decomposition):
    """Principal component analysis in the feature space of a kernel.

    n_components: a count, or None for every component with a positive eigenvalue.
    kernel: "linear", "poly", "rbf", "sigmoid" or "precomputed".
    gamma: None means 1 / (number of columns).
    random_state: has no effect, since the solver is deterministic.

    `eigenvalues_` are those of the centred kernel matrix: divide by n − 1 for variances.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        kernel: str = "linear",
        gamma: float | None = None,
        degree: int = 3,
        coef0: float = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        X = check_features(self, X, reset=True, min_rows=2)
        n, d = X.shape
        k = n if self.n_components is None else self.n_components
        self.gamma_ = 1 / d if self.gamma is None else self.gamma
        check_choice("kernel", self.kernel, ("linear", "poly", "rbf", "sigmoid", "precomputed"))
        check_number("n_components", k, 1, integer=True)
        check_number("gamma", self.gamma_, 0)
        check_number("degree", self.degree, 0, 1000, integer=True)
        check_number("coef0", self.coef0)
        check_memory(2 * n * n, f"The kernel matrix of {n:,} rows, with its centred copy,")
        if self.kernel == "precomputed" and (n != d or abs(X - X.T).max() > 1e-6 * abs(X).max()):
            raise ValueError("A precomputed kernel must be a square, symmetric matrix.")
        self.X_fit_ = X.copy()
        K = self._kernel_with_training_rows()(X)
        self.kernel_means_ = K.mean(axis=0)
        values, U = kernel_axes(K, self.kernel_means_, min(k, n))
        if not values.any():
            raise ValueError(
                "The kernel cannot tell the rows apart: they are all alike, or gamma does not "
                "suit their units. Standardise X, or change gamma."
            )
        kept = values > 0 if self.n_components is None else slice(None)
        self.eigenvalues_, self.eigenvectors_ = values[kept], U[:, kept]
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Array:
        return self.fit(X).eigenvectors_ * np.sqrt(self.eigenvalues_)

    def transform(self, X: Data) -> Array:
        X = check_features(self, X, reset=False)
        kernel = self._kernel_with_training_rows()
        fitted = (self.kernel_means_, self.eigenvalues_, self.eigenvectors_)
        size = max(256, 2**17 // len(self.X_fit_))  # rows at a time, so memory stays bounded
        blocks = (X[start : start + size] for start in range(0, len(X), size))
        return np.vstack([kernel_scores(kernel(block), *fitted) for block in blocks])

    def _kernel_with_training_rows(self) -> Callable[[Array], Array]:
        from mlteach import svm  # here, so that PCA alone does not wait for numba to load

        Z, gamma = self.X_fit_, self.gamma_
        centred, mean = centre(Z)
        formula = {
            "precomputed": lambda X: X,
            # Centring the kernel would remove the mean anyway, but only after it had cost digits.
            "linear": lambda X: svm.linear_kernel(X - mean, centred),
            "poly": lambda X: svm.polynomial_kernel(X, Z, self.degree, gamma, self.coef0),
            "rbf": lambda X: svm.rbf_kernel(X, Z, gamma),
            "sigmoid": lambda X: svm.sigmoid_kernel(X, Z, gamma, self.coef0),
        }[self.kernel]

        def kernel(X: Array) -> Array:
            with np.errstate(over="ignore", invalid="ignore"):
                K = formula(X)
                if np.isfinite(K.sum()):
                    return K
            raise ValueError("The kernel overflows. Standardise X, or lower gamma or degree.")

        return kernel

    @property
    def _n_features_out(self) -> int:
        return len(self.eigenvalues_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags
