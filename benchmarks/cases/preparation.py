"""Scalers, encoders and imputers: fit_transform on a table, then transform it again."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.cases import SKLEARN, Case, both
from mlteach import datasets


def _case(name: str, shape: str, X: Any, y: Any = None, **options: Any) -> Case:
    """The loss is the largest difference from scikit-learn's output."""

    def job(library: Any) -> Any:
        model = getattr(library, name)(**options)
        model.fit_transform(*((X,) if y is None else (X, y)))
        return model.transform(X)

    return both(name, shape, job, lambda result: float(abs(result - job(SKLEARN)).max()), 1e-5)


def _numeric(rng: np.random.Generator, n: int, d: int) -> Iterator[Case]:
    shape = f"{n:,} × {d}"
    X = rng.gamma(3, size=(n, d)) + rng.gamma(3, size=(n, 1))
    for name in ("StandardScaler", "MinMaxScaler", "RobustScaler"):
        yield _case(name, shape, X)
    holed = np.where(rng.random(X.shape) < 0.1, np.nan, X)
    for strategy in ("mean", "median"):
        yield _case("SimpleImputer", f"{shape}, {strategy}", holed, strategy=strategy)
    if d <= 10:
        yield _case("PowerTransformer", shape, X, method="box-cox")
        yield _case("PolynomialFeatures", shape, X)
    if n <= 5000:  # quadratic in the rows
        yield _case("KNNImputer", f"{min(n, 2000):,} × {d}", holed[:2000])


def _categorical(X: pd.DataFrame, y: Any, shape: str) -> Iterator[Case]:
    yield _case("OneHotEncoder", shape, X)
    yield _case("OrdinalEncoder", shape, X)
    yield _case("TargetEncoder", shape, X, y)
    yield _case("LabelEncoder", f"{len(X):,} labels", X.iloc[:, 0])


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    for n, d in [(300, 10), (5000, 10), (50_000, 10), (50_000, 2), (300, 500)]:
        yield from _numeric(rng, n, d)
    for n, levels in [(300, 8), (5000, 2000), (50_000, 30)]:
        X = pd.DataFrame(rng.integers(0, levels, (n, 5)), columns=list("abcde")).astype(str)
        yield from _categorical(X, rng.normal(size=n), f"{n:,} × 5, {levels:,} text levels")

    german = datasets.load("german_credit")
    labels = german.drop(columns="class").select_dtypes(exclude="number").astype(str)
    yield from _categorical(labels, german["class"], "German credit")

    credit = datasets.load("credit_scoring").select_dtypes("number")
    yield _case("StandardScaler", "credit scoring, DataFrame", credit.dropna())
    yield both(
        "MICEImputer",
        "credit scoring, ten tables",
        lambda library: library.MICEImputer(random_state=0).fit_transform(credit),
        lambda filled: float(np.abs(filled.std(axis=0) / credit.std() - 1).max()),
    )
