"""Every learner, fitted with its defaults, predicts one row and a hundred."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import xgboost
from sklearn.base import is_classifier

from benchmarks.cases import OURS, SKLEARN, Case, trees

LEARNERS = f"""LinearRegression Lasso LogisticRegression KNeighborsClassifier KNeighborsRegressor
    ID3Classifier C45Classifier BaggingRegressor SVC SVR {trees.METHODS}"""


def peer_of(name: str):
    if name.startswith("NewtonBoosting"):
        kind = getattr(xgboost, name.replace("NewtonBoosting", "XGB"))
        return partial(kind, tree_method="exact", n_jobs=1), "xgboost"
    return getattr(SKLEARN, name, None), "scikit-learn"


def cases_of(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Case]:
    ours, (kind, peer_name) = getattr(OURS, name)(), peer_of(name)
    X = np.sign(X).astype(int) if name == "ID3Classifier" else X
    y = (y > 0).astype(int) if is_classifier(ours) else y / y.std()
    models = [ours, *([kind()] if kind else [])]
    for model in models:
        model.set_params(**{"random_state": 0} if "random_state" in model.get_params() else {})
        model.fit(X[:1000], y[:1000])

    def loss(predict) -> float:
        """One row says nothing about a model, so it is judged on all the rows held out."""
        return float(np.mean((predict(X[1000:]) - y[1000:]) ** 2))

    def job(model, rows):
        model.predict(rows)
        return model.predict

    for m, task in [(1, "predict one row"), (100, "predict 100 rows")]:
        jobs = [partial(job, model, X[-m:]) for model in models] + [None]
        yield Case(name, f"1,000 × 10, {task}", jobs[0], jobs[1], loss, 0.05, peer_name, task)


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 10))
    y = X[:, 0] * X[:, 1] + 2 * np.sin(X[:, :5]).sum(axis=1) + rng.normal(size=len(X)) / 2
    for name in LEARNERS.split():
        yield from cases_of(name, X, y)
