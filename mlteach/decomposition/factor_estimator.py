"""The estimator around `factor_model.py`."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np

from mlteach._tables import centre
from mlteach._types import Array, Data, Seed
from mlteach._validation import check_choice, check_features, check_memory, check_number
from mlteach.decomposition import factor_model as model
from mlteach.decomposition._base import Likelihood
from mlteach.decomposition.linalg import standardise


class HeywoodWarning(UserWarning):
    """The fit wanted a uniqueness of about zero or below."""


@dataclass(eq=False, repr=False)
class FactorAnalysis(Likelihood):
    """Explain the correlations between columns by a few common factors: x = μ + Lf + ε.

    n_components: the number of factors; None for as many as there are columns.
    method: "ml" (maximum likelihood), "principal_axis" or "principal_component".
    rotation: None, "varimax", "quartimax", "equamax" or "parsimax". random_state draws its starts.
    normalize: rotate with Kaiser's normalisation, as R's factanal does.
    min_uniqueness: the floor in the two iterative methods. Reaching it is a Heywood case.
    max_iter, tol: stop after this many steps, or when the slope (or ψ's change) is below tol.

    Fitted, in the units of X: components_ (factors × variables), noise_variance_, mean_, scale_.
    On the correlation scale: loadings_ (variables × factors), rotation_matrix_, communalities_,
    uniquenesses_, and history_, the uniquenesses after each of the n_iter_ steps. heywood_ marks
    the variables on the floor. Maximum likelihood adds loglike_, after each step, and the test of
    fit: discrepancy_, chi_square_, dof_ and p_value_.
    """

    n_components: int | None = None
    method: str = "ml"
    rotation: str | None = None
    _: KW_ONLY
    normalize: bool = False
    min_uniqueness: float = model.FLOOR
    tol: float = 1e-8
    max_iter: int = 1000
    random_state: Seed = 0

    def fit(self, X: Data, y: Data = None) -> Self:
        X = check_features(self, X, reset=True, min_rows=2, any_order=True)
        d = X.shape[1]
        k = self._n_features_out = d if self.n_components is None else self.n_components
        check_number("n_components", k, 0, d, integer=True)
        check_choice("method", self.method, ("ml", "principal_axis", "principal_component"))
        check_choice("rotation", self.rotation, (None, *model.CRITERIA))
        check_choice("normalize", self.normalize, (False, True))
        check_number("min_uniqueness", self.min_uniqueness, 1e-8, 0.5)
        check_number("tol", self.tol, 0)
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_memory(4 * d * d, f"Factoring the correlations of {d:,} columns")
        centred, self.mean_ = centre(X)
        Z, self.scale_ = standardise(centred)
        if not self.scale_.all():
            raise ValueError(f"Column {self._names(self.scale_ == 0)} is constant. Drop it.")
        L, history = self._extract(Z, k)
        self.history_, self.n_iter_ = np.array(history), len(history)
        self.uniquenesses_, self.heywood_ = history[-1], np.zeros(d, dtype=bool)
        if self.method != "principal_component":
            self._report_doubts(d, k)
        L, T = L @ model.standard_order(L), np.eye(k)
        if self.rotation is not None and k > 1:
            L, T = model.orthomax(L, self.rotation, self.normalize, self.random_state)
        self.loadings_, self.rotation_matrix_, self.communalities_ = L, T, model.communalities(L)
        self.components_ = L.T * self.scale_
        self.noise_variance_ = self.uniquenesses_ * self.scale_**2
        return self

    def transform(self, X: Data) -> Array:
        """Regression (Thomson) scores: the expected factors given each row."""
        centred = self._centred(X)
        return centred @ (model.score_weights(self.loadings_, self.uniquenesses_) / self.scale_).T

    def get_precision(self) -> Array:
        """The inverse of `get_covariance()`."""
        C, units = self._checked_model()
        return np.linalg.inv(C) / np.outer(units, units)

    def _model(self) -> tuple[Array, Array]:
        return model.implied_correlation(self.loadings_, self.uniquenesses_), self.scale_

    def _extract(self, Z: Array, k: int) -> tuple[Array, list[Array]]:
        """The unrotated loadings of standardised rows, and the uniquenesses after each step."""
        for name in ("loglike_", "discrepancy_", "chi_square_", "dof_", "p_value_"):
            self.__dict__.pop(name, None)  # they would describe an earlier fit
        n, d = Z.shape
        R = Z.T @ Z / n
        settings = self.min_uniqueness, self.tol, self.max_iter
        if self.method == "principal_component":
            L = model.principal_loadings(R, k)
            return L, [np.maximum(1 - model.communalities(L), model.RANK_SHARE)]
        if self.method == "principal_axis":
            history = []
            for L, psi in model.principal_axis_steps(R, k, *settings):  # noqa: B007
                history.append(psi)
            return L, history
        path, test = model.most_likely_fit(R, n, k, *settings)
        history, losses = map(list, zip(*path, strict=True))
        self.discrepancy_, self.chi_square_, self.dof_, self.p_value_ = test
        constant = d * np.log(2 * np.pi) + 2 * np.log(self.scale_).sum()
        self.loglike_ = (-n / 2 * (constant + np.array(losses))).tolist()
        return model.most_likely_loadings(R, history[-1], k)[0], history

    def _report_doubts(self, d: int, k: int) -> None:
        if self.n_iter_ == self.max_iter:
            self._warn_unconverged()
        if model.degrees_of_freedom(d, k) < 0:
            most = max(m for m in range(k) if model.degrees_of_freedom(d, m) >= 0)
            message = f"{d} columns identify at most {most} factors, not {k}: lower n_components."
            warnings.warn(message, UserWarning, stacklevel=4)
        self.heywood_ = self.uniquenesses_ <= self.min_uniqueness * (1 + 1e-6)
        if self.heywood_.any():
            message = (
                f"Heywood case: the uniqueness of column {self._names(self.heywood_)} stopped at "
                f"min_uniqueness={self.min_uniqueness:g}. Try fewer factors, or drop a column that "
                "nearly repeats others; lower the floor if the noise really is that small."
            )
            warnings.warn(message, HeywoodWarning, stacklevel=4)

    def _names(self, chosen: Array) -> str:
        names = getattr(self, "feature_names_in_", np.arange(len(chosen)))[chosen].tolist()
        return ", ".join(map(repr, names[:5])) + (" and others" if len(names) > 5 else "")
