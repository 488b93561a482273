"""The ID3 and C4.5 estimators, which turn a table of text, categories and numbers into codes."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from mlteach._estimator import BaseEstimator, ClassifierMixin
from mlteach._types import Array, Data
from mlteach._validation import (
    as_matrix,
    check_choice,
    check_columns,
    check_fitted,
    check_memory,
    check_number,
    encode_labels,
)
from mlteach.tree.multiway import c45, growth, pruning
from mlteach.tree.multiway.id3 import id3_split


def as_frame(X: Data) -> pd.DataFrame:
    """X as a DataFrame in which each column has its own type."""
    if not isinstance(X, pd.DataFrame):
        cells = X if issparse(X) else np.asarray(X, dtype=object if isinstance(X, list) else None)
        if cells.ndim != 2 or cells.dtype.kind not in "OUSTb" or issparse(X):
            return pd.DataFrame(as_matrix(X, allow_nan=True))
        X = pd.DataFrame(cells)
    if X.empty:
        raise ValueError(f"X has shape {X.shape}, but a row and a column are needed.")
    return X.infer_objects()


def levels_of(column: pd.Series) -> pd.Index | None:
    """A nominal column's levels, in its own order or else sorted; None for a numeric column."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.cat.categories
    kind = pd.api.types.infer_dtype(column)
    if kind in ("string", "bytes", "boolean", "empty"):
        return pd.Index(sorted(column.dropna().unique()), dtype=object)
    if kind in ("integer", "floating", "mixed-integer-float", "integer-na", "decimal"):
        return None
    raise TypeError(
        f"Column {column.name!r} holds {kind} values, but each column of the X argument must be "
        "all strings, all categories or all numbers. Convert it, or drop it."
    )


def codes_of(column: pd.Series, levels: pd.Index) -> Array:
    """Each value's position among the levels; NaN for a gap, or a level that fit did not see."""
    codes, values = pd.factorize(column)
    position = {level: k for k, level in enumerate(levels)}
    found = np.array([position.get(value, np.nan) for value in values] + [np.nan])
    all_new = len(values) and len(levels) and np.isnan(found).all()
    if all_new and isinstance(values[0], str) != isinstance(levels[0], str):
        raise ValueError(
            f"Column {column.name!r} holds values such as {values[0]!r}, "
            f"but in fit it held levels such as {levels[0]!r}."
        )
    return found[codes]


class MultiwayClassifier(ClassifierMixin, BaseEstimator):
    """What ID3 and C4.5 share: all but the choice of splits."""

    tree_: list[growth.Fork]

    def _levels(self, frame: pd.DataFrame, X: Data) -> list[pd.Index | None]:
        return [levels_of(column) for _, column in frame.items()]

    def _encode(self, frame: pd.DataFrame) -> Array:
        X = np.empty(frame.shape, order="F")
        numeric = [j for j, levels in enumerate(self.levels_) if levels is None]
        if numeric:
            X[:, numeric] = as_matrix(frame.iloc[:, numeric], allow_nan=True)
        for j, levels in enumerate(self.levels_):
            if levels is not None:
                X[:, j] = codes_of(frame.iloc[:, j], levels)
        return X

    def _table(self, X: Data, y: Data) -> growth.Table:
        frame = as_frame(X)
        self.classes_, codes = encode_labels(y, len(frame))
        check_memory(8 * len(frame) * len(self.classes_), "Counting so many classes")
        self.levels_ = self._levels(frame, X)
        n_levels = [0 if levels is None else len(levels) for levels in self.levels_]
        table = growth.Table(self._encode(frame), codes, len(self.classes_), n_levels)
        check_columns(self, X if isinstance(X, pd.DataFrame) else table.X, reset=True)
        return table

    def predict_proba(self, X: Data) -> Array:
        check_fitted(self)
        frame = as_frame(X)
        check_columns(self, X if isinstance(X, pd.DataFrame) else frame, reset=False)
        return growth.class_probabilities(self.tree_, self._encode(frame))

    def predict(self, X: Data) -> Array:
        best = growth.first_highest(self.predict_proba(X))
        return self.classes_[best]

    def get_n_leaves(self) -> int:
        """The number of leaves, counting those that no training row reached."""
        check_fitted(self)
        return sum(not fork.children for fork in self.tree_)

    def get_depth(self) -> int:
        check_fitted(self)
        depth = {0: 0}
        for t, fork in enumerate(self.tree_):
            depth.update(dict.fromkeys(fork.children, depth[t] + 1))
        return max(depth.values())


