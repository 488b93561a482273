"""What the transformers share: reading a table, and naming its columns."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_array

from mlteach._estimator import BaseEstimator
from mlteach._types import Array, Data
from mlteach._validation import as_matrix, check_fitted


def as_table(X: Data) -> Any:
    """X as a DataFrame or a two-dimensional array, each value keeping its type."""
    if isinstance(X, pd.DataFrame) and X.size:
        return X
    if not (type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind != "c"):
        table = check_array(X, dtype=None, ensure_all_finite=False)
        # NumPy turns the numbers and NaN in a list into text if there is any text beside them.
        X = np.array(X, dtype=object) if table.dtype.kind in "US" else table
    return pd.DataFrame(X) if X.dtype.kind in "mM" else X


def columns_of(table: Data) -> list[Data]:
    return [x.array for _, x in table.items()] if hasattr(table, "items") else list(table.T)


class Transformer(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    _allows_gaps = True

    def _label(self, j: int) -> str:
        """Column j as an error message names it."""
        names = getattr(self, "feature_names_in_", None)
        return f"Column {j}" if names is None else f"Column {names[j]!r}"

    def _refuse(self, bad: Array, fault: str) -> None:
        """Raise for the first column in which `bad`, a row or a table of flags, is true."""
        if bad.any():
            raise ValueError(f"{self._label(int(np.atleast_2d(bad).any(axis=0).argmax()))} {fault}")

    def _check_output(self, X: Data) -> Array:
        """The first line of inverse_transform."""
        check_fitted(self)
        X = as_matrix(X, allow_nan=True)
        if X.shape[1] != self.n_features_in_:
            raise ValueError(f"X has {X.shape[1]} columns, but fit saw {self.n_features_in_}.")
        return X
