"""The estimators around `mds.py`, `local.py` and `som.py`."""

from dataclasses import KW_ONLY, dataclass
from typing import Self

import numpy as np
from scipy.spatial.distance import pdist, squareform

from mlteach._tables import centre
from mlteach._types import Array, Data, Seed
from mlteach._validation import (
    as_generator,
    as_matrix,
    check_choice,
    check_features,
    check_memory,
    check_number,
)
from mlteach.decomposition._base import Decomposition
from mlteach.manifold import local, mds, som
from mlteach.neighbors import nearest

METRICS = ("euclidean", "manhattan", "cityblock", "chebyshev", "cosine", "correlation", "hamming")


class Scaling(Decomposition):
    """A map of the rows seen by fit. There is no transform: new rows would move the old ones."""

    def fit_transform(self, X: Data, y: Data = None, **fit_params: Data) -> Array:
        return self.fit(X, y, **fit_params).embedding_

    @property
    def _n_features_out(self) -> int:
        return self.embedding_.shape[1]

    def _distances(self, X: Data) -> Array:
        check_choice("metric", self.metric, (*METRICS, "precomputed"))
        X = check_features(self, X, reset=True, min_rows=2)
        check_number("n_components", self.n_components, 1, len(X), integer=True)
        check_memory(5 * len(X) ** 2, f"Mapping {len(X):,} rows")
        if self.metric == "precomputed":
            D = _checked_distances(X)
        else:
            D = squareform(pdist(X, self.metric.replace("manhattan", "cityblock")))
        largest = D.max()
        if np.isnan(largest):
            raise ValueError(f"The {self.metric} distance is undefined for a zero or constant row.")
        vanished = largest == 0 and self.metric == "euclidean" and (X[0] != X).any()
        if largest > 1e140 or 0 < largest < 1e-140 or vanished:
            raise ValueError("The distances are too large or too small to square. Rescale X.")
        self.dissimilarity_matrix_ = D
        return D

    def _starts(self, D: Array, init: Data, count: int) -> list[Array]:
        """For a descent: the map `init` if there is one, or else those that self.init names."""
        check_choice("init", self.init, ("classical_mds", "random"))
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("eps", self.eps, 0)
        rng = as_generator(self.random_state)
        if init is not None:
            Z = mds.as_map(as_matrix(init), D)
            if (Z[0] == Z).all():
                raise ValueError("init puts every point in one place, where no way is downhill.")
            return [Z]
        if self.init == "random":
            return [mds.random_map(D, self.n_components, rng) for _ in range(count)]
        return [mds.classical_scaling(D, self.n_components)[0]]


def _checked_distances(D: Array) -> Array:
    needs, rounding = "With metric='precomputed', X must", 1e-6 * np.abs(D).max()
    if D.shape[0] != D.shape[1]:
        raise ValueError(f"{needs} be square, but its shape is {D.shape}.")
    if D.min() < -rounding:
        raise ValueError(f"Negative values in data. {needs} hold distances.")
    if D.diagonal().max() > rounding:
        raise ValueError(f"{needs} have zeros on its diagonal: distances, not similarities.")
    if (D - D.T).max() > rounding:
        raise ValueError(f"{needs} be symmetric. Average it with its transpose.")
    D = np.maximum(D + D.T, 0) / 2
    np.fill_diagonal(D, 0)
    return D


@dataclass(eq=False, repr=False)
class ClassicalMDS(Scaling):
    """Classical multidimensional scaling, also called principal coordinates analysis.

    n_components: the dimensions of the map.
    metric: a distance between rows, such as "manhattan", or "precomputed" if X holds distances.

    Fitted: embedding_ (the map), dissimilarity_matrix_ (the distances) and eigenvalues_, of which
    a negative one means that no points have these distances.
    """

    n_components: int = 2
    _: KW_ONLY
    metric: str = "euclidean"

    def fit(self, X: Data, y: Data = None) -> Self:
        D = self._distances(X)
        self.embedding_, self.eigenvalues_ = mds.classical_scaling(D, self.n_components)
        return self


