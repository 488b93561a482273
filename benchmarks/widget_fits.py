"""The libraries' fits, put in place of ours in each widget's peer.

Each function is given `w`, the widget's variables once it has prepared its data. Where the widget
fits as it draws, replacing our estimator is enough. Where it has fitted every setting beforehand,
the function returns `refit`, which takes the controls' values and fits that one setting. What no
control alters, such as a curve over all the settings, is never computed again.
"""

from collections.abc import Callable
from types import SimpleNamespace

import numpy as np
import scipy.special
import scipy.stats
from sklearn import decomposition, ensemble, impute, linear_model, metrics, neighbors, svm, tree
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.preprocessing import TargetEncoder

FITS: dict[str, tuple[str, Callable]] = {}


def uses(library: str) -> Callable:
    def register(function):
        FITS[function.__name__] = library, function
        return function

    return register


def replaced(module, **functions):
    return SimpleNamespace(**vars(module) | functions)


@uses("SciPy gaussian_kde")
def bandwidth_and_outlier(w):
    def kde(x, grid, h):
        return scipy.stats.gaussian_kde(x, h / np.std(x, ddof=1))(grid)

    w.stats = replaced(w.stats, kde=kde, z_scores=scipy.stats.zscore)


@uses("scikit-learn imputers")
def imputer_trial(w):
    chained = impute.IterativeImputer(sample_posterior=True, max_iter=1, random_state=0)
    theirs = [impute.SimpleImputer(), impute.KNNImputer(), chained.set_params(skip_complete=True)]
    w.imputers = dict(zip(w.imputers, theirs, strict=True))


@uses("scikit-learn TargetEncoder")
def target_smoothing(w):
    def smoothed_means(codes, y, count, m):
        encoder = TargetEncoder(categories=[np.arange(count)], target_type="continuous", smooth=m)
        return encoder.fit(codes[:, None], y).encodings_[0]

    w.smoothed_means = smoothed_means


@uses("SciPy boxcox")
def box_cox_power(w):
    x = w.x.to_numpy()
    w.skewness = scipy.stats.skew
    w.box_cox_log_likelihood = lambda _, lam: scipy.stats.boxcox_llf(lam, x)
    w.best = scipy.stats.boxcox_llf(scipy.stats.boxcox(x)[1], x)

    def refit(lam):
        w.scores[lam] = scipy.stats.zscore(scipy.stats.boxcox(x, lam))
        w.densities[lam] = np.histogram(w.scores[lam], w.EDGES)[0] * w.per_row

    return refit


@uses("scikit-learn Lasso, Ridge")
def lasso_corners(w):
    def refit(alpha, penalty):
        if penalty == w.LASSO and alpha > 0:
            model = linear_model.Lasso(alpha)
        else:
            model = linear_model.Ridge(alpha * len(w.y))
        w.paths[penalty][w.ALPHAS.index(alpha)] = model.fit(w.X, w.y).coef_

    return refit


@uses("scikit-learn roc_curve")
def lending_threshold(w):
    def cost_curve(y, p, cost_fp, cost_fn):
        fpr, tpr, thresholds = metrics.roc_curve(y, p, drop_intermediate=False)
        return cost_fp * fpr * (1 - y.mean()) + cost_fn * (1 - tpr) * y.mean(), thresholds

    w.metrics = replaced(w.metrics, cost_curve=cost_curve)


@uses("scikit-learn LinearRegression")
def split_lottery(w):
    def refit(shuffle, k, test):
        X, model = w.X[:, 1:], linear_model.LinearRegression()
        rows = w.tested[k, test][shuffle - 1]
        if rows.all():
            folds = PredefinedSplit(w.fold_numbers(w.n, k)[w.places[shuffle - 1]])
            predicted = cross_val_predict(model, X, w.y, cv=folds)
        else:
            predicted = model.fit(X[~rows], w.y[~rows]).predict(X[rows])
        w.errors[k][shuffle - 1, rows] = w.y[rows] - predicted
        w.rmse[k, test][shuffle - 1] = metrics.root_mean_squared_error(w.y[rows], predicted)

    return refit


@uses("scikit-learn KNeighborsClassifier")
def knn_boundary(w):
    w.KNeighborsClassifier = neighbors.KNeighborsClassifier


