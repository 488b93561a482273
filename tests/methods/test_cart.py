import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
import sklearn.tree
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import KFold, cross_val_score
from sklearn.utils.estimator_checks import check_estimator

import mlteach.tree
from mlteach.tree import DecisionTreeClassifier, DecisionTreeRegressor, choose_alpha, engine, growth
from mlteach.tree.pruning import node_risks, prune

seeds = st.integers(0, 2**31)
KINDS = [(0, "squared_error"), (2, "gini"), (4, "gini"), (3, "entropy")]


def table(seed, c=0, n=200, d=4, gaps=0.0):
    """Values that float32 holds exactly, and uneven weights, so that good splits do not tie."""
    rng = np.random.default_rng(seed)
    X = np.round(rng.normal(size=(n, d)) * 32) / 32
    y = X[:, 0] * X[:, 1] + X[:, 2] + rng.normal(size=n)
    X[rng.random(X.shape) < gaps] = np.nan
    if c:
        y = np.quantile(y, np.arange(1, c) / c).searchsorted(y)
    return X, y, rng.uniform(0.5, 2, n)


def model(c, module=mlteach.tree, **options):
    return (module.DecisionTreeClassifier if c else module.DecisionTreeRegressor)(**options)


def column(values):
    return np.reshape(values, (-1, 1))


@pytest.mark.parametrize(("c", "criterion"), KINDS)
@pytest.mark.parametrize("gaps", [0.0, 0.15])
@pytest.mark.parametrize(
    "options",
    [
        {"max_depth": 2, "min_samples_leaf": 5},  # two columns can cut off the same lone row
        {"min_samples_leaf": 25},
        {"min_samples_split": 0.3, "min_samples_leaf": 0.05},
        {"min_weight_fraction_leaf": 0.08},
        {"max_leaf_nodes": 7, "min_samples_leaf": 10},
        {"min_impurity_decrease": 0.01, "min_samples_leaf": 20},
        {"ccp_alpha": 0.015, "min_samples_leaf": 20},
    ],
)
def test_every_node_equals_scikit_learns(c, criterion, gaps, options):
    X, y, w = table(1, c, n=400, gaps=gaps)
    ours, theirs = (
        model(c, module, criterion=criterion, **options).fit(X, y, w)
        for module in (mlteach.tree, sklearn.tree)
    )
    assert ours.get_n_leaves() == theirs.get_n_leaves() > 1
    assert ours.get_depth() == theirs.get_depth()
    for name in [
        "children_left",
        "children_right",
        "feature",
        "threshold",
        "value",
        "impurity",
        "n_node_samples",
        "weighted_n_node_samples",
    ]:
        assert_allclose(getattr(ours.tree_, name), getattr(theirs.tree_, name), atol=1e-12)
    assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-12)
    X_new = table(2, gaps=0.2)[0]
    assert_array_equal(ours.apply(X_new), theirs.apply(X_new))


@pytest.mark.parametrize("class_weight", ["balanced", {0: 5.0}])
def test_class_weights_equal_scikit_learns(class_weight):
    X, y, _ = table(3)
    ours, theirs = (
        model(2, module, max_depth=2, class_weight=class_weight).fit(X, (y > 1) * 1)
        for module in (mlteach.tree, sklearn.tree)
    )
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@given(seeds, st.sampled_from(KINDS))
def test_a_weight_acts_as_repeated_rows(seed, kind):
    c, criterion = kind
    X, y, _ = table(seed, c, n=60)
    counts = np.random.default_rng(seed).integers(0, 4, len(X))
    weighted = model(c, criterion=criterion).fit(X, y, counts)
    repeated = model(c, criterion=criterion).fit(X.repeat(counts, axis=0), y.repeat(counts))
    assert_allclose(weighted.predict(X), repeated.predict(X))