@dataclass(eq=False, repr=False)
class MDS(Scaling):
    """Metric multidimensional scaling: move the points downhill on the stress.

    n_components, metric: as in ClassicalMDS.
    init: "classical_mds", or "random" for the best of n_init starts drawn by random_state.
    max_iter, eps: stop after this many steps, or when one gains under eps·Σ‖zᵢ − zⱼ‖².
    normalized_stress: if True, stress_ is √(stress / Σ‖zᵢ − zⱼ‖²).
    solver: "smacof", or "gradient_descent" with steps of learning_rate ("auto" is 0.75/n).

    Fitted: embedding_, dissimilarity_matrix_, stress_, n_iter_, and stress_history_ (the raw
    stress, at the start and after each step).
    """

    n_components: int = 2
    _: KW_ONLY
    n_init: int = 1
    init: str = "classical_mds"
    max_iter: int = 300
    eps: float = 1e-6
    random_state: Seed = None
    metric: str = "euclidean"
    normalized_stress: bool | str = "auto"
    solver: str = "smacof"
    learning_rate: float | str = "auto"

    def fit(self, X: Data, y: Data = None, init: Data = None) -> Self:
        """Map the rows of X, starting from the map `init` if one is given."""
        check_choice("solver", self.solver, ("smacof", "gradient_descent"))
        check_choice("normalized_stress", self.normalized_stress, ("auto", True, False))
        check_number("n_init", self.n_init, 1, integer=True)
        if self.learning_rate != "auto":
            check_number("learning_rate", self.learning_rate, 0, exclusive=True)
        D = self._distances(X)
        runs = (self._descend(D, Z) for Z in self._starts(D, init, self.n_init))
        Z, history = min(runs, key=lambda run: run[1][-1])
        self.embedding_, self.stress_history_, self.n_iter_ = Z, history, len(history) - 1
        self.stress_ = mds.stress(D, Z)
        if self.normalized_stress is True and self.stress_ > 0:
            self.stress_ = (self.stress_ / mds.squared_distances(Z)) ** 0.5
        return self

    def _descend(self, D: Array, Z: Array) -> tuple[Array, Array]:
        if self.solver == "smacof":
            return mds.settle(mds.smacof_steps(D, Z), self.max_iter, self.eps)
        n = len(D)
        rate = 0.75 / n if self.learning_rate == "auto" else float(self.learning_rate)
        if rate >= 1 / n:
            raise ValueError(f"learning_rate={rate:g} overshoots: keep it below 1/n = {1 / n:.3g}.")
        # A short step gains little even far from the bottom, so the bar drops with the step.
        eps = self.eps * 4 * rate * n * (1 - rate * n)
        return mds.settle(mds.gradient_descent_steps(D, Z, rate), self.max_iter, eps)


@dataclass(eq=False, repr=False)
class LocalMDS(Scaling):
    """A map that keeps each row's n_neighbors nearest at their true distances. Other pairs repel.

    tau: a strong repulsion unfolds the map and a weak one keeps its detail, so fit lowers tau
        through 1, 0.3, …, 0.003, each map starting from the last. A number ends that path; "auto"
        keeps the map with the best neighbour overlap.
    n_components, metric, init, random_state: as in MDS. So are max_iter and eps, for each stage.

    Fitted: embedding_, tau_, repulsion_, overlap_, stress_, stress_history_ and n_iter_, all of the
    chosen stage; taus_, embeddings_ and overlaps_, of every stage; dissimilarity_matrix_; graph_;
    and n_bridges_, the number of links added to join the graph's pieces.
    """

    n_components: int = 2
    _: KW_ONLY
    n_neighbors: int = 8
    tau: float | str = "auto"
    init: str = "classical_mds"
    max_iter: int = 300
    eps: float = 1e-6
    random_state: Seed = None
    metric: str = "euclidean"

    def fit(self, X: Data, y: Data = None, init: Data = None) -> Self:
        """Map the rows of X. Given a map `init` and a numeric tau, only that stage is run."""
        D, k, taus = self._distances(X), self.n_neighbors, list(local.TAUS)
        check_number("n_neighbors", k, 1, len(D) - 1, integer=True)
        if self.tau != "auto":
            check_number("tau", self.tau, 0, 1e6)
            last = float(self.tau)
            taus = [tau for tau in taus if tau > last and init is None] + [last]
        [Z], pieces = self._starts(D, init, 1), local.neighbor_graph(D, k)
        self.graph_ = graph = local.connect(pieces, D)
        self.n_bridges_ = int(graph.sum() - pieces.sum()) // 2

        unit, stages = local.repulsion_unit(D, graph), []
        # The links are a small share of the pairs, and short, so the stress falls by far less.
        eps = self.eps * (graph.sum() / (graph.size - len(D))) ** 2
        for tau in taus:
            steps = local.local_smacof_steps(D, Z, graph, tau * unit)
            Z, history = mds.settle(steps, self.max_iter, eps)
            stages.append((Z, history))
        self.taus_, self.embeddings_ = np.array(taus), np.array([Z for Z, _ in stages])
        near = local.is_neighbor(D, k)
        self.overlaps_ = np.array([local.share_kept(near, Z, k) for Z in self.embeddings_])

        best = self.overlaps_.argmax() if self.tau == "auto" else -1
        self.embedding_, self.stress_history_ = stages[best]
        self.tau_, self.overlap_ = taus[best], float(self.overlaps_[best])
        self.repulsion_, self.n_iter_ = self.tau_ * unit, len(self.stress_history_) - 1
        self.stress_ = local.local_stress(D, self.embedding_, graph, self.repulsion_)
        return self