@uses("scikit-learn DecisionTreeClassifier")
def tree_growth(w):
    X, y = w.X[w.seen], w.codes[w.seen]

    def grown(splits, criterion):
        return tree.DecisionTreeClassifier(
            criterion=criterion, max_leaf_nodes=splits + 1, random_state=0
        )

    def pruned(model, cuts):
        if cuts:
            alphas = model.cost_complexity_pruning_path(X, y).ccp_alphas
            model.set_params(ccp_alpha=alphas[min(cuts, len(alphas) - 1)])
        nodes = model.fit(X, y).tree_
        shared = [
            "node_count",
            "children_left",
            "children_right",
            "feature",
            "threshold",
            "n_leaves",
        ]
        return SimpleNamespace(
            **{name: getattr(nodes, name) for name in shared},
            values=nodes.value[:, 0],
            predict=model.predict_proba,
        )

    w.grown, w.pruned = grown, pruned


@uses("scikit-learn RandomForestRegressor")
def forest_tuning(w):
    def grow(trees, m):
        forest = ensemble.RandomForestRegressor(trees, max_features=m, random_state=0)
        return forest.fit(w.X[::2], w.y[::2])

    for m in w.averages:  # the curves must be of the same random trees as the refits
        each = np.array([member.predict(w.X[1::2]) for member in grow(len(w.B), m)])
        w.averages[m], w.one_tree[m] = each.cumsum(axis=0) / w.B[:, None], w.rmse(each).mean()

    def refit(trees, m):
        w.averages[m][trees - 1] = grow(trees, m).predict(w.X[1::2])

    return refit


@uses("scikit-learn AdaBoostClassifier")
def adaboost_rounds(w):
    def refit(step):
        w.model = ensemble.AdaBoostClassifier(n_estimators=step, random_state=0).fit(w.X, w.codes)
        m = len(w.model) - 1
        # scikit-learn does not keep the rows' weights, but they follow from the earlier stumps.
        exponent = np.zeros(len(w.X))
        for stump, say in zip(w.model.estimators_[:m], w.model.estimator_weights_, strict=False):
            exponent += say * (stump.predict(w.X) != w.codes)
        w.weights[m] = scipy.special.softmax(exponent)
        w.votes[m], w.right[m] = w.model.predict(w.grid.points), w.model.score(w.X, w.codes)

    return refit


@uses("scikit-learn GradientBoostingRegressor")
def residual_rounds(w):
    def refit(rounds, rate, depth):
        model = ensemble.GradientBoostingRegressor(
            n_estimators=rounds + 1, learning_rate=rate, max_depth=depth
        ).fit(w.X, w.y)
        w.paths[rate, depth][1:] = model.staged_predict(w.everywhere)

    return refit


@uses("xgboost XGBRegressor")
def penalties_and_bins(w):
    import xgboost

    def regressor(gamma, **settings):  # xgboost's gain lacks our factor of a half
        return xgboost.XGBRegressor(gamma=2 * gamma, tree_method="exact", n_jobs=1, **settings)

    w.NewtonBoostingRegressor = regressor
    w.count_leaves = lambda model: "".join(model.get_booster().get_dump()).count("leaf=")


@uses("scikit-learn SVC")
def svm_margin(w):
    w.SVC = svm.SVC


@uses("scikit-learn SVC")
def rbf_boundary(w):
    w.SVC = svm.SVC


@uses("scikit-learn SVR")
def svr_tube(w):
    w.SVR = svm.SVR


@uses("scikit-learn FastICA")
def unmix(w):
    def refit(angle, steps, fun):
        W, run = w._rotation(angle), []
        for _ in range(steps):  # one step at a time, because the picture shows each
            ica = decomposition.FastICA(whiten=False, fun=fun, w_init=W, max_iter=1, tol=2)
            W = ica.fit(w.Z).components_
            run.append((W, None))
        w.symmetric_steps = lambda *_, **__: run

    return refit


@uses("scikit-learn FactorAnalysis, fitted once")
def factor_rotation(w):
    model = decomposition.FactorAnalysis(2, tol=1e-6, svd_method="lapack")
    L = model.fit(scipy.stats.zscore(w.X)).components_.T
    w.L = L * np.sign(np.sum(L * w.L, axis=0))  # a factor's sign is arbitrary
