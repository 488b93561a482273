"""What a lab demands of a model besides its score, because no score could tell."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd


class BrokenRule(Exception):
    """The model runs, but it is not what the task asks for."""


class WrongSetting(BrokenRule):
    pass


class BarredColumn(BrokenRule):
    pass


class SplitGroup(BrokenRule):
    pass


class NothingTuned(BrokenRule):
    pass


def broken_rule(error: str) -> str:
    """The name of the rule that an outcome's error reports, or "" for any other error."""
    name = error.partition(":")[0]
    return name if name in [rule.__name__ for rule in BrokenRule.__subclasses__()] else ""


def _is_a(part: Any, wanted: str) -> bool:
    return any(kind.__name__ in wanted.split(" or ") for kind in type(part).__mro__)


def _fitted_parts(whole: Any) -> Iterator[Any]:
    """Searches and column transformers fit copies of their parts, which `get_params` omits."""
    if isinstance(whole, list | tuple):
        for item in whole:
            yield from _fitted_parts(item)
    elif hasattr(whole, "get_params") and not isinstance(whole, type):
        if any(name.endswith("_") for name in vars(whole)):
            yield whole
        yield from _fitted_parts(list(vars(whole).values()))


def check_parts(model: Any, uses: list[str]) -> None:
    wholes: list[Any] = [model, getattr(model, "best_estimator_", None)]
    parts = wholes + [
        p for whole in wholes if hasattr(whole, "get_params") for p in whole.get_params().values()
    ]
    if ours := [type(p).__name__ for p in parts if type(p).__module__.startswith("mlteach.")]:
        raise TypeError(f"{ours[0]} is from mlteach. In a lab, import it from the real library.")
    for wanted in uses:
        if not any(_is_a(part, wanted) for part in parts):
            raise TypeError(f"This lab is about {wanted}, but your model has none.")
    if "GridSearchCV" in uses:
        searches = [part for part in _fitted_parts(model) if _is_a(part, "GridSearchCV")]
        if not any(len(search.cv_results_["params"]) > 1 for search in searches):
            raise NothingTuned("Your search tunes nothing. Give its grid at least two values.")


def check_settings(model: Any, settings: dict[str, list[float]]) -> None:
    for setting, (low, high) in settings.items():
        kind, name = setting.split(".")
        found = [getattr(part, name) for part in _fitted_parts(model) if _is_a(part, kind)]
        asked = f"The task asks for {low:g}" + (f" to {high:g}." if high != low else ".")
        if not found:
            raise WrongSetting(f"Your fitted model has no {kind}, so it has no {name}. {asked}")
        for value in found:
            if value is None or not low <= value <= high:
                raise WrongSetting(f"Your {kind} has {name} = {value}. {asked}")


def check_folds(search: Any, X: pd.DataFrame, y: Any, column: str) -> None:
    """No fold of an unfitted search may validate on a group that it also trains on."""
    from sklearn.base import is_classifier
    from sklearn.model_selection import check_cv

    if not hasattr(search, "cv"):
        raise TypeError("The answer must be an unfitted search, with the whole pipeline inside it.")
    groups = X[column].to_numpy()
    folds = check_cv(search.cv, y, classifier=is_classifier(search))
    for train, validation in folds.split(X, y, groups):
        if len(shared := np.intersect1d(groups[train], groups[validation])):
            raise SplitGroup(
                f"One of your folds both trains and validates on rows with {column} {shared[0]}."
            )


def check_columns(
    ask: Callable[[pd.DataFrame], Any], X: pd.DataFrame, output: Any, barred: list[str]
) -> None:
    """A model uses a column if shuffling that column changes its output."""
    order = np.random.default_rng(0).permutation(len(X))

    def matter(columns: list[str]) -> bool:
        after = ask(X.assign(**{c: X[c].iloc[order].set_axis(X.index) for c in columns}))
        if output.dtype.kind == "f":  # threads add up a forest's votes in any order
            return not np.allclose(after, output, 0, 1e-9 * output.std(), equal_nan=True)
        return not np.array_equal(after, output)

    if barred and matter(barred):
        used = [column for column in barred if matter([column])] or barred
        raise BarredColumn(f"Your model uses {', '.join(used)}, which the task rules out.")
