"""What the methods benchmark compares. Each module here has `cases() -> Iterator[Case]`.

Cases are generated lazily, so a module builds each input just before it yields the case.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from types import SimpleNamespace
from typing import Any

import numpy as np

MODULES = """preprocessing impute feature_selection linear_model metrics model_selection neighbors
    tree ensemble svm decomposition manifold"""
OURS, SKLEARN = (
    SimpleNamespace(
        **{k: v for m in MODULES.split() for k, v in vars(import_module(f"{side}.{m}")).items()}
    )
    for side in ("mlteach", "sklearn")
)


@dataclass(frozen=True)
class Case:
    """One job done by both sides: unless `task` says otherwise, fit, then predict or transform.

    `loss` scores what `ours` or `peer` returned (lower is better), and ours may be worse than the
    peer's by at most `slack`, plus `luck()`: how much the peer's own loss varies with its seed.
    A method with no counterpart has `peer=None`.
    """

    method: str  # "KNeighborsClassifier"
    shape: str  # "5,000 × 20, ten classes"
    ours: Callable[[], Any]
    peer: Callable[[], Any] | None
    loss: Callable[[Any], float]
    slack: float
    peer_name: str = "scikit-learn"
    task: str = "fit and apply"
    luck: Callable[[], float] = lambda: 0.0


def both(method: str, shape: str, job: Callable, loss: Callable, slack: float = 0.0) -> Case:
    """The case that runs job(library), with all our names and then with all scikit-learn's."""
    peer = partial(job, SKLEARN) if hasattr(SKLEARN, method) else None
    return Case(method, shape, partial(job, OURS), peer, loss, slack)


def error(truth: Any, predicted: Any) -> float:
    """The share of wrong labels or, for a numeric target, of the variance left unexplained."""
    if np.asarray(truth).dtype.kind != "f":
        return float(np.mean(predicted != truth))
    return float(np.mean((predicted - truth) ** 2) / np.var(truth))


def learner(method: str, shape: str, data: tuple, slack: float = 0.0, **settings: Any) -> Case:
    """Fit and predict. The data are X and y for training, and then for testing."""
    X, y, X_test, y_test = data

    def job(library: Any) -> Any:
        return getattr(library, method)(**settings).fit(X, y).predict(X_test)

    return both(method, shape, job, partial(error, y_test), slack)


def cut(X: Any, y: Any, n: int) -> tuple:
    """The first n rows for training, and the rest for testing."""
    return X[:n], y[:n], X[n:], y[n:]
