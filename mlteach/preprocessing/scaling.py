"""Three scalers, one formula: (x − centre) / spread. Gaps are skipped in fit, and kept."""

from typing import Self

import numpy as np

from mlteach._tables import in_long_runs
from mlteach._types import Array, Data
from mlteach._validation import check_features, check_number
from mlteach.preprocessing._base import Transformer
from mlteach.preprocessing.columns import column_quantiles, mean_and_sd, min_and_max, usable_spread

EMPTY = "has no values, only gaps: drop it."


def rescale(X: Array, centre: Array | float, spread: Array | float) -> Array:
    """(X − centre) / spread, column by column."""
    Z = X - centre
    Z /= spread
    return Z


class _Scaler(Transformer):
    def _learn(self, X: Array) -> None:
        raise NotImplementedError

    def _centre_and_spread(self) -> tuple[Array | float, Array | float]:
        raise NotImplementedError

    def _apply(self, X: Array) -> Array:
        return rescale(X, *self._centre_and_spread())

    def _read(self, X: Data, *, reset: bool) -> Array:
        return in_long_runs(check_features(self, X, reset=reset, allow_nan=True, any_order=True))

    def _fit(self, X: Data) -> Array:
        X = self._read(X, reset=True)
        if np.isnan(X[0]).any():
            self._refuse(np.isnan(X).all(axis=0), EMPTY)
        self._learn(X)
        return X

    def fit(self, X: Data, y: Data = None) -> Self:
        self._fit(X)
        return self

    def fit_transform(self, X: Data, y: Data = None) -> Array:
        return self._apply(self._fit(X))

    def transform(self, X: Data) -> Array:
        return self._apply(self._read(X, reset=False))

    def inverse_transform(self, X: Data) -> Array:
        X = self._check_output(X)
        centre, spread = self._centre_and_spread()
        return X * spread + centre


class StandardScaler(_Scaler):
    """(x − mean) / standard deviation. Fitted: `mean_`, `var_`, `scale_`, `n_samples_seen_`."""

    def __init__(self, *, with_mean: bool = True, with_std: bool = True) -> None:
        self.with_mean = with_mean
        self.with_std = with_std

    def _learn(self, X: Array) -> None:
        mean, sd = mean_and_sd(X)
        self.mean_ = mean if self.with_mean or self.with_std else None
        self.scale_ = usable_spread(sd, mean) if self.with_std else None
        with np.errstate(over="ignore"):
            self.var_ = sd**2 if self.with_std else None
        gaps = np.isnan(X)
        self.n_samples_seen_ = len(X) - gaps.sum(axis=0) if gaps.any() else len(X)

    def _centre_and_spread(self) -> tuple[Array | float, Array | float]:
        centre = self.mean_ if self.with_mean and self.mean_ is not None else 0.0
        return centre, 1.0 if self.scale_ is None else self.scale_


class MinMaxScaler(_Scaler):
    """(x − min) / (max − min), stretched to `feature_range`. New rows can fall outside it.

    Fitted: `data_min_`, `data_max_`, `data_range_`, and `scale_` and `min_` of x·scale_ + min_.
    """

    def __init__(self, feature_range: tuple[float, float] = (0, 1), *, clip: bool = False) -> None:
        self.feature_range = feature_range
        self.clip = clip

    def _learn(self, X: Array) -> None:
        low, high = self.feature_range
        check_number("feature_range[1]", high, low, exclusive=True)
        self.data_min_, self.data_max_ = min_and_max(X)
        self.data_range_ = self.data_max_ - self.data_min_
        self._spread = usable_spread(self.data_range_, self.data_min_) / (high - low)
        self.scale_ = 1 / self._spread
        self.min_ = low - self.data_min_ * self.scale_
        self.n_samples_seen_ = len(X)

    def _centre_and_spread(self) -> tuple[Array, Array]:
        return self.data_min_, self._spread

    def _apply(self, X: Array) -> Array:
        Z = super()._apply(X)
        if self.feature_range[0]:
            Z += self.feature_range[0]
        return np.clip(Z, *self.feature_range) if self.clip else Z

    def inverse_transform(self, X: Data) -> Array:
        return super().inverse_transform(self._check_output(X) - self.feature_range[0])


class RobustScaler(_Scaler):
    """(x − median) / IQR, which a few wild values cannot move. Fitted: `center_`, `scale_`."""

    def __init__(
        self,
        *,
        with_centering: bool = True,
        with_scaling: bool = True,
        quantile_range: tuple[float, float] = (25.0, 75.0),
    ) -> None:
        self.with_centering = with_centering
        self.with_scaling = with_scaling
        self.quantile_range = quantile_range

    def _learn(self, X: Array) -> None:
        low, high = self.quantile_range
        check_number("quantile_range[0]", low, 0, 100)
        check_number("quantile_range[1]", high, low, 100)
        q1, median, q3 = column_quantiles(X, (low / 100, 0.5, high / 100))
        self.center_ = median if self.with_centering else None
        self.scale_ = usable_spread(q3 - q1, median) if self.with_scaling else None

    def _centre_and_spread(self) -> tuple[Array | float, Array | float]:
        centre = 0.0 if self.center_ is None else self.center_
        return centre, 1.0 if self.scale_ is None else self.scale_
