"""Multidimensional scaling from the same start, and the two maps that scikit-learn lacks."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.datasets import make_swiss_roll

from benchmarks.cases import Case, both
from mlteach import manifold


def _case(name, shape, X, D, **settings) -> Case:
    def relative_stress(Z):
        return manifold.stress(D, Z) / (np.sum(D**2) / 2)

    def job(library):
        return getattr(library, name)(**settings).fit_transform(X)

    return both(name, shape, job, relative_stress, 1e-6)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for n, d, metric in [
        (300, 3, "euclidean"),
        (300, 500, "euclidean"),
        (1_000, 10, "euclidean"),
        (1_000, 10, "precomputed"),
    ]:
        X = rng.normal(size=(n, d)) / np.arange(1, d + 1)
        if metric == "precomputed":
            X = D = cdist(X, X, "cityblock")
        else:
            D = cdist(X, X)
        shape = f"{n:,} × {X.shape[1]:,}, {metric}"
        yield _case("ClassicalMDS", shape, X, D, metric=metric)
        yield _case("MDS", shape, X, D, metric=metric, init="classical_mds")

    roll = make_swiss_roll(600, random_state=1)[0]
    for name in ("LocalMDS", "SelfOrganizingMap"):
        yield _case(name, "600 × 3, Swiss roll", roll, cdist(roll, roll))
