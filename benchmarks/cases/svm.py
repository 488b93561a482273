"""SVC and SVR against scikit-learn's LIBSVM."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification, make_friedman1, make_moons

from benchmarks.cases import Case, cut, learner
from mlteach import datasets


def _case(method: str, shape: str, X: Any, y: Any, n: int, **settings: Any) -> Case:
    return learner(method, shape, cut(X, y, n), 0.005, **settings)


def _classes(n: int, d: int, c: int = 2) -> tuple[Any, Any]:
    return make_classification(n, d, n_informative=8, n_classes=c, flip_y=0.05, random_state=0)


def _standardised(frame: pd.DataFrame) -> pd.DataFrame:
    frame = pd.get_dummies(frame, dtype=float).sample(frac=1, random_state=0)
    return ((frame - frame.mean()) / frame.std()).fillna(0)


def cases() -> Iterator[Case]:
    svc, svr = partial(_case, "SVC"), partial(_case, "SVR")
    moons = partial(make_moons, noise=0.3, random_state=0)
    yield svc("300 × 2, 10,000 predictions", *moons(10_300), 300)
    yield svc("300 × 2, linear, C=1000", *moons(10_300), 300, kernel="linear", C=1000)
    yield svc("300 × 20, ten classes", *_classes(600, 20, 10), 300)
    yield svc("600 × 20, thirty classes", *_classes(700, 20, 30), 600)
    yield svc("5,000 × 20", *_classes(6000, 20), 5000)
    yield svc("5,000 × 20, C=1000", *_classes(6000, 20), 5000, C=1000)
    yield svc("5,000 × 2, C=1000", *moons(6000), 5000, C=1000)
    yield svc("5,000 × 20, linear", *_classes(6000, 20), 5000, kernel="linear")
    yield svc("5,000 × 20, cubic", *_classes(6000, 20), 5000, kernel="poly")
    yield svc("5,000 × 20, ten classes", *_classes(6000, 20, 10), 5000)
    X, y = _classes(6000, 10)
    yield svc("5,000 × 10, many ties", np.sign(X), y, 5000)
    yield svc("2,000 × 500", *_classes(2500, 500), 2000)
    yield svc("20,000 × 20", *_classes(21_000, 20), 20_000)
    yield svc("digits", *load_digits(return_X_y=True), 1400)
    credit = datasets.load("german_credit")
    frame = _standardised(credit.iloc[:, :-1])
    yield svc("German credit, DataFrame", frame, credit.iloc[frame.index, -1].to_numpy(), 800)

    friedman = partial(make_friedman1, noise=1, random_state=0)
    yield svr("300 × 10, 10,000 predictions", *friedman(10_300), 300)
    yield svr("5,000 × 10", *friedman(6000), 5000)
    yield svr("2,000 × 10, C=1000", *friedman(3000), 2000, C=1000)
    yield svr("5,000 × 10, linear", *friedman(6000), 5000, kernel="linear")
    yield svr("15,000 × 10", *friedman(16_000), 15_000)
