"""k-nearest neighbours: widget grids, few and many columns, ties and a real table."""

from collections.abc import Iterator

import numpy as np

from benchmarks.cases import Case, learner
from mlteach import datasets


def _case(shape, X, queries, c, **settings) -> Case:
    data = X, _classes(X, c), queries, _classes(queries, c)
    return learner("KNeighborsClassifier", shape, data, 0.01, **settings)


def _classes(X, c):
    return np.floor(X[:, 0] + np.sin(2 * X[:, 1])).astype(int) % c


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    grid = np.stack(np.meshgrid(*[np.linspace(-3, 3, 100)] * 2), axis=-1).reshape(-1, 2)
    for k, p in [(5, 1), (5, 1.5), (5, 2), (5, np.inf), (25, 2), (61, 3)]:
        shape = f"300 × 2, 100 × 100 grid, k={k}, p={p:g}"
        yield _case(shape, X, grid, 2, n_neighbors=k, p=p)

    for n, d, p in [
        (5_000, 10, 2),
        (5_000, 20, 2),
        (5_000, 20, 1),
        (5_000, 500, 2),
        (50_000, 2, 2),
        (50_000, 20, 2),
    ]:
        X, queries = rng.normal(size=(n, d)), rng.normal(size=(1_000, d))
        shape = f"{n:,} × {d}, ten classes, 1,000 queries, p={p}"
        yield _case(shape, X, queries, 10, p=p)

    X, queries = rng.integers(0, 4, (50_000, 3)), rng.integers(0, 4, (1_000, 3))
    yield _case("50,000 × 3, many ties", X, queries, 2)

    X, queries = rng.normal(size=(3_000, 50)), rng.normal(size=(1_000, 50))
    yield _case("3,000 × 50, k=200", X, queries, 2, n_neighbors=200)

    X = datasets.load("ames_housing").select_dtypes("number").dropna(axis=1)
    y = np.log(X.pop("sale_price").to_numpy(dtype=float))
    X = (X - X.mean()) / X.std()
    shape = f"Ames, {len(X[::2]):,} × {X.shape[1]}, DataFrame"
    data = X[::2], y[::2], X[1::2], y[1::2]
    yield learner("KNeighborsRegressor", shape, data, 0.01, weights="distance")
