import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from mlteach.tree import DecisionTreeClassifier, engine, growth, sorting

seeds = st.integers(0, 2**31)
COLUMNS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "ties": lambda rng, n: rng.normal(size=n).round(),
    "mostly zeros": lambda rng, n: rng.normal(size=n) * (rng.random(n) < 0.05),
    "every magnitude": lambda rng, n: np.ldexp(rng.uniform(-1, 1, n), rng.integers(-1074, 1024, n)),
    "neighbouring floats": lambda rng, n: 1 + rng.integers(50, size=n) * 2.0**-52,
    "one outlier": lambda rng, n: np.append(rng.normal(size=n - 1), 1e300),
    "subnormal": lambda rng, n: rng.integers(-9, 9, n) * 5e-324,
}


def assert_sorted(x):
    table = growth.SortedTable(x[:, None])
    [entries], [ranks] = table.entries, table.ranks
    assert_array_equal(entries & sorting.ROW_MASK, x.argsort(kind="stable"))
    assert_array_equal(ranks, np.where(np.isnan(x), len(x), np.unique(x).searchsorted(x)))
    assert_array_equal(entries >> sorting.RANK_SHIFT, np.sort(ranks))


@pytest.mark.parametrize("kind", COLUMNS)
@given(seeds, st.sampled_from([1, 2, 24, 25, 101, 700, 4001]), st.sampled_from([0, 0, 0.2, 1]))
def test_a_column_is_ranked_as_numpy_sorts_it(kind, seed, n, gaps):
    rng = np.random.default_rng(seed)
    assert_sorted(np.where(rng.random(n) < gaps, np.nan, COLUMNS[kind](rng, n)))


@settings(max_examples=200)
@given(st.lists(st.floats(allow_infinity=False), min_size=1, max_size=60))
def test_any_floats_are_ranked(values):
    assert_sorted(np.array(values))


def test_a_stump_that_tries_one_column_sorts_no_other():
    X = np.random.default_rng(0).normal(size=(50, 40))
    table, rules = growth.SortedTable(X), engine.Rules(engine.SQUARED_ERROR, 1, 1)
    stump = growth.grow_tree(table, X.sum(axis=1), np.ones(50), rules, seed=12345678)
    assert np.flatnonzero(table.ranks[:, 0] > sorting.UNRANKED).tolist() == [stump.feature[0]]


def weighted_impurity(counts, criterion):
    p = counts[counts > 0] / counts.sum()
    return counts.sum() * (1 - p @ p if criterion == "gini" else -p @ np.log2(p))


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
@given(seeds, st.integers(3, 12), st.sampled_from([0, 1, 3]))
def test_skipping_hopeless_cuts_never_misses_the_best(criterion, seed, c, unevenness):
    rng = np.random.default_rng(seed)
    X, w = rng.normal(size=(150, 3)), np.exp(unevenness * rng.normal(size=150))
    y = (X[:, 2] + rng.normal(size=150) * rng.random()).argsort().argsort() * c // 150

    def left_over(left):
        sides = (np.bincount(y[side], w[side]) for side in (left, ~left))
        return sum(weighted_impurity(counts, criterion) for counts in sides)

    stump = DecisionTreeClassifier(criterion=criterion, max_depth=1).fit(X, y, w).tree_
    least = min(left_over(x <= cut) for x in X.T for cut in np.sort(x)[:-1])
    assert left_over(X[:, stump.feature[0]] <= stump.threshold[0]) == pytest.approx(least, rel=1e-9)
