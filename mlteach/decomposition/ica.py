"""Independent component analysis by FastICA.

Z holds whitened rows. The rows of the orthogonal W are the directions w, so the sources are ZWᵀ.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Self

import numpy as np

from mlteach._tables import in_long_runs
from mlteach._types import Array, Data, Seed
from mlteach._validation import as_generator, as_matrix, check_choice, check_features, check_number
from mlteach.decomposition._base import Decomposition
from mlteach.decomposition.contrasts import Derivatives, contrast
from mlteach.decomposition.linalg import nearest_orthogonal
from mlteach.decomposition.whitening import whiten

GAUSSIAN_ADVICE = "Two or more sources may be Gaussian: lower n_components, or raise max_iter."


def fixed_point_update(Z: Array, W: Array, derivatives: Derivatives) -> Array:
    """w⁺ = E[z g(wᵀz)] − E[g′(wᵀz)] w for each row w of W: an approximate Newton step."""
    g, mean_slope = derivatives(W @ Z.T)
    return g @ Z / len(Z) - mean_slope[:, None] * W


def deflate(w: Array, found: Array) -> Array:
    """Gram-Schmidt: take from w its part along each row found so far, then normalise."""
    w = w - w @ found.T @ found
    return w / np.linalg.norm(w)


def largest_turn(W: Array, previous: Array) -> float:
    """The largest 1 − |cos| between a row and its last value. A change of sign is no move."""
    return float(np.abs(1 - np.abs(np.vecdot(W, previous))).max())


def symmetric_steps(
    Z: Array, W: Array, derivatives: Derivatives, tol: float = 1e-4, max_iter: int = 200
) -> Iterator[tuple[Array, float]]:
    """Update every direction at once, then orthogonalise. Yields W and how far it turned."""
    W = nearest_orthogonal(W)
    for _ in range(max_iter):
        W, previous = nearest_orthogonal(fixed_point_update(Z, W, derivatives)), W
        turn = largest_turn(W, previous)
        yield W, turn
        if turn < tol:
            return


def deflation_steps(
    Z: Array, W: Array, derivatives: Derivatives, tol: float = 1e-4, max_iter: int = 200
) -> Iterator[tuple[Array, float]]:
    """Find one direction at a time. Yields the rows so far and how far the last one turned."""
    found = np.empty((0, Z.shape[1]))
    for start in W:
        w = start[None] / np.linalg.norm(start)
        for _ in range(max_iter):
            w, previous = deflate(fixed_point_update(Z, w, derivatives), found), w
            turn = largest_turn(w, previous)
            yield np.vstack([found, w]), turn
            if turn < tol:
                break
        found = np.vstack([found, w])


class ICA(Decomposition):
    """Whiten, then rotate. A subclass says how to find the rotation, in `_rotation`."""

    def fit(self, X: Data, y: Data = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Array:
        return self._fit(X)

    def transform(self, X: Data) -> Array:
        """The sources (X − mean) componentsᵀ."""
        return self._centred(X) @ self.components_.T

    def inverse_transform(self, X: Data) -> Array:
        """Mix sources again. Set a column to zero first to remove that source from the data."""
        return self._check_scores(X) @ self.mixing_.T + self.mean_

    def _fit(self, X: Data) -> Array:
        check_choice("whiten", self.whiten, ("unit-variance", "arbitrary-variance", False))
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("tol", self.tol, 0)
        X = in_long_runs(check_features(self, X, reset=True, min_rows=2, any_order=True))
        n, d = X.shape
        if self.whiten:
            Z, K, self.mean_ = whiten(X, self.n_components)
            self.whitening_ = K / np.sqrt(n)  # scikit-learn's: columns of length one
        else:
            self._check_white(X)
            Z, K, self.mean_ = X, np.eye(d), np.zeros(d)
        W = self._rotation(Z)
        if self.whiten == "arbitrary-variance":
            W = W / np.sqrt(n)
        sources = (W @ Z.T).T
        self.components_ = W @ K
        if self.whiten:  # regressing X on the sources works in any units; a pseudo-inverse does not
            self.mixing_ = (X - self.mean_).T @ sources / np.vecdot(sources.T, sources.T)
        else:
            self.mixing_ = W.T
        return sources

    def _rotation(self, Z: Array) -> Array:
        raise NotImplementedError

    def _check_white(self, X: Array) -> None:
        n, d = X.shape
        if self.n_components not in (None, d):
            raise ValueError(f"With whiten=False, n_components must be None or {d}.")
        if not np.abs(X.T @ X / n - np.eye(d)).max() < 0.1 + 5 / np.sqrt(n):  # room for sampling
            raise ValueError(
                "whiten=False needs centred, uncorrelated columns of variance one, "
                "and these are not. Leave whiten at its default."
            )

    def _start(self, k: int, rng: np.random.Generator) -> Array:
        if self.w_init is None:
            return rng.normal(size=(k, k))
        W = as_matrix(self.w_init)
        if W.shape != (k, k) or np.linalg.matrix_rank(W) < k:
            raise ValueError(f"w_init must have shape {(k, k)} and independent rows.")
        return W


class FastICA(ICA):
    """Independent components as the least Gaussian directions of the whitened data.

    n_components: how many principal components to unmix; None for as many as the rank.
    algorithm: "parallel" (symmetric) or "deflation" (one at a time).
    fun: "logcosh", "exp", "cube", or a function of u that returns g(u) and the mean of g′(u).
    fun_args: {"alpha": a} for log-cosh, with 1 ≤ a ≤ 2.
    w_init: the starting W, in whitened coordinates.
    """

    def __init__(
        self,
        n_components: int | None = None,
        *,
        algorithm: str = "parallel",
        whiten: str | bool = "unit-variance",
        fun: str | Callable[..., tuple[Array, Array]] = "logcosh",
        fun_args: dict[str, Any] | None = None,
        max_iter: int = 200,
        tol: float = 1e-4,
        w_init: Data = None,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.whiten = whiten
        self.fun = fun
        self.fun_args = fun_args
        self.max_iter = max_iter
        self.tol = tol
        self.w_init = w_init
        self.random_state = random_state

    def _rotation(self, Z: Array) -> Array:
        check_choice("algorithm", self.algorithm, ("parallel", "deflation"))
        steps = symmetric_steps if self.algorithm == "parallel" else deflation_steps
        start = self._start(Z.shape[1], as_generator(self.random_state))
        turns: dict[int, list[float]] = {}  # deflation makes one run for each number of rows
        for W, turn in steps(Z, start, self._derivatives(), self.tol, self.max_iter):
            turns.setdefault(len(W), []).append(turn)
        self.n_iter_ = max(map(len, turns.values()))
        if not all(run[-1] < self.tol for run in turns.values()):
            self._warn_unconverged(GAUSSIAN_ADVICE)
        return W

    def _derivatives(self) -> Derivatives:
        arguments = self.fun_args or {}
        if callable(self.fun):
            return partial(self.fun, **arguments)
        if not isinstance(arguments, dict) or set(arguments) - {"alpha"}:
            raise ValueError(f"fun_args={arguments!r}, but it must be like {{'alpha': 1.5}}.")
        return contrast(self.fun, arguments.get("alpha", 1.0))[1]
