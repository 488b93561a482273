"""PCA, kernel PCA, ICA and factor analysis."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.cases import OURS, Case, both
from mlteach import datasets


def factor_table(n, d, k):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n, k)) @ rng.normal(size=(k, d)) + rng.normal(size=(n, d))


def mixture(n, d):
    rng = np.random.default_rng(0)
    mixing = rng.normal(size=(d, d))
    return rng.laplace(size=(n, d)) @ mixing.T, mixing


def compare(method, X, note, loss, slack, **parameters):
    def job(library):
        model = getattr(library, method)(**parameters)
        return model, model.fit_transform(X)

    return both(method, f"{len(X):,} × {X.shape[1]:,}, {note}", job, loss, slack)


def lost_variance(result):
    return -float(np.log(result[1].var(axis=0).sum()))


def unmixing_error(mixing, result):
    return OURS.amari_distance(result[0].components_, mixing)


def negative_likelihood(X, result):
    return -float(result[0].score(X))


def cases() -> Iterator[Case]:
    rates = datasets.load("euro_exchange_rates").drop(columns="date")
    returns = pd.DataFrame(100 * np.log(rates)).diff().dropna()
    tests = datasets.load("ability_tests").drop(columns=["school", "grade"])

    sizes = [(300, 20, 5), (5_000, 20, 5), (50_000, 20, 5)]
    for n, d, k in [*sizes, (50_000, 2, 1), (5_000, 500, 10), (2_000, 500, 10), (300, 5_000, 10)]:
        yield compare("PCA", factor_table(n, d, k), f"k = {k}", lost_variance, 1e-9, n_components=k)
    yield compare("PCA", returns, "exchange rates, 95%", lost_variance, 1e-9, n_components=0.95)

    for n, k in [(300, 2), (3_000, 2), (2_000, 20)]:
        X = factor_table(n, 10, 3)
        yield compare(
            "KernelPCA", X, f"RBF, k = {k}", lost_variance, 1e-9, n_components=k, kernel="rbf"
        )

    for n, d, algorithm in [
        (300, 3, "parallel"),
        (5_000, 10, "parallel"),
        (50_000, 10, "parallel"),
        (50_000, 2, "parallel"),
        (5_000, 10, "deflation"),
    ]:
        X, mixing = mixture(n, d)
        start = np.random.default_rng(1).normal(size=(d, d))  # shared, so both take the same steps
        loss = partial(unmixing_error, mixing)
        yield compare("FastICA", X, algorithm, loss, 1e-6, algorithm=algorithm, w_init=start)

    for n, d in [(1_024, 2), (5_000, 4)]:
        X, mixing = mixture(n, d)
        loss = partial(unmixing_error, mixing)
        yield compare("ProDenICA", X, "five starts", loss, 0.0, random_state=0)

    for n, d, k in [*sizes, (2_000, 500, 10), (200, 1_000, 5)]:
        X = factor_table(n, d, k)
        loss = partial(negative_likelihood, X)
        yield compare("FactorAnalysis", X, f"k = {k}", loss, 1e-6, n_components=k)
    loss = partial(negative_likelihood, tests)
    note = "ability tests, varimax"
    yield compare("FactorAnalysis", tests, note, loss, 1e-6, n_components=3, rotation="varimax")
