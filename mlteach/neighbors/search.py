"""Choose the search that suits the table. The neighbours are the same whichever it is."""

import numpy as np

from mlteach._compiled import compiled, part
from mlteach._types import Array, Data
from mlteach._validation import as_matrix, check_choice, check_memory, check_number
from mlteach.neighbors.kd_tree import grow_boxes, search_boxes
from mlteach.neighbors.knn import TIE, distance, scan


@part
def _level(best: Array) -> None:
    """Give rows that tie the very same distance."""
    for j in range(1, len(best)):
        if best[j] <= best[j - 1] * TIE:
            best[j] = best[j - 1]


@compiled
def _scan_each(X: Array, queries: Array, p: float, best: Array, rows: Array, floor: Array) -> None:
    for q in range(len(queries)):
        scan(X, queries[q], p, best[q], rows[q], floor[q])
        _level(best[q])


@compiled
def _search_each(X: Array, tree: tuple, queries: Array, p: float, best: Array, rows: Array) -> None:
    for q in range(len(queries)):
        search_boxes(X, tree[0], tree[1], queries[q], p, best[q], rows[q])
        _level(best[q])


class Search:
    """The rows X, made ready to be searched."""

    def __init__(self, X: Array, p: float, algorithm: str) -> None:
        check_number("p", p, 0, exclusive=True)
        check_choice("algorithm", algorithm, ("auto", "kd_tree", "brute"))
        self.X, self.p, self.tree = X, float(p), None
        # A tree needs rows enough to cut every column. Without one, p = 2 is by far the quickest.
        narrow = X.shape[1] <= (0.4 if p == 2 else 0.6 if p == 1 else 0.9) * np.log2(len(X))
        if algorithm == "kd_tree" or (algorithm == "auto" and narrow):
            order, boxes = grow_boxes(X)
            self.tree = order, boxes.copy()
        elif p != 1:
            sample = X[:: len(X) // 16 + 1]
            self.centre = np.sort(sample, axis=0)[len(sample) // 2]
            self.extended = self._extend(X)

    @np.errstate(over="ignore")
    def _extend(self, X: Array) -> Array:
        """Rows (x, ‖x‖², 1) in single precision, with ‖x‖² lowered by the worst rounding error."""
        extended = np.ones((len(X), X.shape[1] + 2), np.float32)
        x = np.clip(X - self.centre, -1e15, 1e15, out=extended[:, :-2], casting="unsafe")
        extended[:, -2] = np.einsum("ij,ij->i", x, x) * (1 - 2.4e-7 * (X.shape[1] + 8)) - 1e-30
        return extended

    def _floor(self, queries: Array) -> Array:
        """A table of queries × rows, no entry of which is above the squared distance."""
        if self.p == 1:  # measuring all the pairs in one loop is quicker than doing it in `scan`
            D = np.minimum(_all_distances(queries, self.X, 1.0), 1e15).astype(np.float32)
            return D * D * 0.999999 - 1e-30
        # One matrix product gives each ‖x − q‖² = −2x·q + ‖x‖² + ‖q‖². Up to p = 2 no distance is
        # below the Euclidean one, and beyond, none is below d^(1/p − 1/2) times it.
        Q, share = self._extend(queries), self.X.shape[1] ** (2 / max(self.p, 2) - 1)
        return share * np.hstack([-2 * Q[:, :-2], Q[:, :-3:-1]]) @ self.extended.T

    def _scan(self, queries: Array, best: Array, rows: Array) -> None:
        (n, d), k, floor = self.X.shape, best.shape[1], self._floor(queries)
        if k * (k + d) > n:  # rows that get in only to drop out are costly: try the likeliest first
            likeliest = floor <= np.partition(floor, k - 1, axis=1)[:, k - 1 : k]
            _scan_each(self.X, queries, self.p, best, rows, np.where(likeliest, floor, np.nan))
            floor[likeliest] = np.nan
        _scan_each(self.X, queries, self.p, best, rows, floor)

    def nearest(self, queries: Array, k: int) -> tuple[Array, Array]:
        (n, d), m, X, p = self.X.shape, len(queries), self.X, self.p
        check_memory(2 * m * k, "The table of neighbours")
        step = 2**17 // n + 1  # queries in a block, to bound the memory
        if k <= 256 and self.tree:
            step = m
        elif k <= 256 and p != 1:  # the matrix product needs more, to be quick
            step = max(step, min(2**22 // n + 1, 64 + d // 2))
        distances, indices = np.full((m, k), np.inf), np.full((m, k), n)
        for block in (slice(start, start + step) for start in range(0, m, step)):
            Q, best, rows = queries[block], distances[block], indices[block]
            if k > max(256, 4 * n**0.5):  # keeping k rows in order costs k² steps
                best[:], rows[:] = smallest(_all_distances(Q, X, p), k)
            elif self.tree:
                _search_each(X, self.tree, Q, p, best, rows)
            else:
                self._scan(Q, best, rows)
        if np.isinf(distances[:, -1]).any():
            raise ValueError(f"The distances overflow at p={self.p:g}. Rescale X, or raise p.")
        return distances, indices

    def nearest_others(self, k: int) -> tuple[Array, Array]:
        distances, indices = self.nearest(self.X, k + 1)
        others = indices != np.arange(len(indices))[:, None]
        others[others.all(axis=1), -1] = False  # a row can be crowded out by its own duplicates
        return distances[others].reshape(-1, k), indices[others].reshape(-1, k)


def smallest(D: Array, k: int) -> tuple[Array, Array]:
    """The k smallest distances in each row of D, and their columns. The earlier wins a tie."""
    n, order, D = D.shape[1], np.argsort(D, axis=1), np.sort(D, axis=1)
    starts_tie = np.hstack([np.ones((len(D), 1), bool), D[:, 1:] > D[:, :-1] * TIE])
    rank = np.maximum.accumulate(starts_tie * np.arange(n), axis=1)
    return np.take_along_axis(D, rank[:, :k], axis=1), np.sort(rank * n + order)[:, :k] % n


@compiled
def _all_distances(A: Array, B: Array, p: float) -> Array:
    D = np.empty((len(A), len(B)))
    for i in range(len(A)):
        for j in range(len(B)):
            D[i, j] = distance(A[i], B[j], p)
    return D


def minkowski(A: Data, B: Data, p: float = 2) -> Array:
    """The matrix D with D[i, j] = distance(A[i], B[j], p)."""
    A, B = as_matrix(A), as_matrix(B)
    check_number("p", p, 0, exclusive=True)
    check_memory(len(A) * len(B), "The matrix of distances")
    return _all_distances(A, B, float(p))


def nearest(
    X: Data, queries: Data, k: int, p: float = 2, algorithm: str = "auto"
) -> tuple[Array, Array]:
    """Distances to, and positions of, each query's k nearest rows of X, nearest first."""
    X, queries = as_matrix(X), as_matrix(queries)
    if X.shape[1] != queries.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns, but the queries have {queries.shape[1]}.")
    check_number("k", k, 1, len(X), integer=True)
    return Search(X, p, algorithm).nearest(queries, int(k))


def nearest_others(X: Data, k: int, p: float = 2, algorithm: str = "auto") -> tuple[Array, Array]:
    """The k nearest to each row of X among the other rows, as leave-one-out needs."""
    check_number("k", k, 1, len(X) - 1, integer=True)
    return Search(as_matrix(X), p, algorithm).nearest_others(int(k))
