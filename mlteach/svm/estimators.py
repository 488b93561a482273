"""Support vector classification and regression."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlteach._estimator import BaseEstimator, ClassifierMixin, RegressorMixin
from mlteach._lists import takes_lists
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    check_choice,
    check_features,
    check_fitted,
    check_memory,
    check_number,
    check_target,
    check_weights,
    class_factors,
    encode_labels,
)
from mlteach.svm.kernels import (
    Kernel,
    KernelMatrix,
    blocks,
    check_precomputed,
    checked_kernel,
    named_kernel,
)
from mlteach.svm.pairs import box
from mlteach.svm.solver import Solution, UnboundedDual, solve_dual

MAX_CLASSES = 300  # every pair of classes needs a machine of its own


@takes_lists
def one_vs_one_votes(f: Array, c: int) -> tuple[Array, Array]:
    """Each class's wins and summed decision values, from the contests (0, 1), (0, 2), …

    f has a column for each contest, which is positive where the first class wins.
    """
    f = np.atleast_2d(f)
    votes, confidence = np.zeros((c, len(f))), np.zeros((c, len(f)))
    start = 0
    for first in range(c - 1):
        against_later = np.ascontiguousarray(f.T[start : start + c - 1 - first])
        votes[first] += (against_later > 0).sum(axis=0)
        votes[first + 1 :] += against_later <= 0
        confidence[first] += against_later.sum(axis=0)
        confidence[first + 1 :] -= against_later
        start += len(against_later)
    return votes.T, confidence.T


@dataclass(eq=False, repr=False, kw_only=True)
class _SupportVectorMachine(BaseEstimator):
    """What SVC and SVR share: the kernel, the call to the solver and f(x)."""

    C: float = 1.0
    kernel: str | Kernel = "rbf"
    degree: int = 3
    gamma: str | float = "scale"
    coef0: float = 0.0
    tol: float = 1e-3
    cache_size: float = 200
    max_iter: int = -1

    def _prepare(self, X: Data) -> Array:
        check_number("C", self.C, 0, exclusive=True)
        check_number("degree", self.degree, 0, 100, integer=True)
        check_number("coef0", self.coef0)
        check_number("tol", self.tol, 0, 1, exclusive=True)
        check_number("cache_size", self.cache_size, 0, exclusive=True)
        check_number("max_iter", self.max_iter, -1, integer=True)
        X = check_features(self, X, reset=True)
        if self.kernel == "precomputed":
            check_precomputed(X, 1e-5)
        gamma = self._choose_gamma(X)
        if callable(self.kernel):
            self._kernel: Kernel = partial(checked_kernel, self.kernel)
        else:
            self._kernel = named_kernel(self.kernel, self.degree, gamma, self.coef0)
        # A near origin keeps the digits of x·z. Moving it changes no distance and, as Σβ = 0,
        # nothing in a linear machine but b.
        movable = self.kernel in ("linear", "rbf")
        self._origin = np.median(X[:: len(X) // 64 + 1], axis=0) if movable else 0
        return X

    def _choose_gamma(self, X: Array) -> float:
        if not isinstance(self.gamma, str):
            check_number("gamma", self.gamma, 0, np.finfo(float).max)
            return float(self.gamma)
        check_choice("gamma", self.gamma, ("scale", "auto"))
        if self.gamma == "auto":
            return 1 / X.shape[1]
        if self.kernel not in ("poly", "rbf", "sigmoid") or X.min() == X.max():
            return 1.0
        with np.errstate(all="ignore"):
            gamma = float(1 / (X.shape[1] * X.var()))
        if not 0 < gamma < np.inf:
            raise ValueError("The variance of X overflows or underflows. Rescale its columns.")
        return gamma

    def _matrix(self, X: Array, rows: Array) -> KernelMatrix:
        """The kernel matrix of some rows of X."""
        if self.kernel == "precomputed":
            return KernelMatrix(lambda i, j: X[np.ix_(i, j)], rows, cache_size=0)
        return KernelMatrix(self._kernel, X.take(rows, axis=0) - self._origin, self.cache_size)

    def _solve(
        self, K: KernelMatrix, y: Array, limits: tuple[Array, Array], eps: float, tol: float
    ) -> Solution:
        max_steps = max(10**6, 200 * len(y)) if self.max_iter == -1 else int(self.max_iter)
        try:
            return solve_dual(K, y, *limits, float(eps), float(tol), max_steps)
        except UnboundedDual:
            raise ValueError(
                "C=inf allows no slack, but with this kernel the rows are not separable (or do not "
                "fit in the tube) to within rounding. Use a finite C, or standardise the columns."
            ) from None

    def _finish(self, X: Array, solutions: list[Solution]) -> None:
        """Store what follows from `support_`, `dual_coef_` and `intercept_`."""
        precomputed = self.kernel == "precomputed"
        self.support_vectors_ = np.empty((0, 0)) if precomputed else X[self.support_]
        self._vectors, self.shape_fit_ = self.support_vectors_ - self._origin, X.shape
        if self.kernel == "linear":
            self._w, self._b = self._weigh(self._vectors.T).T, self.intercept_
            self.intercept_: Array = self._b - self._w @ self._origin
        trouble = next((solution.trouble for solution in solutions if solution.trouble), "")
        self.fit_status_ = int(bool(trouble))
        if trouble:
            warnings.warn(
                f"{type(self).__name__} did not converge: {trouble}. The usual causes are columns "
                "in large or unequal units (standardise them), a very large C, a very small tol "
                "and a low max_iter.",
                ConvergenceWarning,
                stacklevel=3,
            )

    def _weigh(self, values: Array) -> Array:
        """Σ βᵢ·valueᵢ over the support vectors, with a column for each machine."""
        return values @ self.dual_coef_.T

    def _decisions(self, X: Data) -> Iterator[Array]:
        """f(x) = Σ βᵢ·K(xᵢ, x) + b, for one block of rows after another."""
        X = check_features(self, X, reset=False)
        width = X.shape[1] if self.kernel == "linear" else len(self.support_)
        for block in blocks(len(X), max(width, len(self.intercept_)), X.shape[1]):
            if self.kernel == "linear":
                f = (X[block] - self._origin) @ self._w.T + self._b
            elif self.kernel == "precomputed" or not len(self.support_):
                f = self._weigh(X[block][:, self.support_]) + self.intercept_
            else:
                K = self._kernel(X[block] - self._origin, self._vectors)
                f = self._weigh(K) + self.intercept_
            if not np.isfinite(f).all():
                raise ValueError("The kernel's values overflow: X is far from the training rows.")
            yield f

    @property
    def coef_(self) -> Array:
        """w = Σ βᵢxᵢ, with a row for each machine."""
        if self.kernel != "linear":
            raise AttributeError("coef_ exists only for kernel='linear'.")
        check_fitted(self)
        return self._w


@dataclass(eq=False, repr=False, kw_only=True)
class SVC(ClassifierMixin, _SupportVectorMachine):
    """The widest margin between two classes; with more, each pair of classes holds a vote.

    C is the price of slack, and `C=np.inf` gives the hard margin. `kernel` is "linear", "poly",
    "rbf", "sigmoid", "precomputed" or a function of two tables. `gamma="scale"` means
    1 / (d·X.var()). `cache_size` is in megabytes. `max_iter=-1` allows a million steps, or 200
    for each row if that is more. Nothing is random, so `random_state` has no effect.
    `degree` and `coef0` are the kernel's q and r. `tol` is the KKT violation at which to stop.
    `class_weight` ("balanced" or a dict) multiplies C. `decision_function_shape` is "ovr" or "ovo".
    `break_ties` gives a tied vote to the largest summed decision value, not to the first class.

    After fit, `support_` lists the rows with αᵢ > 0, `support_vectors_` holds them and `n_support_`
    counts them by class. With two classes, `dual_coef_[0]` is their αᵢyᵢ, y = +1 is `classes_[1]`,
    `intercept_` is b and, for a linear kernel, `coef_` is w. `class_weight_` holds the factors of
    C, `n_iter_` SMO's steps and `shape_fit_` the shape of X. `fit_status_` is 0 if it converged.
    """

    class_weight: str | dict[Any, float] | None = None
    decision_function_shape: str = "ovr"
    break_ties: bool = False
    random_state: Seed = None

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_choice("decision_function_shape", self.decision_function_shape, ("ovr", "ovo"))
        X = self._prepare(X)
        self.classes_, codes = encode_labels(y, len(X))
        c = len(self.classes_)
        if not 2 <= c <= MAX_CLASSES:
            raise ValueError(f"y has {c} class(es), but SVC needs from 2 to {MAX_CLASSES}.")
        self.class_weight_ = class_factors(self.class_weight, self.classes_, np.bincount(codes))
        weights = check_weights(sample_weight, len(X)) * self.class_weight_[codes]
        members = [np.flatnonzero((codes == k) & (weights > 0)) for k in range(c)]
        for label, rows in zip(self.classes_.tolist(), members, strict=True):
            if not len(rows):
                raise ValueError(f"Every row of class {label!r} has zero weight: drop those rows.")

        # Each row has one coefficient against each of the other classes.
        beta, solutions = np.zeros((c - 1, len(X))), []
        signs = np.array([-1.0, 1.0] if c == 2 else [1.0, -1.0])  # as in scikit-learn
        for first, second in combinations(range(c), 2):
            rows, middle = np.concatenate([members[first], members[second]]), len(members[first])
            y = signs.repeat([middle, len(rows) - middle])
            limits = box(y, self.C * weights[rows])
            solutions.append(self._solve(self._matrix(X, rows), y, limits, 0.0, self.tol))
            beta[second - 1][members[first]] = solutions[-1].beta[:middle]
            beta[first][members[second]] = solutions[-1].beta[middle:]

        support = [rows[beta[:, rows].any(axis=0)] for rows in members]
        self.support_ = np.concatenate(support)
        self.n_support_ = np.array([len(rows) for rows in support])
        self.dual_coef_ = beta[:, self.support_]
        self.intercept_ = np.array([solution.b for solution in solutions])
        self.n_iter_ = np.array([solution.n_steps for solution in solutions])
        self._finish(X, solutions)
        return self

    def _weigh(self, values: Array) -> Array:
        c, ends = len(self.classes_), np.cumsum(self.n_support_)
        if c == 2:
            return super()._weigh(values)
        shares = np.empty((c, c - 1, len(values)))  # of each class, against each other class
        for k, own in enumerate(map(slice, ends - self.n_support_, ends)):
            shares[k] = self.dual_coef_[:, own] @ values[:, own].T
        first, second = np.triu_indices(c, 1)
        return (shares[first, second - 1] + shares[second, first]).T

    def _scores(self, f: Array) -> Array:
        votes, confidence = one_vs_one_votes(f, len(self.classes_))
        return votes + confidence / (3 * (np.abs(confidence) + 1))  # too little to outweigh a vote

    def decision_function(self, X: Data) -> Array:
        """f(x). With more than two classes, a score for each class ("ovr") or pair ("ovo")."""
        decisions = self._decisions(X)
        check_fitted(self)
        if len(self.classes_) == 2:
            return np.concatenate(list(decisions))[:, 0]
        if self.decision_function_shape == "ovr":
            return np.concatenate([self._scores(f) for f in decisions])
        check_memory(np.shape(X)[0] * len(self.intercept_), "A value for each pair of classes")
        return np.concatenate(list(decisions))

    def predict(self, X: Data) -> Array:
        winners = np.concatenate([self._winners(f) for f in self._decisions(X)])
        return self.classes_[winners]

    def _winners(self, f: Array) -> Array:
        if len(self.classes_) == 2:
            return (f[:, 0] > 0).astype(int)
        if self.break_ties:
            return self._scores(f).argmax(axis=1)
        return one_vs_one_votes(f, len(self.classes_))[0].argmax(axis=1)


@dataclass(eq=False, repr=False, kw_only=True)
class SVR(RegressorMixin, _SupportVectorMachine):
    """The flattest function that stays within `epsilon` of y, paying C for each unit beyond.

    `kernel`, `degree`, `gamma`, `coef0`, `tol`, `cache_size` and `max_iter` are as in `SVC`.

    After fit, `dual_coef_[0]` holds αᵢ − αᵢ* for the rows `support_`. `support_vectors_`,
    `n_support_`, `intercept_`, `coef_`, `n_iter_`, `shape_fit_` and `fit_status_` are as in `SVC`.
    """

    epsilon: float = 0.1

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> Self:
        check_number("epsilon", self.epsilon, 0, np.finfo(float).max)
        X = self._prepare(X)
        y, weights = check_target(y, len(X)), check_weights(sample_weight, len(X))
        if np.abs(y).max() > 1e100:
            raise ValueError("y has values beyond 1e100, whose squares may overflow. Rescale it.")
        rows = np.flatnonzero(weights)
        C, centre, spread = self.C * weights[rows], np.median(y[rows]), y[rows].std()
        # tol is in the units of y, but must be neither coarse nor absurdly fine beside its spread.
        tol = self.tol * np.clip(1, 1e-6 * spread, spread) if spread else self.tol
        K = self._matrix(X, rows)
        solution = self._solve(K, y[rows] - centre, (-C, C), self.epsilon, tol)
        self.support_ = rows[solution.beta != 0]
        self.n_support_ = np.array([len(self.support_)])
        self.dual_coef_ = solution.beta[None, solution.beta != 0]
        self.intercept_ = np.array([solution.b + centre])
        self.n_iter_ = solution.n_steps
        self._finish(X, [solution])
        return self

    def predict(self, X: Data) -> Array:
        return np.concatenate(list(self._decisions(X)))[:, 0]