class ID3Classifier(MultiwayClassifier):
    """An unpruned tree with one branch for each level of a column.

    X holds text, categories or booleans, without gaps; an array may hold whole-number codes.
    A row with a level that fit never saw follows every branch, in proportion to its size.

    Fitted: `tree_` lists the forks depth first, and `levels_` each column's levels; `classes_`,
    `n_features_in_` and `feature_names_in_`.
    """

    _takes_categories = True

    def fit(self, X: Data, y: Data) -> Self:
        self.tree_ = growth.grow_multiway(self._table(X, y), id3_split)
        return self

    def _levels(self, frame: pd.DataFrame, X: Data) -> list[pd.Index | None]:
        levels = super()._levels(frame, X)
        for j, (name, column) in enumerate(frame.items()):
            if levels[j] is None:
                if isinstance(X, pd.DataFrame) or (as_matrix(column.to_frame()) % 1).any():
                    raise ValueError(
                        f"Column {name!r} is numeric, but ID3 takes only nominal columns. Use "
                        "C45Classifier, bin it, or convert it with .astype('category')."
                    )
                levels[j] = pd.Index([int(value) for value in np.unique(column)])
        return levels

    def _encode(self, frame: pd.DataFrame) -> Array:
        if (gaps := frame.isna().any()).any():
            raise ValueError(
                f"Column {gaps.idxmax()!r} contains missing values (NaN), which ID3 cannot take. "
                "Use C45Classifier, or make the gap a level of its own."
            )
        return super()._encode(frame)


@dataclass(eq=False, repr=False)
class C45Classifier(MultiwayClassifier):
    """A tree for tables that mix text, categories, numbers and gaps.

    A split needs two branches of at least `min_samples_leaf` rows. With `prune`, a lower
    `confidence` prunes harder, and `subtree_raising` lets a node's largest branch replace it. A row
    with a gap, or with a level that fit never saw, follows every branch in proportion to its size.

    Fitted: `tree_` lists the forks depth first, and `levels_` each column's levels (None if it is
    numeric); `classes_`, `n_features_in_` and `feature_names_in_`.
    """

    _allows_gaps = True

    confidence: float = 0.25
    min_samples_leaf: int = 2
    prune: bool = True
    subtree_raising: bool = True

    def fit(self, X: Data, y: Data) -> Self:
        check_number("confidence", self.confidence, 0, 0.5, exclusive=True)
        check_number("min_samples_leaf", self.min_samples_leaf, 1, integer=True)
        for name in ("prune", "subtree_raising"):
            check_choice(name, getattr(self, name), (True, False))
        table = self._table(X, y)
        tree = growth.grow_multiway(table, partial(c45.c45_split, min_weight=self.min_samples_leaf))
        pruning.collapse(tree)
        if self.prune:
            pruning.prune_by_errors(tree, table, self.confidence, self.subtree_raising)
        self.tree_ = growth.renumbered(tree)
        return self


def root_candidates(X: Data, y: Data, min_samples_leaf: int = 2) -> pd.DataFrame:
    """What C4.5 compares at the root: a row for each column that allows a split."""
    check_number("min_samples_leaf", min_samples_leaf, 1, integer=True)
    table, names = C45Classifier()._table(X, y), as_frame(X).columns
    splits = c45.candidate_splits(table, table.all_rows(), min_samples_leaf)
    splits = [c45.observed_threshold(table, split) for split in splits]
    frame = pd.DataFrame(splits, names[[split.column for split in splits]], growth.Split._fields)
    return frame[["n_branches", "threshold", "gain", "gain_ratio"]]