@pytest.mark.parametrize(("c", "name"), [(2, "gini"), (4, "gini"), (3, "entropy")])
def test_a_criterion_of_ones_own_grows_the_tree_of_the_built_in_one(c, name):
    X, y, w = table(3, c, n=50, gaps=0.1)
    own, built_in = (
        model(c, criterion=criterion).fit(X, y, w).tree_
        for criterion in (getattr(mlteach.tree, name), name)
    )
    assert own.n_leaves > 5
    for field in ("feature", "threshold", "impurity", "gain", "value"):
        assert_allclose(getattr(own, field), getattr(built_in, field), atol=1e-12)


@given(seeds)
def test_a_stump_takes_the_best_of_all_cuts_by_a_new_criterion(seed):
    def roots(counts):
        return np.sqrt(counts / np.sum(counts, axis=-1, keepdims=True)).sum(axis=-1)

    X, y, _ = table(seed, 3, n=20)
    tables = [
        [np.bincount(y[side], minlength=3) for side in (x <= cut, x > cut)]
        for x in X.T
        for cut in np.unique(x)[:-1]
    ]
    stump = model(3, criterion=roots, max_depth=1).fit(X, y).tree_
    assert stump.gain[0] == pytest.approx(20 * mlteach.tree.impurity_decrease(tables, roots).max())


@pytest.mark.parametrize("answer", [np.nan, None, [0.5, 0.5]])
def test_a_criterion_that_gives_no_number_is_named(answer):
    with pytest.raises(ValueError, match=r"criterion gave .* counts \[1.0, 1.0\]"):
        model(2, criterion=lambda counts: answer).fit([[0], [1]], [0, 1])


def test_the_steps_of_the_grower_can_be_taken_by_hand():
    """Spending of 100, 140, 200 and 260: the middle cut lowers the SSE by 12,100."""
    rules, table = engine.Rules(engine.SQUARED_ERROR), growth.sort_columns(column([3, 1, 4, 2.0]))
    nodes, y = growth.blank_nodes(4, rules), [200, 100, 260, 140]
    sample = growth.make_sample(table, y, np.ones(4), 0, len(nodes))
    root = nodes[0]
    engine.new_leaf(nodes, 0, 0, 4, 0)
    engine.describe(root, sample, rules)
    assert engine.best_cut([3, 1, 4, 2], [1, 3, 0, 2], sample.items, root, rules) == (6050, 2)
    engine.best_split(root, 0, sample, rules, None)
    assert (root.threshold, 2 * root.gain) == (2.5, 12_100)
    root.left, root.right = 1, 2
    assert engine.divide(nodes, 0, sample, rules) == 2
    assert sample.rows[1].tolist() == [1, 3, 0, 2]


def test_rows_are_dealt_as_chapter_9_says():
    dealt = [9, 9, 9, 9]
    assert engine.deal([4, 1, 3, 0], dealt, 0, 4, 2, [True, True, False, False, False]) == 2
    assert dealt == [1, 0, 4, 3]


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("c", [0, 2, 3])
def test_a_split_is_the_best_of_all_whatever_ties_for_a_columns_last_place(seed, c):
    """Rare and common flags, gaps and constants, against trying every cut in every node."""
    rng = np.random.default_rng(seed)
    X = 1.0 * (rng.random((40, 6)) < [0.1, 0.9, 0.5, 0.3, 1, 0.6])
    X[:, 5] *= rng.integers(3, size=40)
    X[rng.random(X.shape) < [0, 0, 0, 0.4, 0.5, 0.2]] = np.nan
    y, w = rng.integers(c, size=40) if c else rng.normal(size=40), rng.integers(3, size=40)
    targets = np.eye(c)[y] if c else y[:, None]

    def error(rows):
        mean = w[rows] @ targets[rows] / max(w[rows].sum(), 1)
        return (w[rows] @ (targets[rows] - mean) ** 2).sum()

    tree, reach = model(c, max_depth=4).fit(X, y, w).tree_, {0: w > 0}
    sides = [(x <= v) | (np.isnan(x) & gaps) for x in X.T for v in (0, 1, 2) for gaps in (0, 1)]
    for t in np.flatnonzero(~tree.is_leaf):
        rows, x = reach[t], X[:, tree.feature[t]]
        left = np.where(np.isnan(x), tree.missing_go_to_left[t], x <= tree.threshold[t])
        reach[tree.children_left[t]], reach[tree.children_right[t]] = rows & left, rows & ~left
        least = min(error(rows & (side > 0)) + error(rows & (side == 0)) for side in sides)
        assert error(rows & left) + error(rows & ~left) == pytest.approx(least, abs=1e-9)
    assert [reach[t].sum() for t in range(tree.node_count)] == tree.n_node_samples.tolist()
    assert tree.node_count > 5


