"""Linear models, feature selection, metrics and cross-validation."""

from collections.abc import Iterator

import numpy as np

from benchmarks.cases import SKLEARN, Case, both, learner
from mlteach import datasets


def table(n, d, classes=2, correlation=0.3):
    """Correlated columns of which five matter, a numeric target, and its quantile classes."""
    rng = np.random.default_rng(0)
    X = np.sqrt(1 - correlation) * rng.normal(size=(n, d))
    X += np.sqrt(correlation) * rng.normal(size=(n, 1))
    y = X[:, :5] @ np.array([2, -1.5, 1, -1, 0.5])[:d] + rng.normal(size=n)
    return X, y, np.searchsorted(np.quantile(y, np.arange(1, classes) / classes), y)


def linear_cases(shape, X, y):
    data = X, y, X, y.astype(float)
    yield learner("LinearRegression", shape, data, 1e-9)
    yield learner("Lasso", shape, data, 1e-3, alpha=0.05)


def logistic_case(shape, X, labels):
    def job(m):
        return m.LogisticRegression(max_iter=1000).fit(X, labels).predict_proba(X)

    def log_loss(P):
        return float(-np.log(P[np.arange(len(P)), labels]).mean())

    return both("LogisticRegression", shape, job, log_loss, 2e-3)


def selection_cases(shape, X, y, labels):
    def classif(m):
        return m.mutual_info_classif(X, labels, random_state=0)

    def regression(m):
        return m.mutual_info_regression(X, y, random_state=0)

    def rfe(m):
        return -m.RFE(m.LinearRegression(), n_features_to_select=3).fit(X, y).ranking_

    jobs = {"mutual_info_classif": classif, "mutual_info_regression": regression, "RFE": rfe}
    for method, job in jobs.items():
        yield both(method, shape, job, lambda scores: float(np.max(scores) - scores[0]), 0.01)


def scoring_cases(n):
    X, y, labels = table(n, 20)
    p = 1 / (1 + np.exp(-X[:, 0]))

    def metric(name, truth, guess):
        def job(m):
            return getattr(m, name)(truth, guess)

        return both(name, f"{n:,} rows", job, lambda got: abs(got - job(SKLEARN)), 1e-9)

    def validate(m):
        return m.cross_val_score(m.LinearRegression(), X, y, scoring="r2")

    yield metric("r2_score", y, X[:, 0])
    yield metric("f1_score", labels, p > 0.5)
    yield metric("roc_auc_score", labels, p)
    yield metric("log_loss", labels, p)
    yield both("cross_val_score", f"{n:,} × 20", validate, lambda scores: -scores.mean(), 1e-9)


def cases() -> Iterator[Case]:
    for n in (300, 5_000, 50_000):
        X, y, labels = table(n, 20)
        yield from linear_cases(f"{n:,} × 20", X, y)
        yield logistic_case(f"{n:,} × 20", X, labels)
        yield from selection_cases(f"{n:,} × 5", X[:, :5], y, labels)
        yield from scoring_cases(n)
    for n, d in ((5_000, 500), (100, 500), (50_000, 2)):
        X, y, labels = table(n, d)
        yield from linear_cases(f"{n:,} × {d}", X, y)
        yield logistic_case(f"{n:,} × {d}", X, labels)
    X, y, labels = table(5_000, 20, classes=10)
    yield logistic_case("5,000 × 20, ten classes", X, labels)
    yield from selection_cases("5,000 × 5, ten classes, ties", X[:, :5].round(), y, labels)
    credit = datasets.load("german_credit")
    X, bad = credit.select_dtypes("number"), (credit["class"] == "bad").to_numpy(dtype=int)
    yield logistic_case("German credit, DataFrame", X, bad)
    amount = X["credit_amount"]
    yield from linear_cases("German credit, DataFrame", X.drop(columns=amount.name), amount)
