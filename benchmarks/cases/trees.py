"""Trees, forests and boosting against scikit-learn, xgboost and lightgbm."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import lightgbm
import numpy as np
import xgboost

from benchmarks.cases import Case, cut, learner
from mlteach import datasets

METHODS = """DecisionTreeClassifier DecisionTreeRegressor BaggingClassifier RandomForestClassifier
    RandomForestRegressor AdaBoostClassifier GradientBoostingClassifier GradientBoostingRegressor
    HistGradientBoostingClassifier HistGradientBoostingRegressor NewtonBoostingClassifier
    NewtonBoostingRegressor"""
# Rows, columns, classes, and what is done to the values.
SHAPES = [
    (300, 2, 2, "predicting on a grid"),
    (5_000, 20, 2, ""),
    (50_000, 20, 2, ""),
    (5_000, 20, 10, "ten classes"),
    (5_000, 20, 10, "ten classes, many ties"),
    (1_000, 500, 2, ""),
    (50_000, 2, 2, ""),
    (5_000, 200, 2, "one-hot"),
    (2_000, 15, 2, "a fifth missing"),
]


def generated(n, d, c, kind):
    """Training and test rows, with a numeric target and with the same cut into classes."""
    rng = np.random.default_rng(n + d)
    X = rng.normal(size=(n + 2_000, d))
    if "grid" in kind:
        grid = np.stack(np.meshgrid(*[np.linspace(-2, 2, 100)] * 2), axis=-1)
        X = np.vstack([X[:n], grid.reshape(-1, 2)])
    if "ties" in kind:
        X = X.round()
    y = X[:, 0] * X[:, 1] + 2 * np.sin(X[:, : min(d, 5)]).sum(axis=1)
    if kind == "one-hot":
        X = np.eye(20)[rng.integers(20, size=(len(X), d // 20))].reshape(len(X), d)
        y = X @ rng.normal(size=d) ** 3
    if "missing" in kind:
        X[rng.random(X.shape) < 0.2] = np.nan
    y += 0.5 * rng.normal(size=len(y))
    labels = np.quantile(y, np.arange(1, c) / c).searchsorted(y)
    return [cut(X, target, n) for target in (y, labels)]


def tables() -> Iterator[tuple[str, list]]:
    for n, d, c, kind in SHAPES:
        yield f"{n:,} × {d}" + (f", {kind}" if kind else ""), generated(n, d, c, kind)
    houses = datasets.load("ames_housing").select_dtypes("number").dropna()
    houses = houses.sample(frac=1, random_state=0)
    price = np.log(houses.pop("sale_price").to_numpy())
    targets = (price, price > np.median(price))
    yield "Ames houses, DataFrame", [cut(houses, target, 2_000) for target in targets]


def settings(method: str, size: int, c: int) -> dict:
    """Fewer trees where the default hundred would keep scikit-learn busy for minutes."""
    if method.startswith("DecisionTree"):
        return {}
    if method.startswith("Hist"):
        return {"max_iter": 100 if c == 2 else 20, "early_stopping": False}
    return {"n_estimators": 10} if size * (c - 1) > 200_000 or size >= 100_000 else {}


def against(case: Case, peer_name: str, make, data: tuple) -> Case:
    X, y, X_test, _ = data
    return replace(case, peer=lambda: make(n_jobs=1).fit(X, y).predict(X_test), peer_name=peer_name)


def cases() -> Iterator[Case]:
    for shape, (numbers, labels) in tables():
        size, c = numbers[0].size, len(np.unique(labels[1]))
        for method in METHODS.split():
            kind, data = ("Classifier", labels) if "Class" in method else ("Regressor", numbers)
            refused = "missing" in shape and method.startswith(("AdaBoost", "GradientBoosting"))
            if refused or (c > 2 and kind == "Regressor"):
                continue
            options = settings(method, size, c)
            slack = 0.06 if method.startswith(("DecisionTree", "Bagging")) else 0.03  # fewer trees
            case = learner(method, shape, data, slack, random_state=0, **options)
            if method.startswith("Newton"):
                make = partial(getattr(xgboost, "XGB" + kind), tree_method="exact", **options)
                case = against(case, "xgboost", make, data)
            yield case
            if method.startswith("Hist"):
                options = {"n_estimators": options["max_iter"], "verbose": -1}
                make = partial(getattr(lightgbm, "LGBM" + kind), **options)
                yield against(case, "lightgbm", make, data)

    votes = datasets.load("house_votes")
    for method, name, table, target in [
        ("ID3Classifier", "House votes", votes.dropna(), "party"),
        ("C45Classifier", "House votes with gaps", votes, "party"),
        ("C45Classifier", "German credit", datasets.load("german_credit"), "class"),
        ("C45Classifier", "credit scoring", datasets.load("credit_scoring"), "status"),
    ]:
        X, y = table.drop(columns=target), table[target].to_numpy()
        yield learner(method, f"{name}, {len(X):,} × {X.shape[1]}", (X, y, X, y))