def test_each_further_leaf_adds_one_split_to_the_same_tree():
    X, y, _ = table(4, 3)
    trees = [model(3, max_leaf_nodes=k).fit(X, y).tree_ for k in range(2, 30)]
    for smaller, larger in zip(trees, trees[1:], strict=False):
        inner = np.flatnonzero(smaller.children_left >= 0)
        assert larger.node_count == smaller.node_count + 2
        assert_array_equal(larger.threshold[inner], smaller.threshold[inner])


def test_pruning_path_equals_scikit_learns():
    X, y, w = table(5)
    ours, theirs = (
        model(0, module).cost_complexity_pruning_path(X, y, w)
        for module in (mlteach.tree, sklearn.tree)
    )
    assert_allclose(ours.ccp_alphas, theirs.ccp_alphas, atol=1e-12)
    assert_allclose(ours.impurities, theirs.impurities, atol=1e-12)


@given(seeds, st.sampled_from([0, 2, 3]), st.floats(1e-4, 0.3))
def test_pruned_tree_has_the_least_cost_of_all_subtrees(seed, c, alpha):
    tree = model(c).fit(*table(seed, c, n=80)[:2]).tree_
    least = node_risks(tree) + alpha
    for t in np.flatnonzero(tree.children_left >= 0)[::-1]:
        least[t] = min(least[t], least[tree.children_left[t]] + least[tree.children_right[t]])
    pruned = prune(tree, alpha)
    cost = node_risks(pruned)[pruned.children_left < 0].sum() + alpha * pruned.n_leaves
    assert cost == pytest.approx(least[0])


@pytest.mark.parametrize("c", [0, 3])
def test_choose_alpha_equals_refitting_at_every_alpha(c):
    X, y, _ = table(6, c, n=100)
    base, cv = model(c, min_samples_leaf=3), KFold(4)
    found = choose_alpha(base, X, y, cv=cv)
    scoring = "accuracy" if c else "neg_mean_squared_error"
    scores = [
        cross_val_score(base.set_params(ccp_alpha=alpha), X, y, cv=cv, scoring=scoring).mean()
        for alpha in found.alphas
    ]
    assert_allclose(found.errors, bool(c) - np.array(scores))
    assert found.errors[found.alphas == found.alpha] == pytest.approx(found.errors.min())
    simpler = choose_alpha(base, X, y, cv=cv, one_standard_error=True)
    allowed = found.errors.min() + found.standard_errors[found.errors.argmin()]
    assert simpler.alpha == found.alphas[found.errors <= allowed].max()
    assert simpler.estimator.ccp_alpha == simpler.alpha


def test_choose_alpha_on_a_constant_target_keeps_the_root():
    X = table(6)[0]
    assert choose_alpha(model(0), X, np.full(len(X), 0.1)).estimator.get_n_leaves() == 1