@dataclass(eq=False, repr=False)
class SelfOrganizingMap(Decomposition):
    """A batch self-organising map on a grid of shape = (rows, columns) units.

    sigma, final_sigma: over max_iter updates the kernel's width, in grid steps, shrinks
        geometrically from the one to the other. "auto" is half the grid's longer side.
    init: "pca", or "random" for rows of X drawn by random_state.

    Fitted: prototypes_, grid_, sigmas_, history_ (the prototypes at the start and after each of the
    n_iter_ updates), labels_, quantization_error_ (mean distance from a row to its prototype) and
    topographic_error_ (share of rows whose two nearest units do not touch, even at a corner).
    """

    shape: tuple[int, int] = (10, 10)
    _: KW_ONLY
    sigma: float | str = "auto"
    final_sigma: float = 0.5
    max_iter: int = 40
    init: str = "pca"
    random_state: Seed = None

    def fit(self, X: Data, y: Data = None) -> Self:
        self._check_parameters()
        X = check_features(self, X, reset=True, min_rows=2)
        m = int(self.shape[0]) * int(self.shape[1])
        floats = m * (4 * min(m, len(X)) + 2 * (self.max_iter + 1) * X.shape[1])
        check_memory(floats, f"A map of {m:,} units")
        self.grid_ = grid = np.indices(self.shape).reshape(2, m).T.astype(float)
        first = max(self.shape) / 2 if self.sigma == "auto" else float(self.sigma)
        self.sigmas_ = np.geomspace(self.final_sigma, first, self.max_iter)[::-1]

        centred, mean = centre(X)
        size = np.abs(centred).max() or 1.0  # so that squared distances work in any units
        scaled = np.ascontiguousarray(centred / size)
        if self.init == "pca":
            start = som.principal_plane(scaled, grid)
        else:
            start = as_generator(self.random_state).choice(scaled, m, replace=m > len(X))
        self.history_ = mean + size * np.array(
            list(som.som_steps(scaled, start, grid, self.sigmas_))
        )
        self.prototypes_, self.n_iter_ = self.history_[-1], self.max_iter

        distances, units = nearest(self.prototypes_, X, 2)
        self.labels_, self.quantization_error_ = units[:, 0], float(distances[:, 0].mean())
        apart = np.abs(grid[units[:, 0]] - grid[units[:, 1]]).max(axis=1) > 1
        self.topographic_error_, self._n_features_out = float(apart.mean()), 2
        return self

    def predict(self, X: Data) -> Array:
        """Each row's unit."""
        X = check_features(self, X, reset=False)
        return nearest(self.prototypes_, X, 1)[1][:, 0]

    def transform(self, X: Data) -> Array:
        """The place on the grid of each row's unit."""
        units = self.predict(X)
        return self.grid_[units]

    def _check_parameters(self) -> None:
        if np.shape(self.shape) != (2,) or tuple(self.shape) == (1, 1):
            raise ValueError(f"shape={self.shape!r}, but it must be a pair, from (1, 2) upwards.")
        for axis, side in enumerate(self.shape):
            check_number(f"shape[{axis}]", side, 1, integer=True)
        check_choice("init", self.init, ("pca", "random"))
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("final_sigma", self.final_sigma, 1e-6, 1e6)
        if self.sigma != "auto":
            check_number("sigma", self.sigma, self.final_sigma, 1e6)
