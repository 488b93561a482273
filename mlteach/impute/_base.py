"""What the single imputers share: finding gaps, empty columns and indicator columns."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from mlteach._types import Array, Data
from mlteach._validation import check_features
from mlteach.preprocessing._base import Transformer


class Imputer(Transformer):
    missing_values: Any
    add_indicator: bool
    keep_empty_features: bool

    def _numbers(self, X: Data, *, reset: bool) -> Array:
        """X as floats, with NaN in each gap."""
        marked = not pd.isna(self.missing_values)
        if marked and isinstance(self.missing_values, str):
            raise ValueError(f"missing_values={self.missing_values!r}, but it must be a number.")
        matrix = check_features(self, X, reset=reset, allow_nan=not marked, any_order=True)
        if not marked:
            return matrix
        # The marker is compared as it was stored: −999.9 as float32 is not −999.9 as float64.
        dtypes = X.dtypes if isinstance(X, pd.DataFrame) else [getattr(X, "dtype", None)]
        markers = [
            np.float32(self.missing_values) if t == np.float32 else self.missing_values
            for t in dtypes
        ]
        return np.where(matrix == np.array(markers, dtype=np.float64), np.nan, matrix)

    def _record_gaps(self, gaps: Array) -> None:
        counts = np.ascontiguousarray(gaps.T).sum(axis=1)
        self._empty = counts == len(gaps)
        self._kept = ~self._empty | self.keep_empty_features
        self._flagged = (counts > 0) & self.add_indicator

    def _finish(self, filled: Array, gaps: Array) -> Array:
        if not self._kept.all():
            labels = ", ".join(self._label(int(j)) for j in np.flatnonzero(~self._kept))
            warnings.warn(f"Skipping features without any observed values: {labels}.", stacklevel=2)
            filled = filled[:, self._kept]
        return np.hstack([filled, gaps[:, self._flagged]]) if self._flagged.any() else filled

    def get_feature_names_out(self, input_features: Data = None) -> Array:
        names = self._names_in(input_features)
        flags = [f"missingindicator_{name}" for name in names[self._flagged]]
        return np.array([*names[self._kept], *flags], dtype=object)
