"""Compile every inner loop before a chapter needs it, by using each method once on a small table.

Run as a program, this module does so and prints what each method gives.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from typing import Any


def results() -> Iterator[Any]:
    import numpy as np

    from mlteach import ensemble, impute, linear_model, manifold, neighbors, svm, tree

    X = np.random.default_rng(0).normal(size=(100, 3))
    y = X[:, 0] * X[:, 1] + X[:, 2]
    few: dict[str, Any] = {"n_estimators": 3, "max_depth": 2, "random_state": 0}
    # In the order in which the chapters need them.
    for algorithm in ("kd_tree", "brute"):
        yield neighbors.KNeighborsRegressor(algorithm=algorithm).fit(X, y).predict(X)
    yield impute.KNNImputer().fit_transform(np.where(X > 1.5, np.nan, X))
    yield linear_model.Lasso(0.1).fit(X, y).predict(X)
    yield neighbors.minkowski(X, X)
    yield tree.DecisionTreeClassifier(max_depth=3).fit(X, y.round()).predict_proba(X)
    yield ensemble.RandomForestClassifier(**few).fit(X, y > 0).predict_proba(X)
    yield ensemble.NewtonBoostingRegressor(**few).fit(X, y).predict(X)
    yield ensemble.HistGradientBoostingRegressor(max_iter=3).fit(X, y).predict(X)
    yield svm.SVC(tol=1e-7).fit(X, y > 0).decision_function(X)
    yield svm.SVR(tol=1e-7).fit(X, y).predict(X)
    yield manifold.guttman_transform(np.abs(y - y[:, None]), X)


def precompile() -> int:
    """Compile in a process of its own, and return its exit code."""
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.call([sys.executable, "-P", "-m", "mlteach.course.precompile"], **quiet)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(10)  # JupyterLab is starting too
    gc.set_threshold(100_000)  # the compiler makes many objects, and little garbage
    for result in results():
        print(f"{(result**2).mean():.4f}")
