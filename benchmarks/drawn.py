"""Methods against scikit-learn on tables and settings drawn at random, so that none is tuned to."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import methods
from benchmarks.cases import OURS, SKLEARN, Case

DRAWS = 14  # for each method
DEPTHS, FEATURES = [None, None, 1, 3, 8], [None, None, "sqrt", 1, 0.3]
TREE = {"max_depth": DEPTHS, "max_features": FEATURES, "min_samples_leaf": [1, 1, 5, 30]}
FOREST = {"n_estimators": [10, 30], "max_depth": DEPTHS, "max_features": FEATURES[1:]}
BOOSTING = {"n_estimators": [10, 30], "max_depth": [1, 3, 5], "subsample": [1.0, 1.0, 0.5]}
BINNED = {"max_iter": [20, 50], "max_leaf_nodes": [8, 31, 63], "early_stopping": [False]}
NEIGHBOURS = {"n_neighbors": [1, 5, 15, 60], "weights": ["uniform", "distance"], "p": [1, 2, 2]}
MACHINE = {"C": [0.1, 1, 1, 10, 100], "kernel": ["rbf", "rbf", "linear", "poly"]}
# For each method: the most rows and cells that keep scikit-learn to seconds, and its settings.
METHODS = {
    "neighbors.KNeighborsClassifier": (50_000, 1e6, NEIGHBOURS),
    "neighbors.KNeighborsRegressor": (50_000, 1e6, NEIGHBOURS),
    "tree.DecisionTreeClassifier": (50_000, 1e6, TREE | {"criterion": ["gini", "entropy"]}),
    "tree.DecisionTreeRegressor": (50_000, 1e6, TREE),
    "ensemble.RandomForestClassifier": (20_000, 2e5, FOREST),
    "ensemble.RandomForestRegressor": (20_000, 1e5, FOREST),
    "ensemble.AdaBoostClassifier": (20_000, 2e5, {"n_estimators": [10, 50]}),
    "ensemble.GradientBoostingClassifier": (10_000, 5e4, BOOSTING),
    "ensemble.GradientBoostingRegressor": (20_000, 2e5, BOOSTING),
    "ensemble.HistGradientBoostingClassifier": (20_000, 2e5, BINNED),
    "ensemble.HistGradientBoostingRegressor": (50_000, 1e6, BINNED),
    "svm.SVC": (3_000, 2e5, MACHINE),
    "svm.SVR": (2_000, 1e5, MACHINE),
    "linear_model.LinearRegression": (50_000, 2e6, {}),
    "linear_model.Lasso": (50_000, 2e6, {"alpha": [0.003, 0.03, 0.3]}),
    "linear_model.LogisticRegression": (50_000, 1e6, {"C": [0.01, 1, 100], "max_iter": [1000]}),
    "decomposition.PCA": (50_000, 2e6, {"n_components": [1, 2, 0.9, None]}),
    "decomposition.KernelPCA": (2_000, 2e5, {"n_components": [2, 8], "kernel": ["rbf", "poly"]}),
    "decomposition.FactorAnalysis": (50_000, 1e6, {"n_components": [1, 2]}),
    "preprocessing.StandardScaler": (50_000, 2e6, {}),
    "preprocessing.RobustScaler": (50_000, 2e6, {}),
}
STORES = {
    "array": np.asarray,
    "column-major": np.asfortranarray,
    "DataFrame": lambda X: pd.DataFrame(X).add_prefix("x"),
}


def draw_table(rng, n, d):
    """Correlated columns of spread about one, a target that depends on a few, and their kind."""
    X = 0.8 * rng.normal(size=(n, d)) + 0.4 * rng.normal(size=(n, 2)) @ rng.normal(size=(2, d))
    kind = rng.choice(["normal", "normal", "skewed", "ties", "mostly zeros"])
    X = {"skewed": np.exp(X / 2), "ties": X.round(), "mostly zeros": 3.0 * (X > 1.3)}.get(kind, X)
    y = X[:, :6] @ rng.normal(size=min(d, 6)) + np.sin(2 * X[:, 0] * X[:, 1])
    return X, y / y.std() + 0.3 * rng.normal(size=n), kind


def run(kind, settings, X, y, new):
    model = kind(**settings).fit(X, y)
    return model, model.predict(new) if hasattr(model, "predict") else model.transform(new)


def loss(name, X, truth, result):
    model, output = result
    if name == "FactorAnalysis":
        return -model.score(X)
    if output.ndim == 2:  # the variance that a transformer keeps
        return -np.log(output.var(axis=0).sum())
    return np.mean(output != truth if truth.dtype.kind == "i" else (output - truth) ** 2)


def draw_case(rng, path: str) -> Case:
    (module, name), (rows, cells, choices) = path.split("."), METHODS[path]
    n = int(np.exp(rng.uniform(np.log(150), np.log(rows))))
    d = int(np.exp(rng.uniform(np.log(5 if name == "FactorAnalysis" else 2), np.log(600))))
    d = min(d, int(cells // n))
    X, y, kind = draw_table(rng, n + 2_000, d)
    settings = {key: options[rng.integers(len(options))] for key, options in choices.items()}
    store = rng.choice(list(STORES))
    notes = [f"{n:,} × {d}", kind, store, *(f"{k}={v}" for k, v in settings.items())]
    if re.search("Classifier|SVC|Logistic", name):
        c = rng.choice([2, 2, 3, 6, 15])
        y = np.quantile(y, np.arange(1, c) / c).searchsorted(y)
        notes.insert(1, f"{c} classes")
    train, new = STORES[store](X[:n]), STORES[store](X[n:])
    kinds = getattr(OURS, name), getattr(SKLEARN, name)
    seed = {"random_state": 0} if "random_state" in kinds[0]().get_params() else {}
    ours, peer = (partial(run, kind, settings | seed, train, y[:n], new) for kind in kinds)
    score = partial(loss, name, train, y[n:])
    slack = 0.05 if module in ("tree", "ensemble", "neighbors") else 0.01  # ties and draws differ

    def luck() -> float:
        seeds = [settings | {"random_state": s} for s in range(12)] if seed else [settings]
        return np.ptp([score(run(kinds[1], s, train, y[:n], new)) for s in seeds])

    return Case(name, ", ".join(notes), ours, peer, score, slack, luck=luck)


def cases(seed: int) -> Iterator[Case]:
    for number, path in enumerate(METHODS):
        for draw in range(DRAWS):
            yield draw_case(np.random.default_rng([seed, number, draw]), path)


def main(seed: str = "23") -> None:
    methods.compare(cases(int(seed)))