@pytest.mark.parametrize(
    "x",
    [
        1.7e9 + np.arange(6.0),
        0.3 + np.spacing(0.3) * np.arange(6),
        np.arange(6) * 5e-324,
        np.array([-1.7, -1.6, 0, 1.5, 1.6, 1.7]) * 1e308,
    ],
)
def test_any_distinct_values_are_told_apart(x):
    assert_array_equal(model(6).fit(column(x), range(6)).predict(column(x)), range(6))


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-100, 0), (2.0**100, 0), (1, 2.0**30)])
def test_units_and_offsets_of_the_target_change_no_split(unit, offset):
    X, y, _ = table(7)
    y = np.round(y * 1024) / 1024
    plain, moved = (model(0).fit(X, target).tree_ for target in (y, y * unit + offset))
    assert_array_equal(plain.threshold, moved.threshold)


@pytest.mark.parametrize("shape", [(30, 1), (1, 30), (30, 3)])
@pytest.mark.parametrize("order", "CF")
def test_fitting_leaves_the_callers_arrays_alone(shape, order):
    X, y, w = (a[: shape[0]] for a in table(8, d=30, gaps=0.2))
    inputs = [np.array(X[:, : shape[1]], order=order), y, w]
    copies = [a.copy() for a in inputs]
    model(0).fit(*inputs)
    for after, before in zip(inputs, copies, strict=True):
        assert_array_equal(after, before)


def test_a_very_deep_tree_pickles_and_predicts():
    X, y = column(np.arange(1500.0)), np.arange(1500) % 2
    assert_array_equal(pickle.loads(pickle.dumps(model(2).fit(X, y))).predict(X), y)


def test_a_split_that_gains_nothing_can_open_the_way():
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    assert model(2).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("options", "y", "message"),
    [
        ({"criterion": "poisson"}, [1, 2], "criterion"),
        ({"max_depth": 0}, [1, 2], "max_depth"),
        ({"max_features": 1.5}, [1, 2], "max_features"),
        ({"min_samples_leaf": 0}, [1, 2], "min_samples_leaf"),
        ({"ccp_alpha": -1}, [1, 2], "ccp_alpha"),
        ({}, [1e200, 0], "units"),
        ({}, [1e-200, 0], "units"),
    ],
)
def test_refusals_name_their_cause(options, y, message):
    with pytest.raises(ValueError, match=message):
        model(0, **options).fit([[0], [1]], y)


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), DecisionTreeRegressor()], ids=repr)
def test_estimator_checks(estimator):
    check_estimator(estimator, on_skip=None)


UNCOMPILED = """
import numpy as np
from mlteach import ensemble, tree
X = np.random.default_rng(0).normal(size=(60, 9))
y = np.digitize(X[:, 0] + X[:, 1], [-1, 0.5])
X[::7, 1] = np.nan
models = [
    tree.DecisionTreeClassifier(criterion="entropy", ccp_alpha=0.02),
    ensemble.RandomForestClassifier(2, max_features=1, random_state=0),
    ensemble.NewtonBoostingRegressor(n_estimators=2, subsample=0.8, random_state=0),
    ensemble.HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=5),
]
result = [model.fit(X, y).predict(X + 0.1).astype(float).round(9).tolist() for model in models]
"""


def test_stepping_through_uncompiled_gives_the_same_predictions():
    compiled = {}
    exec(UNCOMPILED, compiled)
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", UNCOMPILED + "print(result)"]
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output(command, env=environment, encoding="utf-8")
    assert printed.strip() == str(compiled["result"])


@given(seeds, st.sampled_from(KINDS))
def test_a_mostly_tied_column_splits_as_its_mirror_image_does(seed, kind):
    X, y, w = table(seed, kind[0], n=400)
    X, options = np.maximum(X, 0.5), {"criterion": kind[1], "min_samples_leaf": 15}
    up, down = (model(kind[0], **options).fit(Z, y, w) for Z in (X, -X))
    assert up.get_n_leaves() == down.get_n_leaves() > 2
    assert_allclose(up.tree_.predict(X), down.tree_.predict(-X), atol=1e-12)
    assert_allclose(np.sort(up.tree_.gain), np.sort(down.tree_.gain), atol=1e-9)
