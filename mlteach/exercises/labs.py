"""Run a lab's answer: fit it to some rows of a raw table, and ask it about others."""

from typing import Any

import numpy as np
import pandas as pd

from mlteach import datasets
from mlteach.exercises import lab_rules
from mlteach.exercises.inputs import unpack

FITTED, SCORED, BOTH, UNUSED = "f", "s", "b", "-"  # a row's role


def read_table(case: dict[str, Any]) -> pd.DataFrame:
    """A shipped file, a CSV file beside the sheet, or a table that travels in the case."""
    if not isinstance(name := case["table"], str):
        return unpack(name)
    return pd.read_csv(name if "." in name else datasets.path(name), **case["read"])


def with_lags(table: pd.DataFrame, case: dict[str, Any]) -> pd.DataFrame:
    lags = case.get("lags", {})
    return table.assign(**{name: table[case["target"]].shift(k) for name, k in lags.items()})


def _ask(model: Any, X: pd.DataFrame, output: str) -> Any:
    if not hasattr(model, "fit") and callable(model):
        return model(X)
    if output == "coordinates":
        return model.transform(X) if hasattr(model, "transform") else model.fit_transform(X)
    if output == "prediction":
        return model.predict(X)
    if output == "ranking" and not hasattr(model, "predict_proba"):
        return model.decision_function(X)
    return model.predict_proba(X)[:, 1]


def run_lab(answer: Any, case: dict[str, Any]) -> Any:
    """Fit a copy of a model, or call a function that fits one. Give its output for the new rows."""
    from sklearn.base import clone

    table, roles = with_lags(read_table(case), case), np.array(list(case["roles"]))
    if len(table) != len(roles):
        raise ValueError(f"{case['table']} has been changed. Get a fresh copy.")
    fitted, scored = (np.isin(roles, [role, BOTH]) for role in (FITTED, SCORED))
    X, X_new = table.loc[fitted, case["columns"]], table.loc[scored, case["columns"]]
    supervised = case["output"] != "coordinates"
    training = [X, table.loc[fitted, case["target"]]] if supervised else [X]
    if isinstance(answer, type):
        raise TypeError(f"{answer.__name__} is a class. Make a model of it: {answer.__name__}().")
    grouping = {}
    if column := case.get("groups"):
        lab_rules.check_folds(answer, X, training[1], column)
        grouping = {"groups": X[column]}
    if hasattr(answer, "fit"):
        model = clone(answer)
        if supervised or hasattr(model, "transform"):
            model.fit(*training, **grouping)
    elif callable(answer):
        model = answer(*training)
    else:
        raise TypeError(f"A {type(answer).__name__} is neither a model nor a function to fit one.")
    if model is ...:
        raise NotImplementedError
    if not hasattr(model, "fit") and not callable(model):
        raise TypeError("Your function must return the model that it has fitted.")
    lab_rules.check_parts(model, case["uses"])
    lab_rules.check_settings(model, case.get("settings", {}))

    def ask(rows: pd.DataFrame) -> Any:
        return np.asarray(_ask(model, rows, case["output"]))

    output = ask(X_new.copy())
    lab_rules.check_columns(ask, X_new, output, case.get("barred", []))
    return output
