"""The factor analysis estimator: x = μ + Lf + ε, fitted on the correlation scale."""

import warnings
from typing import Any, Self

import numpy as np

from mlteach._tables import centre
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    check_choice,
    check_features,
    check_fitted,
    check_memory,
    check_number,
)
from mlteach.decomposition import factor_model as model
from mlteach.decomposition._base import Decomposition
from mlteach.decomposition.linalg import Gram, few_of_many, gaussian_log_density, standardise
from mlteach.decomposition.pca import RANK_SHARE
from mlteach.decomposition.rotation import CRITERIA, orthomax, standard_order


class HeywoodWarning(UserWarning):
    """The fit wanted a uniqueness of about zero or below."""


class FactorAnalysis(Decomposition):
    """Explain the correlations between columns by a few common factors.

    method: "ml" (maximum likelihood), "principal_axis" or "principal_component".
    rotation: None, "varimax", "quartimax", "equamax" or "parsimax".
    normalize: rotate with Kaiser's normalisation, as R's factanal does.
    min_uniqueness: the floor in the two iterative methods. Reaching it is a Heywood case.
    random_state: seeds the starts of the rotation.

    In the units of X: `components_` (factors × variables), `noise_variance_`, `mean_`, `scale_`.
    On the correlation scale: `loadings_` (variables × factors), `communalities_`, `uniquenesses_`,
    and `history_`, the uniquenesses after each step. `heywood_` marks the variables on the floor.
    Maximum likelihood adds `loglike_` and the test of fit: `discrepancy_`, `chi_square_`, `dof_`
    and `p_value_`.
    """

    def __init__(
        self,
        n_components: int | None = None,
        method: str = "ml",
        rotation: str | None = None,
        *,
        normalize: bool = False,
        min_uniqueness: float = model.MIN_UNIQUENESS,
        tol: float = 1e-8,
        max_iter: int = 1000,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.rotation = rotation
        self.normalize = normalize
        self.min_uniqueness = min_uniqueness
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Data, y: Data = None) -> Self:
        X = check_features(self, X, reset=True, min_rows=2, any_order=True)
        n, d = X.shape
        k = d if self.n_components is None else self.n_components
        self._check_parameters(d, k)
        centred, self.mean_ = centre(X)
        Z, self.scale_ = standardise(centred)
        if not self.scale_.all():
            raise ValueError(
                f"Column {self._names(self.scale_ == 0)} is constant, so it has no correlations "
                "to explain. Drop it."
            )
        L = self._extract(self._correlations(Z, k), n, k)
        self.uniquenesses_, self.n_iter_ = self.history_[-1], len(self.history_)
        self._report(d, k)
        L = L @ standard_order(L)
        self.rotation_matrix_ = np.eye(k)
        if self.rotation is not None and k > 1:
            L, self.rotation_matrix_ = orthomax(
                L, self.rotation, self.normalize, random_state=self.random_state
            )
        self.loadings_, self.communalities_ = L, model.communalities(L)
        self.components_ = L.T * self.scale_
        self.noise_variance_ = self.uniquenesses_ * self.scale_**2
        return self

    def transform(self, X: Data) -> Array:
        """Regression (Thomson) scores: the expected factors given each row."""
        centred = self._centred(X)
        return centred @ (model.score_weights(self.loadings_, self.uniquenesses_) / self.scale_).T

    def get_covariance(self) -> Array:
        """The covariance that the model implies, in the units of X."""
        check_fitted(self)
        return model.implied_correlation(self.components_.T, self.noise_variance_)

    def get_precision(self) -> Array:
        """The inverse of `get_covariance()`."""
        check_fitted(self)
        C = model.implied_correlation(self.loadings_, self.uniquenesses_)
        return np.linalg.inv(C) / np.outer(self.scale_, self.scale_)

    def score_samples(self, X: Data) -> Array:
        """Each row's log-likelihood."""
        Z = self._centred(X) / self.scale_
        C = model.implied_correlation(self.loadings_, self.uniquenesses_)
        return gaussian_log_density(Z, C) - np.log(self.scale_).sum()

    def score(self, X: Data, y: Data = None) -> float:
        return float(self.score_samples(X).mean())

    def _check_parameters(self, d: int, k: int) -> None:
        check_choice("method", self.method, ("ml", "principal_axis", "principal_component"))
        check_choice("rotation", self.rotation, (None, *CRITERIA))
        check_number("n_components", k, 0, d, integer=True)
        check_number("min_uniqueness", self.min_uniqueness, 1e-8, 0.5)
        check_number("tol", self.tol, 0)
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_memory(4 * d * d, f"Factoring the correlations of {d:,} columns")

    def _correlations(self, Z: Array, k: int) -> Any:
        """R = ZᵀZ / n. If that is far larger than Z, maximum likelihood multiplies by Z instead."""
        n, d = Z.shape
        if self.method == "ml" and 3 * n < d and few_of_many(k, d):
            return Gram(Z / np.sqrt(n))
        R = Z.T @ Z
        R /= n
        np.fill_diagonal(R, 1)
        return R

    def _extract(self, R: Array, n: int, k: int) -> Array:
        """The unrotated loadings, by the chosen method. Sets `history_`."""
        for name in ("loglike_", "discrepancy_", "chi_square_", "dof_", "p_value_"):
            self.__dict__.pop(name, None)  # they would describe an earlier fit
        if self.method == "principal_component":
            L = model.principal_loadings(R, k)
            history = [np.maximum(1 - model.communalities(L), RANK_SHARE)]
        elif self.method == "principal_axis":
            history, settings = [], (self.min_uniqueness, self.tol, self.max_iter)
            for L, psi in model.principal_axis_steps(R, k, *settings):  # noqa: B007
                history.append(psi)
        else:
            path, test = self._most_likely(R, n, k)
            history, losses = [psi for psi, _ in path], [loss for _, loss in path]
            L, _ = model.most_likely_loadings(R, history[-1], k)
            constant = len(R) * np.log(2 * np.pi) + 2 * np.log(self.scale_).sum()
            self.loglike_ = [-n / 2 * (constant + loss) for loss in losses]
            self.discrepancy_, self.chi_square_, self.dof_, self.p_value_ = test
        self.history_ = np.array(history)
        return L

    def _most_likely(
        self, R: Array, n: int, k: int
    ) -> tuple[list[tuple[Array, float]], model.FitTest]:
        """With too few factors the likelihood can have several peaks, so a poor fit is retried."""
        settings = (self.min_uniqueness, self.tol, self.max_iter)
        path = model.maximum_likelihood_path(R, k, *settings)
        test = model.likelihood_ratio_test(R, path[-1][1], n, k)
        if test.p_value < 1e-3:
            other = model.maximum_likelihood_path(R, k, *settings, start=np.ones(len(R)))
            if other[-1][1] < path[-1][1] - 1e-8:
                return other, model.likelihood_ratio_test(R, other[-1][1], n, k)
        return path, test

    def _report(self, d: int, k: int) -> None:
        """Warn of whatever makes an iterative fit doubtful."""
        self.heywood_ = np.zeros(d, dtype=bool)
        if self.method == "principal_component":
            return
        self.heywood_ = self.uniquenesses_ <= self.min_uniqueness * (1 + 1e-6)
        if self.n_iter_ == self.max_iter:
            self._warn_unconverged()
        if model.degrees_of_freedom(d, k) < 0:
            most = max(m for m in range(k) if model.degrees_of_freedom(d, m) >= 0)
            message = (
                f"{d} columns identify at most {most} factors. With {k}, other loadings and "
                "uniquenesses fit as well as these: lower n_components."
            )
            warnings.warn(message, UserWarning, stacklevel=3)
        if self.heywood_.any():
            message = (
                f"Heywood case: the uniqueness of column {self._names(self.heywood_)} stopped at "
                f"min_uniqueness={self.min_uniqueness:g}. Try fewer factors, or drop a column that "
                "nearly repeats others; lower the floor if the noise really is that small."
            )
            warnings.warn(message, HeywoodWarning, stacklevel=3)

    def _names(self, chosen: Array) -> str:
        names = getattr(self, "feature_names_in_", np.arange(len(chosen)))[chosen].tolist()
        return ", ".join(map(repr, names[:5])) + (" and others" if len(names) > 5 else "")
